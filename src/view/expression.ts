import { compileFreeProgram } from "../cel/program.js";
import { BOOL, STRING, type Type } from "../cel/types.js";
import { declare } from "../schema/rules/declarations.js";
import type { SchemaNode } from "../schema/types.js";
import type { Value } from "../values/value.js";

/** A form evaluates its expressions after every keystroke, so each gets a tenth of what a validation rule may cost. */
const COST_LIMIT = 100_000;

/** What `root` and `self` stand for: schemas when an expression is compiled, and values when it runs. */
export interface ExpressionScope<T> {
  root: T;
  self: T;
}

export interface ViewExpression<Result> {
  evaluate(scope: ExpressionScope<Value>): { result: Result } | { result?: undefined; failure: string };
  /** Whether the text of the expression reads this field of this object. */
  selects(object: SchemaNode, key: string): boolean;
}

/** Compiles a `showIf`. Throws a `CompileError`. */
export function compileCondition(source: string, scope: ExpressionScope<SchemaNode>): ViewExpression<boolean> {
  return compile(source, scope, BOOL);
}

/** Compiles an `itemTitle`. Throws a `CompileError`. */
export function compileTitle(source: string, scope: ExpressionScope<SchemaNode>): ViewExpression<string> {
  return compile(source, scope, STRING);
}

function compile<Result>(
  source: string,
  scope: ExpressionScope<SchemaNode>,
  type: Type<Result>,
): ViewExpression<Result> {
  const variables = [
    ["root", declare(scope.root)],
    ["self", declare(scope.self)],
  ] as const;
  const program = compileFreeProgram(source, variables, type);
  return {
    selects: (object, key) => program.selects(declare(object), key),
    evaluate(values) {
      const outcome = program.evaluate(values, COST_LIMIT);
      // The compiler has checked the result's type.
      return outcome.kind === "value" ? { result: outcome.value as Result } : { failure: outcome.message };
    },
  };
}
