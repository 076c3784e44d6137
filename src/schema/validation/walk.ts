import { formatOf } from "../formats/index.js";
import type { SchemaNode } from "../types.js";
import { compileListChecks, compileMapChecks } from "./collections.js";
import { compileEnum } from "./enum.js";
import { allChecks, type Check } from "./fault.js";
import { compileJunctors } from "./junctors.js";
import { compileNumberChecks } from "./numbers.js";
import { compileFormat, compileStringChecks } from "./strings.js";
import { compileType } from "./type.js";

/** Compiles the OpenAPI keywords of a schema. Each applies to the values of its kind, whatever `type` says. */
export function compileKeywords(node: SchemaNode): Check {
  const format = formatOf(node);
  const findTypeFault = compileType(node, format?.name);
  const checkJunctors = compileJunctors(node, compileKeywords);
  const checkString = allChecks([compileStringChecks(node.source), format && compileFormat(format)]);
  const checkNumber = compileNumberChecks(node);
  const checkList = compileListChecks(node, compileKeywords);
  const checkMap = compileMapChecks(node, compileKeywords);
  const checkEnum = compileEnum(node);
  return (value, faults) => {
    const typeFault = findTypeFault(value);
    if (typeFault) faults.push(typeFault);
    if (value !== null) checkJunctors?.(value, faults);
    if (typeof value === "string") checkString?.(value, faults);
    else if (typeof value === "number" || typeof value === "bigint") checkNumber?.(value, faults);
    else if (Array.isArray(value)) checkList?.(value, faults);
    else if (typeof value === "object" && value !== null) checkMap?.(value, faults);
    checkEnum?.(value, faults);
  };
}
