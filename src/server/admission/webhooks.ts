// https://kubernetes.io/docs/reference/access-authn-authz/extensible-admission-controllers/
import { randomUUID } from "node:crypto";
import { badRequest, KubeError } from "../../kube/errors.js";
import { CozyschemaError, messageOf } from "../../errors/errors.js";
import { parseJson } from "../../values/json.js";
import { listAt, mapAt, stringAt } from "../../values/path.js";
import { isMap, type Value, type Values } from "../../values/value.js";
import { forbidden, internalError } from "../failures.js";
import { evaluateConditions, failsOpen } from "./evaluate.js";
import { matchedVersion } from "./match.js";
import { type AdmissionRequest, isDryRun, type Shown, showRequest } from "./request.js";
import { orRefuse, runExpressions } from "./run-expressions.js";
import type { Admission, AdmissionWebhook } from "./types.js";
import { postToWebhook } from "./webhook-client.js";

const REVIEW_VERSIONS: readonly Value[] = ["v1", "v1beta1"];
const HARMLESS_SIDE_EFFECTS: readonly Value[] = ["None", "NoneOnDryRun"];

/** A webhook that applies to a request, and what it is to be shown. */
export interface Invocation {
  webhook: AdmissionWebhook;
  isMutating: boolean;
  version: string;
  shown: Shown;
}

/** They are called at the same time. Of several refusals, that of the first webhook is the answer. */
export async function runValidatingWebhooks(admission: Admission, request: AdmissionRequest): Promise<void> {
  const invocations: Invocation[] = [];
  for (const webhook of admission.rules().validatingWebhooks) {
    const invocation = await invocationOf(request, { webhook, isMutating: false });
    if (invocation !== undefined) invocations.push(invocation);
  }
  const outcomes = await Promise.allSettled(invocations.map((each) => callWebhook(admission, request, each)));
  for (const outcome of outcomes) if (outcome.status === "rejected") throw outcome.reason;
}

export async function invocationOf(
  request: AdmissionRequest,
  { webhook, isMutating }: Pick<Invocation, "webhook" | "isMutating">,
): Promise<Invocation | undefined> {
  const version = await matchedVersion(request, webhook.spec);
  if (version === undefined) return undefined;
  const shown = await showRequest(request, version);
  const invocation = { webhook, isMutating, version, shown };
  if (listAt(webhook.spec, "matchConditions").length === 0) return invocation;

  const evaluation = { rule: webhook.spec, inputs: { ...shown, params: null, namespaceObject: null } };
  const conditions = await orRefuse(request, ruleOf(invocation), () =>
    runExpressions(request, evaluateConditions, evaluation),
  );
  if (typeof conditions === "object") throw forbidden(request.scope, request.name, conditions.error);
  return conditions === "match" ? invocation : undefined;
}

/** Gives the webhook's JSON patch, which may be empty. Throws if it refuses, or if it fails and its policy is `Fail`. */
export async function callWebhook(
  admission: Admission,
  request: AdmissionRequest,
  invocation: Invocation,
): Promise<Value[]> {
  const { backend, call } = request.scope;
  const { name, spec } = invocation.webhook;
  if (isDryRun(request) && !HARMLESS_SIDE_EFFECTS.includes(spec.sideEffects ?? null)) {
    throw badRequest(`admission webhook "${name}" does not support dry run`);
  }

  let answer: Answer | undefined;
  try {
    answer = await orRefuse(request, ruleOf(invocation), () => exchange(admission, invocation));
  } catch (error) {
    if (error instanceof KubeError) throw error;
    // What a webhook says when it fails may quote the object, so the log gets none of it.
    const summary = `failed calling webhook "${name}"`;
    const cause = new CozyschemaError("cluster", `${summary}: ${messageOf(error)}`, { redacted: summary });
    if (!failsOpen(spec)) throw internalError(cause.message, cause);
    backend.log.warn({ webhook: name }, "an admission webhook failed, and its failurePolicy is Ignore");
    return [];
  }
  if (answer === undefined) return [];
  const { response, patch } = answer;
  for (const warning of listAt(response, "warnings")) if (typeof warning === "string") call.warnings.add(warning);
  if (response.allowed !== true) throw webhookDenial(name, mapAt(response, "status") ?? {});
  return patch;
}

function ruleOf({ webhook, isMutating }: Invocation): { kind: string; name: string } {
  return { kind: `${isMutating ? "Mutating" : "Validating"}WebhookConfiguration`, name: webhook.configuration };
}

interface Answer {
  response: Values;
  patch: Value[];
}

/**
 * Sends the review, and checks the answer as `VerifyAdmissionResponse` does in
 * https://github.com/kubernetes/apiserver/blob/v0.35.0/pkg/admission/plugin/webhook/request/admissionreview.go
 */
async function exchange({ client }: Admission, { webhook, isMutating, shown }: Invocation): Promise<Answer> {
  const version = listAt(webhook.spec, "admissionReviewVersions").find((each) => REVIEW_VERSIONS.includes(each));
  if (typeof version !== "string")
    throw new Error("webhook does not accept known AdmissionReview versions (v1, v1beta1)");
  const type = { apiVersion: `admission.k8s.io/${version}`, kind: "AdmissionReview" };
  const { request, object, oldObject } = shown;
  const uid = randomUUID();
  const body = { ...type, request: { uid, ...request, object, oldObject } };
  const review = await postToWebhook(client, webhook, body);

  const response = mapAt(review, "response") ?? invalidAnswer("webhook response was absent");
  const encoded = stringAt(response, "patch") ?? "";
  // kube-apiserver checks none of this in the older version.
  if (version === "v1") {
    const given = stringAt(response, "uid") ?? "";
    if (given !== uid) invalidAnswer(`expected response.uid="${uid}", got ${JSON.stringify(given)}`);
    if (review.apiVersion !== type.apiVersion || review.kind !== type.kind) {
      invalidAnswer(`expected webhook response of ${type.apiVersion}, Kind=${type.kind}`);
    }
    if (!isMutating && encoded) invalidAnswer("validating webhook may not return response.patch");
    if (!isMutating && response.patchType) invalidAnswer("validating webhook may not return response.patchType");
    if (encoded && !response.patchType) invalidAnswer("webhook returned response.patch but not response.patchType");
    if (!encoded && response.patchType) invalidAnswer("webhook returned response.patchType but not response.patch");
  }
  if (!isMutating || !encoded || response.allowed !== true) return { response, patch: [] };
  const patch = parseJson(Buffer.from(encoded, "base64").toString()) ?? [];
  return Array.isArray(patch) && patch.every(isMap) ? { response, patch } : invalidAnswer("the patch is no JSON patch");
}

function invalidAnswer(why: string): never {
  throw new Error(`received invalid webhook response: ${why}`);
}

function webhookDenial(name: string, status: Values): KubeError {
  const denied = `admission webhook "${name}" denied the request`;
  const why = stringAt(status, "message") || stringAt(status, "reason");
  const message = why ? `${denied}: ${why}` : `${denied} without explanation`;
  const code = typeof status.code === "number" && status.code >= 400 && status.code < 600 ? status.code : 400;
  const cause = new CozyschemaError("cluster", message, { redacted: denied });
  return new KubeError(
    { metadata: {}, ...status, kind: "Status", apiVersion: "v1", status: "Failure", message, code },
    cause,
  );
}
