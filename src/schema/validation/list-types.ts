import { canonicalJson } from "../../values/json.js";
import { getOwn, isMap, setOwn, type Value, type Values } from "../../values/value.js";
import type { SchemaNode } from "../types.js";
import { type Check, duplicate, invalidField } from "./fault.js";

/** Refuses duplicates in a list of the type `set` or `map`. */
export function compileListType(node: SchemaNode): Check | undefined {
  if (node.listType === "atomic") return undefined;
  return (list, faults) => {
    if (!Array.isArray(list)) return;
    const stray = node.listType === "map" ? list.findIndex((item) => item !== null && !isMap(item)) : -1;
    if (stray >= 0) {
      faults.push(invalidField(list[stray] ?? null, "must be an object for an array of list-type map", stray));
    } else if (list.length > 1) {
      const identities = node.listType === "map" ? list.map((item) => keysOf(node, item)) : list;
      for (const i of secondOccurrences(identities)) faults.push(duplicate(identities[i] ?? null, i));
    }
  };
}

function keysOf(list: SchemaNode, item: Value): Values {
  const keys: Values = {};
  for (const name of list.listMapKeys) {
    const value = isMap(item) ? getOwn(item, name) : undefined;
    if (value !== undefined) setOwn(keys, name, value);
  }
  return keys;
}

/** Where each value is repeated for the first time. A gap, which is `undefined`, repeats nothing. */
export function secondOccurrences(values: readonly (Value | undefined)[]): number[] {
  const counts = new Map<string, number>();
  const found: number[] = [];
  values.forEach((value, i) => {
    if (value === undefined) return;
    const text = canonicalJson(value);
    const count = (counts.get(text) ?? 0) + 1;
    counts.set(text, count);
    if (count === 2) found.push(i);
  });
  return found;
}
