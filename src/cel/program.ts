import type { Value } from "../values/value.js";
import { type Analysis, check } from "./check/checker.js";
import { checkLiterals } from "./check/literals.js";
import { estimateCost } from "./cost/estimate.js";
import type { Declaration } from "./data/declaration.js";
import { unescapeName } from "./data/names.js";
import { fromJson } from "./data/from-json.js";
import { valueOrError, CompileError, CostLimitError, EvaluationError } from "./errors.js";
import { isInLibrary } from "./library/index.js";
import { compileEvaluator } from "./runtime/evaluator.js";
import { Frame } from "./runtime/frame.js";
import { Optional, type Datum } from "./runtime/value.js";
import { childrenOf, type Expression } from "./syntax/ast.js";
import { parseExpression } from "./syntax/parser.js";
import { DYN, formatType, isOptional, optionalOf, paramOf, type Type } from "./types.js";

interface Environment {
  /** Describes both `self` and `oldSelf`. */
  readonly self: Declaration;
  readonly isOldSelfOptional: boolean;
  /** The type that the expression must have. */
  readonly result: Type;
}

export interface RuleInput {
  readonly self: Value;
  readonly oldSelf: Value | undefined;
  /** Passes `oldSelf` as an optional. */
  readonly isOldSelfOptional: boolean;
}

export type CelOutcome = { readonly cost: number } & (
  | { readonly kind: "value"; readonly value: Datum }
  | { readonly kind: "error" | "over-limit"; readonly message: string }
);

export interface RuleProgram {
  readonly usesOldSelf: boolean;
  /** The functions it calls that kube-apiserver runs, but refuses in a new rule. */
  readonly storedOnly: readonly string[];
  /** The worst-case cost that kube-apiserver works out for one evaluation. */
  estimateCost(): number;
  /** Never throws on account of its input. */
  evaluate(input: RuleInput, costLimit: number): CelOutcome;
}

/**
 * Compiles a rule of `x-kubernetes-validations`. Throws a `CompileError` for one that kube-apiserver would not compile:
 * https://github.com/kubernetes/apiextensions-apiserver/blob/v0.34.0/pkg/apiserver/schema/cel/compilation.go
 */
export function compileProgram(source: string, environment: Environment): RuleProgram {
  const { self, result } = environment;
  const type = self.type ?? DYN;
  const variables = new Map([
    ["self", type],
    ["oldSelf", environment.isOldSelfOptional ? optionalOf(type) : type],
  ]);
  const { root, analysis, evaluator } = compile(source, variables, result);
  const usesOldSelf = analysis.uses.has("oldSelf");

  function evaluate(input: RuleInput, costLimit: number): CelOutcome {
    return evaluateWithin(costLimit, (frame) => {
      const { oldSelf, isOldSelfOptional } = input;
      frame.slots.push(valueOrError(() => fromJson(input.self, self)));
      if (oldSelf === undefined) {
        if (isOldSelfOptional) frame.slots.push(Optional.none);
      } else if (usesOldSelf) {
        const old = valueOrError(() => fromJson(oldSelf, self));
        frame.slots.push(isOldSelfOptional && !(old instanceof EvaluationError) ? new Optional(old) : old);
      }
      return evaluator(frame);
    });
  }

  return {
    usesOldSelf,
    storedOnly: [...analysis.storedOnly],
    estimateCost: () => estimateCost(root, analysis, self),
    evaluate,
  };
}

/** An expression that is no validation rule, and so has variables of its own. */
export interface FreeProgram<Name extends string> {
  /** Whether it selects the value of a field of some object of this kind. `has()` does not count. */
  selects(object: Declaration, key: string): boolean;
  /** Never throws on account of its input. */
  evaluate(values: Record<Name, Value>, costLimit: number): CelOutcome;
}

/** Throws a `CompileError`, as `compileProgram` does. */
export function compileFreeProgram<Name extends string>(
  source: string,
  variables: readonly (readonly [Name, Declaration])[],
  result: Type,
): FreeProgram<Name> {
  const types = new Map(variables.map(([name, { type }]) => [name, type ?? DYN]));
  const { root, analysis, evaluator } = compile(source, types, result);

  function selects(node: Expression, object: Declaration, key: string): boolean {
    if (node.kind === "selection" && node.mode !== "presence" && unescapeName(node.field) === key) {
      const operand = analysis.typeOf(node.operand);
      const holder = isOptional(operand) ? paramOf(operand) : operand;
      if (holder.fields !== undefined && holder.fields === object.type?.fields) return true;
    }
    return childrenOf(node).some((child) => selects(child, object, key));
  }

  return {
    selects: (object, key) => selects(root, object, key),
    evaluate: (values, costLimit) =>
      evaluateWithin(costLimit, (frame) => {
        for (const [name, declaration] of variables)
          frame.slots.push(valueOrError(() => fromJson(values[name], declaration)));
        return evaluator(frame);
      }),
  };
}

interface CompiledExpression {
  root: Expression;
  analysis: Analysis;
  /** It expects the variables, in their order, in the first slots of its frame. */
  evaluator: (frame: Frame) => Datum;
}

function compile(source: string, variables: ReadonlyMap<string, Type>, result: Type): CompiledExpression {
  const root = parseExpression(source, isInLibrary);
  const analysis = check(root, variables);
  checkLiterals(root, analysis);
  if (analysis.typeOf(root) !== result) {
    throw new CompileError(`must evaluate to a ${result.name}, not to '${formatType(analysis.typeOf(root))}'`, 0);
  }
  return { root, analysis, evaluator: compileEvaluator(root, analysis, [...variables.keys()]) };
}

/** Evaluates in a new frame, and turns the errors of evaluation into outcomes. */
export function evaluateWithin(costLimit: number, evaluate: (frame: Frame) => Datum): CelOutcome {
  const frame = new Frame(costLimit);
  try {
    return { kind: "value", value: evaluate(frame), cost: frame.cost };
  } catch (error) {
    const { cost } = frame;
    if (error instanceof CostLimitError) return { kind: "over-limit", message: error.message, cost };
    if (error instanceof EvaluationError) return { kind: "error", message: error.message, cost };
    // Kubernetes's prices let a few cheap steps build a string or a nesting that is beyond the engine.
    if (error instanceof RangeError) return { kind: "error", message: "a value is too large", cost };
    throw error;
  }
}
