import type { Value } from "../values/value.js";
import { check } from "./check/checker.js";
import { checkLiterals } from "./check/literals.js";
import { estimateCost } from "./cost/estimate.js";
import type { Declaration } from "./data/declaration.js";
import { view } from "./data/view.js";
import { attempt, CompileError, CostLimitError, EvaluationError } from "./errors.js";
import { library } from "./library/index.js";
import { compileEvaluator } from "./runtime/evaluator.js";
import { Frame } from "./runtime/frame.js";
import { Optional, type Datum } from "./runtime/value.js";
import { parse } from "./syntax/parser.js";
import { DYN, formatType, optionalOf, type Type } from "./types.js";

interface Environment {
  /** Describes both `self` and `oldSelf`. */
  readonly self: Declaration;
  readonly isOldSelfOptional: boolean;
  /** The type that the expression must have. */
  readonly result: Type;
}

export interface Input {
  readonly self: Value;
  readonly oldSelf: Value | undefined;
  /** Passes `oldSelf` as an optional. */
  readonly isOldSelfOptional: boolean;
}

export type Outcome = { readonly cost: number } & (
  | { readonly kind: "value"; readonly value: Datum }
  | { readonly kind: "error" | "over-limit"; readonly message: string }
);

export interface Program {
  readonly usesOldSelf: boolean;
  /** The functions it calls that kube-apiserver runs, but refuses in a new rule. */
  readonly storedOnly: readonly string[];
  /** The worst-case cost that kube-apiserver works out for one evaluation. */
  estimateCost(): number;
  /** Never throws on account of its input. */
  evaluate(input: Input, costLimit: number): Outcome;
}

/** Throws a `CompileError` for an expression that kube-apiserver would not compile. */
export function compileProgram(source: string, environment: Environment): Program {
  const { self, result } = environment;
  const { functions, types } = library();
  const root = parse(source, (name) => functions.has(name) || types.has(name));
  const type = self.type ?? DYN;
  const variables = new Map([
    ["self", type],
    ["oldSelf", environment.isOldSelfOptional ? optionalOf(type) : type],
  ]);
  const analysis = check(root, variables);
  checkLiterals(root, analysis);
  if (analysis.typeOf(root) !== result) {
    throw new CompileError(`must evaluate to a ${result.name}, not to '${formatType(analysis.typeOf(root))}'`, 0);
  }
  const evaluator = compileEvaluator(root, analysis, [...variables.keys()]);
  const usesOldSelf = analysis.uses.has("oldSelf");

  function evaluate(input: Input, costLimit: number): Outcome {
    const frame = new Frame(costLimit);
    try {
      const { oldSelf, isOldSelfOptional } = input;
      frame.slots.push(attempt(() => view(input.self, self)));
      if (oldSelf === undefined) {
        if (isOldSelfOptional) frame.slots.push(Optional.none);
      } else if (usesOldSelf) {
        frame.slots.push(attempt(() => (isOldSelfOptional ? new Optional(view(oldSelf, self)) : view(oldSelf, self))));
      }
      return { kind: "value", value: evaluator(frame), cost: frame.cost };
    } catch (error) {
      const { cost } = frame;
      if (error instanceof CostLimitError) return { kind: "over-limit", message: error.message, cost };
      if (error instanceof EvaluationError) return { kind: "error", message: error.message, cost };
      // Kubernetes's prices let a few cheap steps build a string or a nesting that is beyond the engine.
      if (error instanceof RangeError) return { kind: "error", message: "a value is too large", cost };
      throw error;
    }
  }

  return {
    usesOldSelf,
    storedOnly: [...analysis.storedOnly],
    estimateCost: () => estimateCost(root, analysis, self),
    evaluate,
  };
}
