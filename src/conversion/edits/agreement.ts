import type { SchemaNode } from "../../schema/types.js";
import { shapeOfKey } from "../../values/shape.js";
import { getOwn, isEqual, isMap, type Value } from "../../values/value.js";
import { matchProjected } from "./match-items.js";
import type { Matches } from "./pairing.js";

/**
 * The places at which a value agrees with none of the references. Each part may follow a reference of its own, so `{a:
 * 1, b: 2}` agrees with the two references `{a: 1, b: 0}` and `{a: 0, b: 2}`, and `{a: 1, b: 3}` disagrees at `"b"`.
 */
export function disagreements(
  value: Value | undefined,
  references: (Value | undefined)[],
  node: SchemaNode | undefined,
  place = "",
): string[] {
  if (references.some((reference) => isEqual(value, reference))) return [];
  if (references.includes(undefined) && isEmptyCollection(value, node)) return [];
  const maps = references.filter(isMap);
  if (isMap(value) && maps.length > 0) {
    const found: string[] = [];
    const visit = (key: string): void => {
      const counterparts = maps.map((map) => getOwn(map, key));
      const inner = disagreements(getOwn(value, key), counterparts, shapeOfKey(node, key));
      for (const rest of inner) found.push(place + JSON.stringify(key) + rest);
    };
    const missingKeys = maps.flatMap((map) => Object.keys(map).filter((key) => !Object.hasOwn(value, key)));
    Object.keys(value).forEach(visit);
    new Set(missingKeys).forEach(visit);
    return found;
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

/**
 * An empty list or map says what an absent one does, and Go clients leave it out. So when all that is left in `env` is
 * an entry that a version cannot show, its `env: {}` is no reason to give that entry up for a write without `env`.
 * The same holds for an object that has nothing but such fields, as `pod: {env: {}}`.
 */
function isEmptyCollection(value: Value | undefined, node: SchemaNode | undefined): boolean {
  if (Array.isArray(value)) return value.length === 0;
  if (!isMap(value)) return false;
  const fields = Object.entries(value);
  if (fields.length === 0) return node?.additional !== undefined;
  return fields.every(
    ([key, field]) => node?.properties.has(key) && isEmptyCollection(field, node.properties.get(key)),
  );
}

function isInOrder(matches: Matches): boolean {
  return matches.every((match, index) => match === index);
}
