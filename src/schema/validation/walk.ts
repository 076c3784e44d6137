import type { SchemaNode } from "../types.js";
import { compileListChecks, compileMapChecks } from "./collections.js";
import { compileEnum } from "./enum.js";
import type { Check } from "./fault.js";
import { compileNumberChecks } from "./numbers.js";
import { compileStringChecks } from "./strings.js";
import { compileType } from "./type.js";

/** Compiles the OpenAPI keywords of a schema. Each applies to the values of its kind, whatever `type` says. */
export function compileKeywords(node: SchemaNode): Check {
  const findTypeFault = compileType(node, undefined);
  const checkString = compileStringChecks(node.source);
  const checkNumber = compileNumberChecks(node);
  const checkList = compileListChecks(node, compileKeywords);
  const checkMap = compileMapChecks(node, compileKeywords);
  const checkEnum = compileEnum(node);
  return (value, faults) => {
    const typeFault = findTypeFault(value);
    if (typeFault) faults.push(typeFault);
    if (typeof value === "string") checkString?.(value, faults);
    else if (typeof value === "number" || typeof value === "bigint") checkNumber?.(value, faults);
    else if (Array.isArray(value)) checkList?.(value, faults);
    else if (typeof value === "object" && value !== null) checkMap?.(value, faults);
    checkEnum?.(value, faults);
  };
}
