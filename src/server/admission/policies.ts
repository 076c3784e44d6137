// https://kubernetes.io/docs/reference/access-authn-authz/validating-admission-policy/
import { KubeError } from "../../kube/errors.js";
import { listAt, mapAt } from "../../values/path.js";
import { forbidden } from "../failures.js";
import { evaluateConditions, evaluatePolicy, failsOpen, type Objection } from "./evaluate.js";
import { matchedVersion } from "./match.js";
import { readParams } from "./params.js";
import { type AdmissionRequest, showRequest } from "./request.js";
import { orRefuse, runExpressions, Unenforceable } from "./run-expressions.js";
import type { Admission, Binding, Policy } from "./types.js";

const CODES = new Map([
  ["Unauthorized", 401],
  ["Forbidden", 403],
  ["RequestEntityTooLarge", 413],
]);

/** A policy under one of its bindings that matches a request. */
interface Match {
  policy: Policy;
  binding: Binding;
  version: string;
}

/** Every policy runs, so that all warnings are given. The first denial is the answer. */
export async function runPolicies(admission: Admission, request: AdmissionRequest): Promise<void> {
  const denials: KubeError[] = [];
  for (const match of await matchesOf(request, admission.rules().policies)) {
    const rule = { kind: "ValidatingAdmissionPolicy", name: match.policy.name };
    denials.push(...((await orRefuse(request, rule, () => denialsOf(admission, request, match))) ?? []));
  }
  const [first] = denials;
  if (first !== undefined) throw first;
}

/** We cannot run a MutatingAdmissionPolicy, so a write that one applies to is refused. A delete is never mutated. */
export async function refuseIfMutatedByPolicy(admission: Admission, request: AdmissionRequest): Promise<void> {
  if (request.operation === "DELETE") return;
  for (const { policy, version } of await matchesOf(request, admission.rules().mutatingPolicies)) {
    await orRefuse(request, { kind: "MutatingAdmissionPolicy", name: policy.name }, async () => {
      const inputs = { ...(await showRequest(request, version)), params: null, namespaceObject: null };
      // Conditions that may read parameters are taken to hold.
      const rule = { ...policy.spec, failurePolicy: "Fail", ...(policy.spec.paramKind && { matchConditions: [] }) };
      const conditions = await runExpressions(request, evaluateConditions, { rule, inputs });
      if (conditions !== "no-match") throw new Unenforceable("mutating policies are not supported");
    });
  }
}

async function matchesOf(request: AdmissionRequest, policies: Policy[]): Promise<Match[]> {
  const matches: Match[] = [];
  for (const policy of policies) {
    const version = await matchedVersion(request, mapAt(policy.spec, "matchConstraints"));
    if (version === undefined) continue;
    for (const binding of policy.bindings) {
      const isBound = (await matchedVersion(request, mapAt(binding.spec, "matchResources"))) !== undefined;
      if (isBound) matches.push({ policy, binding, version });
    }
  }
  return matches;
}

async function denialsOf(admission: Admission, request: AdmissionRequest, match: Match): Promise<KubeError[]> {
  const { policy, binding, version } = match;
  const { namespace, call } = request.scope;
  const subject = `ValidatingAdmissionPolicy '${policy.name}'`;
  const boundSubject = `${subject} with binding '${binding.name}'`;

  const params = await readParams(admission.client, { policy, binding, namespace });
  if ("problem" in params) {
    const objection = { message: `failed to configure ${params.of}: ${params.problem}` };
    return failsOpen(policy.spec) ? [] : [denial(request, params.of === "policy" ? subject : boundSubject, objection)];
  }

  const shown = { ...(await showRequest(request, version)), namespaceObject: await admission.namespace(namespace) };
  const objections: Objection[] = [];
  for (const object of params.objects) {
    const inputs = { ...shown, params: object };
    objections.push(...(await runExpressions(request, evaluatePolicy, { rule: policy.spec, inputs })));
  }

  const actions = listAt(binding.spec, "validationActions");
  for (const { message, alwaysDenies } of objections) {
    if (actions.includes("Warn") && !alwaysDenies)
      call.warnings.add(`Validation failed for ${boundSubject}: ${message}`);
  }
  return objections
    .filter(({ alwaysDenies }) => alwaysDenies ?? actions.includes("Deny"))
    .map((objection) => denial(request, boundSubject, objection));
}

function denial({ scope, name }: AdmissionRequest, subject: string, objection: Objection): KubeError {
  const { reason = "Invalid" } = objection;
  const message = `${subject} denied request: ${objection.message}`;
  const { status } = forbidden(scope, name, message, { causes: [{ message }] });
  return new KubeError({ ...status, reason, code: CODES.get(reason) ?? 422 });
}
