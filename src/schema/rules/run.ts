import { utf8Length } from "../../host/index.js";
import type { Declaration } from "../../cel/data/declaration.js";
import { trimSpace } from "../../go/space.js";
import type { RuleInput, CelOutcome, RuleProgram } from "../../cel/program.js";
import { CozyschemaError, type FieldError } from "../../errors/errors.js";
import type { Value } from "../../values/value.js";
import type { SchemaNode } from "../types.js";
import { childField, resolveFieldPath } from "./field-path.js";
import { compileExpression, type RuleSource } from "./rule.js";

/** kube-apiserver's limits at run time: on the cost of one evaluation, and of all those for one value. */
const EVALUATION_LIMIT = 1_000_000;
const BUDGET = 10_000_000;
const MAX_MESSAGE_BYTES = 5 * 1024;

const NO_FURTHER = "no further validation rules will be run";

/** The state of one validation. */
export class RuleRun {
  readonly errors: FieldError[] = [];
  budget = BUDGET;
  isStopped = false;

  evaluate(program: RuleProgram, input: RuleInput): CelOutcome {
    const outcome = program.evaluate(input, EVALUATION_LIMIT);
    this.budget -= outcome.cost;
    this.isStopped = this.budget < 0 || outcome.kind === "over-limit";
    return outcome;
  }
}

/** A value that rules apply to. */
export interface RuleSubject {
  readonly value: Value;
  readonly old: Value | undefined;
  readonly field: string;
  /** Whether an update leaves it as it was. */
  isUnchanged(): boolean;
}

export type RuleCheck = (subject: RuleSubject, run: RuleRun) => void;

function compileOrThrow(...args: Parameters<typeof compileExpression>): RuleProgram {
  const compiled = compileExpression(...args);
  if ("reason" in compiled) throw new CozyschemaError("invalid-schema", `${compiled.field}: ${compiled.message}`);
  return compiled;
}

/** One check for each of the rules of a node. */
export function compileChecks(sources: readonly RuleSource[], node: SchemaNode, self: Declaration): RuleCheck[] {
  const programs = sources.map((source) => ({ source, rule: compileOrThrow(source, "rule", self) }));
  // A message sees `oldSelf` only if some rule of the node does, and never as an optional.
  const showsOld = programs.some(({ rule }) => rule.usesOldSelf);
  const type = JSON.stringify(node.type === "int-or-string" ? "" : node.type);

  return programs.map(({ source, rule }): RuleCheck => {
    const message = source.messageExpression === "" ? undefined : compileOrThrow(source, "messageExpression", self);
    const isOldSelfOptional = source.optionalOldSelf === true;
    const below = resolveFieldPath(source.fieldPath, node) ?? "";
    const name = trimSpace(source.message || source.rule);
    const fallback = source.message === "" ? `failed rule: ${name}` : name;

    return (subject, run) => {
      const { value, old, field } = subject;
      if (rule.usesOldSelf && old === undefined && !isOldSelfOptional) return;
      const outcome = run.evaluate(rule, { self: value, oldSelf: old, isOldSelfOptional });
      const failure = run.budget < 0 ? outOfBudget("validation") : evaluationError(outcome, name);
      if (failure !== undefined) return void run.errors.push(errorOf(field, { type, detail: failure }));
      if (outcome.kind === "value" && outcome.value === true) return;
      if (!rule.usesOldSelf && subject.isUnchanged()) return;

      const messageOutcome =
        message &&
        run.evaluate(message, { self: value, oldSelf: showsOld ? old : undefined, isOldSelfOptional: false });
      const fault = run.isStopped
        ? { detail: outOfBudget("messageExpression evaluation") }
        : { detail: usableMessage(messageOutcome) ?? fallback, reason: source.reason };
      run.errors.push(errorOf(below === "" ? field : childField(field, below), { type, ...fault }));
    };
  });
}

function outOfBudget(activity: string): string {
  return `${activity} failed due to running out of cost budget, ${NO_FURTHER}`;
}

/** Why a rule gave no answer. */
function evaluationError(outcome: CelOutcome, name: string): string | undefined {
  if (outcome.kind === "value") return undefined;
  const { kind, message } = outcome;
  if (kind === "over-limit") return `'${message}': ${NO_FURTHER} due to call cost exceeds limit for rule: ${name}`;
  if (!message.startsWith("no such overload")) return `${message} evaluating rule: ${name}`;
  return `'${message}': call arguments did not match a supported operator, function or macro signature for rule: ${name}`;
}

function usableMessage(outcome: CelOutcome | undefined): string | undefined {
  if (outcome?.kind !== "value" || typeof outcome.value !== "string") return undefined;
  const text = trimSpace(outcome.value);
  return text === "" || text.includes("\n") || utf8Length(text) > MAX_MESSAGE_BYTES ? undefined : text;
}

function errorOf(field: string, fault: { type: string; detail: string; reason?: string | undefined }): FieldError {
  const { type, detail, reason } = fault;
  if (reason === "FieldValueForbidden") return { field, reason, message: `Forbidden: ${detail}` };
  if (reason === "FieldValueRequired") return { field, reason, message: `Required value: ${detail}` };
  if (reason === "FieldValueDuplicate") return { field, reason, message: `Duplicate value: ${type}` };
  return { field, reason: "FieldValueInvalid", message: `Invalid value: ${type}: ${detail}` };
}
