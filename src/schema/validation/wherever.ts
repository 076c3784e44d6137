import { getOwn, isMap } from "../../values/value.js";
import type { SchemaNode } from "../types.js";
import { allChecks, type Check, checkInside } from "./fault.js";

/** Runs a check on the values of every node that has one. It never enters the parts of a value where none has. */
export function compileWherever(
  node: SchemaNode,
  checkFor: (node: SchemaNode) => Check | undefined,
): Check | undefined {
  const checkItem = node.items && compileWherever(node.items, checkFor);
  const checkEntry = node.additional && compileWherever(node.additional, checkFor);
  const checks = [checkFor(node)];
  for (const [key, child] of node.properties) {
    const check = compileWherever(child, checkFor);
    if (!check) continue;
    checks.push((value, faults) => {
      const field = isMap(value) ? getOwn(value, key) : undefined;
      if (field !== undefined) checkInside(key, check, field, faults);
    });
  }
  if (checkEntry) {
    checks.push((value, faults) => {
      if (!isMap(value)) return;
      for (const key in value) {
        if (!node.properties.has(key)) checkInside({ key }, checkEntry, value[key] ?? null, faults);
      }
    });
  }
  if (checkItem) {
    checks.push((value, faults) => {
      if (Array.isArray(value)) value.forEach((item, i) => checkInside(i, checkItem, item, faults));
    });
  }
  return allChecks(checks);
}
