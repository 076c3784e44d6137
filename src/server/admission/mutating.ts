import { messageOf } from "../../errors/errors.js";
import { stringAt } from "../../values/path.js";
import { isEqual, isMap, type Value, type Values } from "../../values/value.js";
import { internalError } from "../failures.js";
import { applyJsonPatch, parseJsonPatch } from "../patches/json-patch.js";
import { versionByRules } from "./match.js";
import type { AdmissionRequest } from "./request.js";
import type { AdmissionWebhook } from "./types.js";
import { callWebhook, invocationOf } from "./webhooks.js";

/** Takes an object that a webhook has changed. From then on the request must show that one, in every version. */
type TakePatched = (version: string, objects: { before: Values; after: Values }) => void;

/** Whether the rules of any mutating webhook cover a request. Its selectors may still pass it over. */
export function hasMutatingWebhooks(request: Omit<AdmissionRequest, "object">): boolean {
  const webhooks = request.scope.backend.admission?.rules().mutatingWebhooks ?? [];
  return webhooks.some(({ spec }) => versionByRules(request, spec) !== undefined);
}

/**
 * Calls the webhooks in turn. One whose `reinvocationPolicy` is `IfNeeded` is called once more if a later one has changed
 * the object: https://kubernetes.io/docs/reference/access-authn-authz/extensible-admission-controllers/#reinvocation-policy
 */
export async function runMutatingWebhooks(request: AdmissionRequest, takePatched?: TakePatched): Promise<void> {
  const { admission } = request.scope.backend;
  if (admission === undefined) return;
  const { mutatingWebhooks } = admission.rules();
  const reinvocable: AdmissionWebhook[] = [];
  const due = new Set<AdmissionWebhook>();

  for (const isSecondRound of [false, true]) {
    for (const webhook of mutatingWebhooks) {
      if (isSecondRound && !due.has(webhook)) continue;
      const invocation = await invocationOf(request, { webhook, isMutating: true });
      if (invocation === undefined) continue;
      const patch = await callWebhook(admission, request, invocation);
      const objects = patch.length === 0 ? undefined : patched(webhook, invocation.shown.object, patch);
      if (objects !== undefined && !isEqual(objects.before, objects.after)) {
        takePatched?.(invocation.version, objects);
        for (const earlier of reinvocable) due.add(earlier);
      }
      if (webhook.spec.reinvocationPolicy === "IfNeeded") reinvocable.push(webhook);
    }
  }
}

function patched({ name }: AdmissionWebhook, before: Values | null, patch: Value[]): { before: Values; after: Values } {
  const subject = `admission webhook "${name}"`;
  if (before === null) {
    throw internalError(`${subject} attempted to modify the object, which is not supported for this operation`);
  }
  let after: Value;
  try {
    after = applyJsonPatch(before, parseJsonPatch(patch));
  } catch (error) {
    throw internalError(`${subject}: ${messageOf(error)}`);
  }
  if (!isMap(after) || stringAt(after, "metadata", "name") !== stringAt(before, "metadata", "name")) {
    throw internalError(`${subject} may not change the name of an application`);
  }
  return { before, after };
}
