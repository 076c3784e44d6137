import { mapAt, stringAt } from "../../values/path.js";
import type { Values } from "../../values/value.js";
import { forbidden } from "../failures.js";
import type { NamespacedScope } from "../types.js";
import { versionByRules } from "./match.js";
import { runMutatingWebhooks } from "./mutating.js";
import { refuseIfMutatedByPolicy, runPolicies } from "./policies.js";
import { chargeQuotas } from "./quota.js";
import { type AdmissionRequest, storedObject } from "./request.js";
import { runValidatingWebhooks } from "./webhooks.js";

/**
 * The first thing that kube-apiserver checks of a create. A namespace that does not exist gives 404.
 * https://github.com/kubernetes/apiserver/blob/v0.35.0/pkg/admission/plugin/namespace/lifecycle/admission.go
 */
export async function assertNamespaceTakesCreates(scope: NamespacedScope, name: string): Promise<void> {
  const { backend, namespace } = scope;
  if (stringAt(await backend.admission?.namespace(namespace), "status", "phase") !== "Terminating") return;
  const cause = {
    reason: "NamespaceTerminating",
    message: `namespace ${namespace} is being terminated`,
    field: "metadata.namespace",
  };
  const why = `unable to create new content in namespace ${namespace} because it is being terminated`;
  throw forbidden(scope, name, why, { causes: [cause] });
}

/** Validating admission, in kube-apiserver's order. Quotas come last, since they count what the others let through. */
export async function admit(request: AdmissionRequest): Promise<void> {
  const { admission } = request.scope.backend;
  if (admission === undefined) return;
  await refuseIfMutatedByPolicy(admission, request);
  await runPolicies(admission, request);
  await runValidatingWebhooks(admission, request);
  if (request.operation === "CREATE") await chargeQuotas(admission, request);
}

/** Tells whether any rule is about such a deletion, and so whether the verdict depends on what the release held. */
export async function admitDeletion(
  scope: NamespacedScope,
  { name, release, options }: { name: string; release: Values; options: Values },
): Promise<boolean> {
  const rules = scope.backend.admission?.rules();
  if (rules === undefined) return false;
  const oldObject = storedObject(scope, release);
  const request: AdmissionRequest = { scope, operation: "DELETE", name, options, object: undefined, oldObject };
  await runMutatingWebhooks(request);
  await admit(request);

  const criteria = [
    ...rules.policies.map(({ spec }) => mapAt(spec, "matchConstraints")),
    ...[...rules.mutatingWebhooks, ...rules.validatingWebhooks].map(({ spec }) => spec),
  ];
  return criteria.some((each) => versionByRules(request, each) !== undefined);
}
