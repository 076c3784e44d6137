import type { AuthorizationResult } from "../../cel/library/authorizer.js";
import { messageOf } from "../../errors/errors.js";
import { canonicalJson } from "../../values/json.js";
import { stringAt, valueAt } from "../../values/path.js";
import type { Values } from "../../values/value.js";
import { forbidden, unavailable } from "../failures.js";
import type { Job } from "../work/jobs.js";
import { work } from "../work/work.js";
import type { Evaluated, Evaluation } from "./evaluate.js";
import type { ExpressionInputs } from "./expressions.js";
import type { AdmissionRequest } from "./request.js";

/** Something that keeps this server, and would not keep kube-apiserver, from applying a rule. */
export class Unenforceable extends Error {}

/**
 * Runs a job that evaluates CEL. A job cannot wait for the cluster, so when an expression asks the authorizer, the job
 * ends and runs again with the answer. The cost of each check bounds how often that happens.
 */
export async function runExpressions<T>(
  { scope }: AdmissionRequest,
  job: Job<Evaluation, Evaluated<T>>,
  { rule, inputs }: { rule: Values; inputs: Omit<ExpressionInputs, "verdicts"> },
): Promise<T> {
  const verdicts = new Map<string, AuthorizationResult>();
  for (;;) {
    const evaluated = await work(scope, job, { rule, inputs: { ...inputs, verdicts } });
    if ("result" in evaluated) return evaluated.result;
    if ("unsupported" in evaluated) throw new Unenforceable(`an expression does not compile: ${evaluated.unsupported}`);
    verdicts.set(canonicalJson(evaluated.needsVerdict), await askAuthorizer(scope, evaluated.needsVerdict));
  }
}

async function askAuthorizer({ backend }: AdmissionRequest["scope"], spec: Values): Promise<AuthorizationResult> {
  const body = { apiVersion: "authorization.k8s.io/v1", kind: "SubjectAccessReview", spec };
  const review = await backend.admission?.client
    .request({ method: "POST", path: "/apis/authorization.k8s.io/v1/subjectaccessreviews", body })
    .catch((error: unknown) => {
      throw unavailable(`an admission rule's SubjectAccessReview failed: ${messageOf(error)}`, error);
    });
  return {
    allowed: valueAt(review, "status", "allowed") === true,
    reason: stringAt(review, "status", "reason") ?? "",
    error: stringAt(review, "status", "evaluationError") ?? "",
  };
}

/**
 * Applies one rule, and refuses the write with 403 if that cannot be done, so that no rule is silently lost. The removal
 * of a finalizer is let through: it completes a deletion that was admitted before.
 */
export async function orRefuse<T>(
  request: AdmissionRequest,
  rule: { kind: string; name: string },
  apply: () => Promise<T>,
): Promise<T | undefined> {
  try {
    return await apply();
  } catch (error) {
    if (!(error instanceof Unenforceable)) throw error;
    if (request.finishesDeletion) return undefined;
    const { scope, operation, name } = request;
    const applies = `the ${rule.kind} "${rule.name}" applies to ${operation} of ${scope.definition.plural}`;
    const advice = `the operator can waive it with --waive-admission ${rule.name}`;
    throw forbidden(scope, name, `${applies}, and this server cannot enforce it: ${error.message}; ${advice}`);
  }
}
