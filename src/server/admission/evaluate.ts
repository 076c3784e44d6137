// The jobs that run a rule's CEL. The words of their messages are kube-apiserver's:
// https://github.com/kubernetes/apiserver/blob/v0.34.0/pkg/admission/plugin/policy/validating/validator.go
import { listAt, stringAt } from "../../values/path.js";
import type { Value, Values } from "../../values/value.js";
import type { WorkScope } from "../types.js";
import { Expressions, type ExpressionInputs, Interruption, OutOfBudget } from "./expressions.js";

const CONDITIONS_BUDGET = 2_500_000;
const VALIDATIONS_BUDGET = 10_000_000;
const MAX_MESSAGE_BYTES = 5 * 1024;

export interface Evaluation {
  /** The spec of a policy, or a webhook. */
  rule: Values;
  inputs: ExpressionInputs;
}

/** The result, or what kept the evaluation from reaching one. */
export type Evaluated<T> = { result: T } | Interruption["why"];

export type ConditionsResult = "match" | "no-match" | { error: string };

export interface Objection {
  message: string;
  /** The reason of the answer. An expression that fails has none. */
  reason?: string;
  /** Set for an audit annotation that fails, which denies the request whatever the binding's actions are. */
  alwaysDenies?: boolean;
}

/** Whether a rule's `matchConditions` hold. An error counts only if none is false, and if the rule fails closed. */
export function evaluateConditions(_: WorkScope, evaluation: Evaluation): Evaluated<ConditionsResult> {
  return untilInterrupted(() => conditionsOf(evaluation));
}

/** What a validating policy objects to. */
export function evaluatePolicy(_: WorkScope, evaluation: Evaluation): Evaluated<Objection[]> {
  return untilInterrupted(() => {
    const conditions = conditionsOf(evaluation);
    if (conditions === "no-match") return [];
    return conditions === "match" ? objectionsOf(evaluation) : [{ message: conditions.error }];
  });
}

export function failsOpen(rule: Values): boolean {
  return rule.failurePolicy === "Ignore";
}

function untilInterrupted<T>(evaluate: () => T): Evaluated<T> {
  try {
    return { result: evaluate() };
  } catch (error) {
    if (error instanceof Interruption) return error.why;
    throw error;
  }
}

function conditionsOf({ rule, inputs }: Evaluation): ConditionsResult {
  const variables = listAt(rule, "variables");
  const expressions = new Expressions({ ...inputs, namespaceObject: null }, { variables, budget: CONDITIONS_BUDGET });
  const errors = new Set<string>();
  try {
    const results = listAt(rule, "matchConditions").map((each) => expressions.evaluate(expressionOf(each)));
    if (results.some((result) => "value" in result && result.value === false)) return "no-match";
    for (const result of results) if ("error" in result) errors.add(result.error);
  } catch (error) {
    if (!(error instanceof OutOfBudget)) throw error;
    errors.add(error.message);
  }
  if (errors.size === 0) return "match";
  const list = [...errors].join(", ");
  return failsOpen(rule) ? "no-match" : { error: errors.size === 1 ? list : `[${list}]` };
}

function objectionsOf({ rule, inputs }: Evaluation): Objection[] {
  const open = (): Expressions =>
    new Expressions(inputs, { variables: listAt(rule, "variables"), budget: VALIDATIONS_BUDGET });
  const failed = (objection: Objection): Objection[] => (failsOpen(rule) ? [] : [objection]);
  try {
    const expressions = open();
    const ofValidations = listAt(rule, "validations").flatMap((validation): Objection[] => {
      const result = expressions.evaluate(expressionOf(validation));
      if ("error" in result) return failed({ message: result.error });
      if (result.value === true) return [];
      return [
        { message: validationMessage(validation, expressions), reason: stringAt(validation, "reason") ?? "Invalid" },
      ];
    });
    // We keep no audit log, so these matter only when they fail.
    const annotations = open();
    const ofAnnotations = listAt(rule, "auditAnnotations").flatMap((annotation) => {
      const result = annotations.evaluate(stringAt(annotation, "valueExpression") ?? "null");
      return "error" in result ? failed({ message: result.error, alwaysDenies: true }) : [];
    });
    return [...ofValidations, ...ofAnnotations];
  } catch (error) {
    if (!(error instanceof OutOfBudget)) throw error;
    return failed({ message: error.message });
  }
}

function validationMessage(validation: Value, expressions: Expressions): string {
  const source = stringAt(validation, "messageExpression");
  const result = source ? expressions.evaluate(source) : undefined;
  const computed = result && "value" in result && typeof result.value === "string" ? result.value.trim() : "";
  const isUsable = computed !== "" && !computed.includes("\n") && Buffer.byteLength(computed) <= MAX_MESSAGE_BYTES;
  if (isUsable) return computed;
  return stringAt(validation, "message")?.trim() || `failed expression: ${expressionOf(validation).trim()}`;
}

function expressionOf(holder: Value): string {
  return stringAt(holder, "expression") ?? "";
}
