import type { SchemaNode } from "../../schema/types.js";
import { getOwn, isEqual, isMap, type Value } from "../../values/value.js";
import { childNode } from "../fields.js";
import { type Matches, matchProjected } from "./match-items.js";

/** Whether every part of a value is as in one of the references, though not every part as in the same one. */
export function agreesWithAny(value: Value | undefined, references: (Value | undefined)[], node?: SchemaNode): boolean {
  if (references.some((reference) => isEqual(value, reference))) return true;
  if (isMap(value)) {
    const maps = references.filter(isMap);
    const keys = new Set([value, ...maps].flatMap((map) => Object.keys(map)));
    const agrees = (key: string): boolean =>
      agreesWithAny(
        getOwn(value, key),
        maps.map((map) => getOwn(map, key)),
        childNode(node, key),
      );
    return maps.length > 0 && [...keys].every(agrees);
  }
  if (!Array.isArray(value)) return false;

  const lists = references.filter((reference) => Array.isArray(reference));
  const matched = lists.map((list) => ({ list, matches: matchProjected(value, list, node) }));
  const counterparts = (index: number): (Value | undefined)[] =>
    matched.map(({ list, matches }) => list[matches[index] ?? -1]);
  return (
    matched.some(({ list, matches }) => list.length === value.length && isInOrder(matches)) &&
    value.every((item, index) => agreesWithAny(item, counterparts(index), node?.items))
  );
}

function isInOrder(matches: Matches): boolean {
  return matches.every((match, index) => match === index);
}
