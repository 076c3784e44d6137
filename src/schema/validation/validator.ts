import type { CompiledSchema, SchemaNode, SchemaOptions } from "../types.js";
import { type Fault, toFieldError } from "./fault.js";
import { ratchet } from "./ratchet.js";
import { compileKeywords } from "./walk.js";

export function compileValidator(root: SchemaNode, options: SchemaOptions): CompiledSchema["validate"] {
  const { rootField = "spec" } = options;
  const checkKeywords = compileKeywords(root);
  return (value, old) => {
    let faults: Fault[] = [];
    checkKeywords(value, faults);
    if (old !== undefined && faults.length > 0) faults = ratchet(faults, { node: root, value, old });
    return faults.map((fault) => toFieldError(fault, rootField));
  };
}
