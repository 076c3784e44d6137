import { pluralOf } from "../definitions/plural.js";
import type { ApiResource } from "../kube/discovery.js";
import { splitApiVersion } from "../apimachinery/names.js";

/** By API version, kinds with their short names. */
type Table = Readonly<Record<string, readonly string[]>>;

const NAMESPACED: Table = {
  v1: [
    "ConfigMap cm",
    "Endpoints ep",
    "LimitRange limits",
    "PersistentVolumeClaim pvc",
    "Pod po",
    "ReplicationController rc",
    "ResourceQuota quota",
    "Secret",
    "Service svc",
    "ServiceAccount sa",
  ],
  "apps/v1": ["DaemonSet ds", "Deployment deploy", "ReplicaSet rs", "StatefulSet sts"],
  "autoscaling/v2": ["HorizontalPodAutoscaler hpa"],
  "batch/v1": ["CronJob cj", "Job"],
  "networking.k8s.io/v1": ["Ingress ing", "NetworkPolicy netpol"],
  "policy/v1": ["PodDisruptionBudget pdb"],
  "rbac.authorization.k8s.io/v1": ["Role", "RoleBinding"],
  "app.k8s.io/v1beta1": ["Application app"],
  "helm.toolkit.fluxcd.io/v2": ["HelmRelease hr"],
  "kustomize.toolkit.fluxcd.io/v1": ["Kustomization ks"],
};

const CLUSTER_SCOPED: Table = {
  v1: ["Namespace ns", "Node no", "PersistentVolume pv"],
  "admissionregistration.k8s.io/v1": ["MutatingWebhookConfiguration", "ValidatingWebhookConfiguration"],
  "apiextensions.k8s.io/v1": ["CustomResourceDefinition crd crds"],
  "apiregistration.k8s.io/v1": ["APIService"],
  "certificates.k8s.io/v1": ["CertificateSigningRequest csr"],
  "networking.k8s.io/v1": ["IngressClass"],
  "node.k8s.io/v1": ["RuntimeClass"],
  "rbac.authorization.k8s.io/v1": ["ClusterRole", "ClusterRoleBinding"],
  "scheduling.k8s.io/v1": ["PriorityClass pc"],
  "storage.k8s.io/v1": ["CSIDriver", "StorageClass sc"],
};

/** What discovery would say of the common kinds, for when there is no cluster to ask. */
export const KNOWN_KINDS: readonly ApiResource[] = [NAMESPACED, CLUSTER_SCOPED].flatMap((table) =>
  Object.entries(table).flatMap(([apiVersion, lines]) =>
    lines.map((line) => {
      const [kind = "", ...shortNames] = line.split(" ");
      return { ...guessResource({ ...splitApiVersion(apiVersion), kind }, table === NAMESPACED), shortNames };
    }),
  ),
);

/** A kind with the plural that English suggests. */
export function guessResource(
  type: Pick<ApiResource, "group" | "version" | "kind">,
  isNamespaced: boolean,
): ApiResource {
  const { group, version, kind } = type;
  const singular = kind.toLowerCase();
  const plural = kind === "Endpoints" ? singular : pluralOf(singular);
  return { group, version, kind, plural, singular, shortNames: [], isNamespaced, verbs: [] };
}
