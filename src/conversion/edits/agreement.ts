import type { SchemaNode } from "../../schema/types.js";
import { shapeOfKey } from "../../values/shape.js";
import { getOwn, isEqual, isMap, type Value } from "../../values/value.js";
import { matchProjected } from "./match-items.js";
import type { Matches } from "./pairing.js";

type Maybe = Value | undefined;

/** The places at which a value is as in none of the references. Each part may follow a reference of its own. */
export function disagreements(value: Maybe, references: Maybe[], node: SchemaNode | undefined, place = ""): string[] {
  if (references.some((reference) => isEqual(value, reference))) return [];
  const maps = references.filter(isMap);
  if (isMap(value) && maps.length > 0) {
    const keys = new Set([value, ...maps].flatMap((map) => Object.keys(map)));
    return [...keys].flatMap((key) => {
      const counterparts = maps.map((map) => getOwn(map, key));
      return disagreements(getOwn(value, key), counterparts, shapeOfKey(node, key), place + JSON.stringify(key));
    });
  }
  if (!Array.isArray(value)) return [place];

  const lists = references.filter((reference) => Array.isArray(reference));
  const matched = lists.map((list) => ({ list, matches: matchProjected(value, list, node) }));
  if (!matched.some(({ list, matches }) => list.length === value.length && isInOrder(matches))) return [place];
  return value.flatMap((item, index) => {
    const counterparts = matched.map(({ list, matches }) => list[matches[index] ?? -1]);
    return disagreements(item, counterparts, node?.items, `${place}[${index}]`);
  });
}

function isInOrder(matches: Matches): boolean {
  return matches.every((match, index) => match === index);
}
