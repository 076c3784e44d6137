import type { SchemaNode } from "../../schema/types.js";
import { shapeOfKey } from "../../values/shape.js";
import { getOwn, isEqual, isMap, setOwn, type Value, type Values } from "../../values/value.js";
import type { Edit } from "./apply-edit.js";
import { invert, matchByKey, matchEdited, matchMembers } from "./match-items.js";

/**
 * Where an edit both adds and removes items of one map, set or keyed list: its result, with the removed ones still there.
 * Nothing, if it does that nowhere.
 */
export function withReplacedItems({ before, after }: Edit<Values>, node: SchemaNode | undefined): Values | undefined {
  let result: Values | undefined;
  const isMapOfItems = node?.additional !== undefined;
  const adds = isMapOfItems && Object.keys(after).some((key) => !Object.hasOwn(before, key));
  for (const [key, old] of Object.entries(before)) {
    const item = getOwn(after, key);
    const kept = item !== undefined ? inValue(old, item, shapeOfKey(node, key)) : adds ? old : undefined;
    if (kept !== undefined) setOwn((result ??= { ...after }), key, kept);
  }
  return result;
}

function inValue(before: Value, after: Value, node: SchemaNode | undefined): Value | undefined {
  if (isMap(before) && isMap(after)) return withReplacedItems({ before, after }, node);
  return Array.isArray(before) && Array.isArray(after) && !isEqual(before, after)
    ? inList(before, after, node)
    : undefined;
}

function inList(before: Value[], after: Value[], node: SchemaNode | undefined): Value[] | undefined {
  const byKey = node?.listType === "set" ? matchMembers(before, after) : matchByKey(before, after, node);
  const matches = byKey ?? matchEdited(before, after, node);
  const origins = invert(matches, after.length);
  const replaces = byKey !== undefined && origins.includes(undefined);

  // Each slot holds an item of `after`, then the removed ones that followed it. The first is for those at the start.
  const slots = [[], ...after.map((item) => [item])];
  let slot = 0;
  let differs = false;
  for (const [index, old] of before.entries()) {
    const match = matches[index];
    if (match !== undefined) slot = match + 1;
    const kept = match !== undefined ? inValue(old, after[match] ?? null, node?.items) : replaces ? old : undefined;
    if (kept === undefined) continue;
    differs = true;
    if (match === undefined) slots[slot]?.push(kept);
    else slots[slot] = [kept];
  }
  return differs ? slots.flat() : undefined;
}
