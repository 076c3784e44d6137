import type { Definition } from "../../definitions/types.js";
import { startInformer } from "../../kube/informer.js";
import { clusterSource } from "../../kube/source.js";
import type { KubeClient } from "../../kube/types.js";
import { listAt, stringAt } from "../../values/path.js";
import type { Value, Values } from "../../values/value.js";
import { unavailable } from "../failures.js";
import type { Operation } from "../types.js";

const SOURCES = [
  { kind: "ValidatingAdmissionPolicy", plural: "validatingadmissionpolicies", version: "v1" },
  { kind: "MutatingAdmissionPolicy", plural: "mutatingadmissionpolicies", version: "v1" },
  { kind: "MutatingAdmissionPolicy", plural: "mutatingadmissionpolicies", version: "v1beta1" },
  { kind: "ValidatingWebhookConfiguration", plural: "validatingwebhookconfigurations", version: "v1" },
  { kind: "MutatingWebhookConfiguration", plural: "mutatingwebhookconfigurations", version: "v1" },
];

interface AdmissionOptions {
  client: KubeClient;
  group: string;
  /** The names of the policies and webhook configurations that the operator does without. */
  waived: readonly string[];
  onError: (error: unknown) => void;
  signal: AbortSignal;
}

interface AdmissionWatch {
  isSynced: () => boolean;
  synced: Promise<unknown>;
  obstacle: (definition: Definition, operation: Operation) => string | undefined;
}

/**
 * kube-apiserver leaves admission to an aggregated server, and we run none. A rule that names one of our kinds would
 * silently stop being enforced, so the writes that it covers are refused instead.
 */
export function watchAdmission({ client, group, waived, onError, signal }: AdmissionOptions): AdmissionWatch {
  const watched = SOURCES.map(({ kind, ...address }) => {
    const source = clusterSource(client, { group: "admissionregistration.k8s.io", ...address });
    return { kind, informer: startInformer({ source, keep: rulesOf, isOptional: true, onError, signal }) };
  });
  const isSynced = (): boolean => watched.every(({ informer }) => informer.isSynced);

  function obstacle({ plural }: Definition, operation: Operation): string | undefined {
    if (!isSynced()) throw unavailable("the cluster's admission policies and webhooks have not been read yet");
    for (const { kind, informer } of watched) {
      for (const [name, rules] of informer.items) {
        if (waived.includes(name) || !rules.some((rule) => namesKind(rule, { group, plural, operation }))) continue;
        return (
          `the ${kind} "${name}" applies to ${operation} of ${plural}, and this server cannot enforce it; ` +
          `the operator can move the rule to HelmReleases, or waive it with --waive-admission ${name}`
        );
      }
    }
    return undefined;
  }
  return { isSynced, synced: Promise.all(watched.map(({ informer }) => informer.synced)), obstacle };
}

function rulesOf(object: Values): Value[] | undefined {
  const ofWebhooks = listAt(object, "webhooks").flatMap((webhook) => listAt(webhook, "rules"));
  const rules = [...listAt(object, "spec", "matchConstraints", "resourceRules"), ...ofWebhooks];
  return rules.length > 0 ? rules : undefined;
}

/** A rule for every resource of every group names no kind, and goes on applying to the HelmRelease. */
function namesKind(
  rule: Value,
  { group, plural, operation }: { group: string; plural: string; operation: Operation },
): boolean {
  const has = (field: string, ...wanted: string[]): boolean => wanted.some((one) => listAt(rule, field).includes(one));
  if (!has("operations", operation, "*") || stringAt(rule, "scope") === "Cluster") return false;
  const isResourceNamed = has("resources", plural, `${plural}/*`);
  return has("apiGroups", group)
    ? isResourceNamed || has("resources", "*", "*/*")
    : isResourceNamed && has("apiGroups", "*");
}
