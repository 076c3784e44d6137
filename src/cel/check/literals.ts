import { valueOrError, CompileError, EvaluationError } from "../errors.js";
import { childrenOf, type Element, type Expression } from "../syntax/ast.js";
import { formatType, isSameType, paramOf } from "../types.js";
import type { Analysis } from "./checker.js";

/**
 * Refuses literals that are well typed but wrong: lists and maps of mixed types, and arguments such as patterns that
 * their function can never take. Only the arguments of `format` may mix types. Kubernetes turns these checks on:
 * https://github.com/google/cel-go/blob/v0.26.0/cel/validator.go
 */
export function checkLiterals(node: Expression, analysis: Analysis, mayMix = false): void {
  if (node.kind === "call") {
    for (const overload of analysis.overloadsOf(node)) {
      const outcome = valueOrError(() => overload.inspect?.(node.args, analysis));
      if (outcome instanceof EvaluationError) throw new CompileError(outcome.message, node.offset);
    }
  } else if (!mayMix && (node.kind === "list" || node.kind === "map")) {
    assertUniform(node.elements, analysis);
    if (node.kind === "map") {
      const keys = node.elements.map(({ key }) => ({ value: key, isOptional: false }));
      assertUniform(keys, analysis);
    }
  }
  const isFormat = node.kind === "call" && node.name === "format";
  for (const child of childrenOf(node)) checkLiterals(child, analysis, mayMix || isFormat);
}

function assertUniform(elements: readonly Element[], analysis: Analysis): void {
  let first;
  for (const { value, isOptional } of elements) {
    const type = isOptional ? paramOf(analysis.typeOf(value)) : analysis.typeOf(value);
    first ??= type;
    if (!isSameType(first, type)) {
      throw new CompileError(`expected type '${formatType(first)}' but found '${formatType(type)}'`, value.offset);
    }
  }
}
