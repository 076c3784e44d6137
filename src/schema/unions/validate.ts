import { valueAt } from "../../values/path.js";
import { getOwn, isMap } from "../../values/value.js";
import type { SchemaNode } from "../types.js";
import { allChecks, type Check, duplicate, fault } from "../validation/fault.js";
import { secondOccurrences } from "../validation/list-types.js";
import { unionOf, uniqueMembersOf } from "./union.js";

export function compileUnion(node: SchemaNode): Check | undefined {
  return allChecks([compileExactlyOne(node), ...uniqueMembersOf(node).map(compileUniqueness)]);
}

function compileExactlyOne(node: SchemaNode): Check | undefined {
  const union = unionOf(node);
  if (!union) return undefined;
  return (value, faults) => {
    if (!isMap(value)) return;
    let count = 0;
    for (const member of union.members) if ((getOwn(value, member) ?? null) !== null) count++;
    if (count !== 1) faults.push(fault("FieldValueInvalid", () => `Invalid value: "object": ${union.message}`));
  };
}

function compileUniqueness({ member, key }: { member: string; key: string }): Check {
  return (list, faults) => {
    if (!Array.isArray(list)) return;
    const keys = list.map((entry) => valueAt(entry, member, key));
    for (const i of secondOccurrences(keys)) faults.push(duplicate(keys[i] ?? null, i, member, key));
  };
}
