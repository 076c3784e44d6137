import type { Declaration } from "../../cel/data/declaration.js";
import { CompileError } from "../../cel/errors.js";
import { compileProgram, type RuleProgram } from "../../cel/program.js";
import { BOOL, STRING } from "../../cel/types.js";
import { locateOffset } from "../../errors/errors.js";
import { listAt, stringAt, valueAt, type Path } from "../../values/path.js";
import { invalidKeyword } from "../check/finding.js";
import { VALIDATIONS } from "../keywords.js";
import type { Finding, SchemaNode } from "../types.js";

/** One entry of `x-kubernetes-validations`, as written. A text that is absent is empty. */
export interface RuleSource {
  readonly rule: string;
  readonly message: string;
  readonly messageExpression: string;
  readonly fieldPath: string;
  readonly reason: string | undefined;
  readonly optionalOldSelf: boolean | undefined;
  /** The way to the entry from the root of the schema. */
  readonly path: Path;
}

export function readRules(node: SchemaNode, path: Path): RuleSource[] {
  return listAt(node.source, VALIDATIONS).map((entry, index) => {
    const optionalOldSelf = valueAt(entry, "optionalOldSelf");
    return {
      rule: stringAt(entry, "rule") ?? "",
      message: stringAt(entry, "message") ?? "",
      messageExpression: stringAt(entry, "messageExpression") ?? "",
      fieldPath: stringAt(entry, "fieldPath") ?? "",
      reason: stringAt(entry, "reason"),
      optionalOldSelf: typeof optionalOldSelf === "boolean" ? optionalOldSelf : undefined,
      path: [...path, VALIDATIONS, index],
    };
  });
}

/** Compiles one of a rule's two expressions, or says why it cannot be. */
export function compileExpression(
  source: RuleSource,
  key: "rule" | "messageExpression",
  self: Declaration,
): RuleProgram | Finding {
  const path = [...source.path, key];
  if (self.type === undefined)
    return invalidKeyword(path, "a rule needs a schema with a type, for its items or values too");
  try {
    const isOldSelfOptional = source.optionalOldSelf === true;
    return compileProgram(source[key], { self, isOldSelfOptional, result: key === "rule" ? BOOL : STRING });
  } catch (error) {
    if (!(error instanceof CompileError)) throw error;
    const { line, column } = locateOffset(source[key], error.offset);
    return invalidKeyword(path, `compilation failed at ${line}:${column}: ${error.message}`);
  }
}
