import { type Informer, type InformerOptions, startInformer } from "../../kube/informer.js";
import { type ResourceAddress, resourcePath } from "../../kube/paths.js";
import { clusterSource } from "../../kube/source.js";
import type { KubeClient } from "../../kube/types.js";
import { groupBy } from "../../host/group-by.js";
import { listAt, mapAt, stringAt } from "../../values/path.js";
import { compareStrings, filterKeys, isMap, type Values } from "../../values/value.js";
import { unavailable } from "../failures.js";
import type { Admission, AdmissionRules, Policy, AdmissionWebhook } from "./types.js";

const GROUP = "admissionregistration.k8s.io";
const NAMESPACES = { group: "", version: "v1", plural: "namespaces" };
export const QUOTAS = { group: "", version: "v1", plural: "resourcequotas" };
/** A cluster serves mutating policies in some of these, or in none. */
const MUTATING_POLICY_VERSIONS = ["v1", "v1beta1"];
const LINEAGE_WEBHOOK = "lineage.cozystack.io";

interface AdmissionOptions {
  client: KubeClient;
  group: string;
  /** The names of the policies and webhook configurations that the operator does without. */
  waived: readonly string[];
  onError: (error: unknown) => void;
  signal: AbortSignal;
}

export interface AdmissionWatch extends Admission {
  isSynced: () => boolean;
  synced: Promise<unknown>;
}

/** kube-apiserver leaves admission to an aggregated server. This mirrors what the cluster wants of it. */
export function watchAdmission({ client, group, waived, onError, signal }: AdmissionOptions): AdmissionWatch {
  const informers: Informer<Values>[] = [];
  let rules: AdmissionRules | undefined;

  function mirror(
    address: ResourceAddress,
    options: Pick<InformerOptions<Values>, "keep" | "onChange">,
  ): Informer<Values> {
    const source = clusterSource(client, address);
    const informer = startInformer({ source, isOptional: true, onError, signal, ...options });
    informers.push(informer);
    return informer;
  }
  function mirrorRules(plural: string, versions = ["v1"]): () => Values[] {
    const options = { keep: withoutManagedFields, onChange: () => (rules = undefined) };
    const mirrors = versions.map((version) => mirror({ group: GROUP, version, plural }, options));
    return () => {
      const byName = new Map(mirrors.flatMap(({ items }) => [...items]));
      return [...byName.values()].sort((left, right) => compareStrings(nameOf(left), nameOf(right)));
    };
  }

  const policies = mirrorRules("validatingadmissionpolicies");
  const bindings = mirrorRules("validatingadmissionpolicybindings");
  const mutatingPolicies = mirrorRules("mutatingadmissionpolicies", MUTATING_POLICY_VERSIONS);
  const mutatingBindings = mirrorRules("mutatingadmissionpolicybindings", MUTATING_POLICY_VERSIONS);
  const validatingWebhooks = mirrorRules("validatingwebhookconfigurations");
  const mutatingWebhooks = mirrorRules("mutatingwebhookconfigurations");
  const namespaces = mirror(NAMESPACES, { keep: withoutManagedFields });
  const quotas = mirror(QUOTAS, { keep: (quota) => (countsKindsOf(group, quota) ? quota : undefined) });
  const isSynced = (): boolean => informers.every((informer) => informer.isSynced);

  function currentRules(): AdmissionRules {
    if (!isSynced()) throw unavailable("the cluster's admission policies and webhooks have not been read yet");
    const enforced = (objects: Values[]): Values[] => objects.filter((object) => !waived.includes(nameOf(object)));
    return (rules ??= {
      policies: withBindings(enforced(policies()), bindings()),
      mutatingPolicies: withBindings(enforced(mutatingPolicies()), mutatingBindings()),
      validatingWebhooks: webhooksOf(enforced(validatingWebhooks())),
      mutatingWebhooks: webhooksOf(enforced(mutatingWebhooks())),
      hasLineageWebhook: webhooksOf(mutatingWebhooks()).some(({ name }) => name === LINEAGE_WEBHOOK),
    });
  }

  return {
    client,
    isSynced,
    synced: Promise.all(informers.map(({ synced }) => synced)),
    rules: currentRules,
    quotasIn: (namespace) =>
      [...quotas.items.values()].filter((quota) => stringAt(quota, "metadata", "namespace") === namespace),
    async namespace(name) {
      const known = namespaces.items.get(name);
      // The mirror may not have a new namespace yet, or still have an earlier one of that name.
      if (known !== undefined && stringAt(known, "status", "phase") !== "Terminating") return known;
      return client.request({ method: "GET", path: resourcePath({ ...NAMESPACES, name }) });
    },
  };
}

function nameOf(object: Values): string {
  return stringAt(object, "metadata", "name") ?? "";
}

function withoutManagedFields(object: Values): Values {
  return { ...object, metadata: filterKeys(mapAt(object, "metadata"), (key) => key !== "managedFields") };
}

function countsKindsOf(group: string, quota: Values): boolean {
  return Object.keys(mapAt(quota, "status", "hard") ?? {}).some((resource) => resource.endsWith(`.${group}`));
}

/** A policy that has no binding has no effect. */
function withBindings(policies: Values[], bindings: Values[]): Policy[] {
  const byPolicy = groupBy(bindings, (binding) => stringAt(binding, "spec", "policyName"));
  const named = (object: Values): { name: string; spec: Values } => ({
    name: nameOf(object),
    spec: mapAt(object, "spec") ?? {},
  });
  return policies
    .map((policy) => ({ ...named(policy), bindings: (byPolicy.get(nameOf(policy)) ?? []).map(named) }))
    .filter((policy) => policy.bindings.length > 0);
}

function webhooksOf(configurations: Values[]): AdmissionWebhook[] {
  return configurations.flatMap((configuration) =>
    listAt(configuration, "webhooks")
      .filter(isMap)
      .map((spec) => ({ name: stringAt(spec, "name") ?? "", configuration: nameOf(configuration), spec })),
  );
}
