import type { ApiResource, Discovery } from "../kube/discovery.js";
import { joinApiVersion, splitApiVersion } from "../apimachinery/names.js";
import { didYouMean } from "../errors/did-you-mean.js";
import { getOwn } from "../values/value.js";
import { type GroupKind, isSameKind, qualifiedKind } from "./member.js";

/** Where to look for a well-known kind when the group that an Application gives does not have it. */
const FALLBACKS: Readonly<Record<string, readonly string[]>> = {
  v1: ["ConfigMap", "Endpoint", "Node", "PersistentVolumeClaim", "Secret", "Service", "ServiceAccount", "Volume"],
  "apps/v1": ["Deployment", "StatefulSet"],
  "batch/v1": ["Job"],
  "rbac.authorization.k8s.io/v1": ["ClusterRole", "ClusterRoleBinding", "Role", "RoleBinding"],
  "storage.k8s.io/v1": ["StorageClass"],
  "app.k8s.io/v1beta1": ["Application"],
  "apiextensions.k8s.io/v1beta1": ["CustomResourceDefinition"],
  "extensions/v1beta1": ["Ingress"],
  "route.openshift.io/v1": ["Route"],
};
/** Names that Applications use for kinds that Kubernetes calls otherwise. */
const REAL_KINDS: Readonly<Record<string, string>> = { Endpoint: "Endpoints", Volume: "PersistentVolume" };
/** Where a kind is now, if it has left the group that `FALLBACKS` gives. */
const PRESENT_GROUPS: Readonly<Record<string, string>> = { Ingress: "networking.k8s.io" };

export interface ResolvedKinds {
  /** In the order of the entries, each kind once. */
  resources: ApiResource[];
  /** One for each entry that fell back or did not resolve. */
  warnings: string[];
}

/** Resolves an Application's `spec.componentKinds` to what a cluster serves. */
export function resolveComponentKinds(entries: readonly GroupKind[], discovery: Discovery): ResolvedKinds {
  const resources = new Map<string, ApiResource>();
  const warnings = new Set<string>();
  for (const entry of entries) {
    const { resource, problem } = resolveEntry({ group: groupOf(entry.group), kind: entry.kind }, discovery);
    if (resource !== undefined && !resources.has(qualifiedKind(resource))) {
      resources.set(qualifiedKind(resource), resource);
    }
    if (problem !== undefined) {
      warnings.add(`component kind ${JSON.stringify(entry.kind)} in group ${JSON.stringify(entry.group)} ${problem}`);
    }
  }
  return { resources: [...resources.values()], warnings: [...warnings] };
}

/** Manifests write `core`, `v1` and `apps/v1` where a group belongs. */
function groupOf(written: string): string {
  const [group = ""] = written.split("/");
  return /^(core|v\d+((alpha|beta)\d+)?)$/.test(group) ? "" : group;
}

function resolveEntry(wanted: GroupKind, discovery: Discovery): { resource?: ApiResource; problem?: string } {
  const { resources, failures } = discovery;
  const resource = resources.find((candidate) => isSameKind(candidate, wanted));
  if (resource !== undefined) return { resource };
  // The group may well have the kind, so another group's must not stand in for it.
  const failure = failures.find(({ group }) => group === wanted.group);
  if (failure !== undefined) return { problem: `is left out: ${joinApiVersion(failure)}: ${failure.message}` };
  const fallback = fallBack(wanted.kind, resources);
  if (fallback !== undefined) {
    return { resource: fallback, problem: `is not served; using ${fallback.kind} in ${joinApiVersion(fallback)}` };
  }
  return { problem: `is not served and is left out${didYouMean(qualifiedKind(wanted), resources.map(qualifiedKind))}` };
}

function fallBack(written: string, resources: readonly ApiResource[]): ApiResource | undefined {
  const usualApiVersion = Object.entries(FALLBACKS).find(([, kinds]) => kinds.includes(written))?.[0];
  if (usualApiVersion === undefined) return undefined;
  const served = resources.filter(({ kind }) => kind === (getOwn(REAL_KINDS, written) ?? written));
  return (
    served.find((resource) => joinApiVersion(resource) === usualApiVersion) ??
    served.find(({ group }) => group === splitApiVersion(usualApiVersion).group) ??
    served.find(({ group }) => group === getOwn(PRESENT_GROUPS, written))
  );
}
