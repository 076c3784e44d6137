import type { SchemaNode } from "../../schema/types.js";
import { differences } from "../../values/differences.js";
import { canonicalJson } from "../../values/json.js";
import { shapeOfKey } from "../../values/shape.js";
import { isMap, type Value } from "../../values/value.js";

/** Two items, one of each list, that share values which no other item of either list has. */
export interface Similarity {
  left: number;
  right: number;
  /** The weight of the values that they share, and of those that only the left one has. */
  kept: number;
  lost: number;
}

/** A string that is free to be anything names an item. A number or a member of an enum may be shared by chance. */
export const FREE_TEXT_WEIGHT = 2;
const OTHER_WEIGHT = 1;

/**
 * Every such pair. Of `[{host: a, port: 1}, {host: b, port: 2}]` and `[{host: b, port: 3}]`, it is the two with `host:
 * b`, which keep 2 for that string and lose 1 for the port.
 */
export function similarities(
  left: readonly Value[],
  right: readonly Value[],
  node: SchemaNode | undefined,
): Similarity[] {
  const rightTraits = distinctTraits(right, node);
  const totals = new Map<number, number>();
  const pairs = new Map<string, { left: number; right: number; kept: number }>();
  for (const [trait, { index, weight }] of distinctTraits(left, node)) {
    totals.set(index, weight + (totals.get(index) ?? 0));
    const partner = rightTraits.get(trait)?.index;
    if (partner === undefined) continue;
    const key = `${index} ${partner}`;
    pairs.set(key, { left: index, right: partner, kept: weight + (pairs.get(key)?.kept ?? 0) });
  }
  return [...pairs.values()].map((pair) => ({ ...pair, lost: (totals.get(pair.left) ?? 0) - pair.kept }));
}

/** The strings and numbers, each with its field, that just one item of the list has. */
function distinctTraits(
  list: readonly Value[],
  node: SchemaNode | undefined,
): Map<string, { index: number; weight: number }> {
  const traits = new Map<string, { index: number; weight: number }>();
  const repeated = new Set<string>();
  for (const [index, item] of list.entries()) {
    for (const { trait, value, isEnum } of traitsOf(item, node, "")) {
      if (value === null || typeof value === "boolean") continue;
      if ((traits.get(trait)?.index ?? index) !== index) repeated.add(trait);
      traits.set(trait, { index, weight: typeof value === "string" && !isEnum ? FREE_TEXT_WEIGHT : OTHER_WEIGHT });
    }
  }
  for (const trait of repeated) traits.delete(trait);
  return traits;
}

/** Each scalar in a value. Its trait is its field and its JSON, as in `"hosts"[]="a"`, whatever its index in a list. */
function* traitsOf(
  value: Value,
  node: SchemaNode | undefined,
  field: string,
): Generator<{ trait: string; value: Value; isEnum: boolean }> {
  if (Array.isArray(value)) {
    for (const item of value) yield* traitsOf(item, node?.items, `${field}[]`);
  } else if (isMap(value)) {
    for (const [key, item] of Object.entries(value))
      yield* traitsOf(item, shapeOfKey(node, key), field + JSON.stringify(key));
  } else {
    yield { trait: `${field}=${canonicalJson(value)}`, value, isEnum: node?.source.enum !== undefined };
  }
}

/** Whether an item differs from an old one in a single field, only adds to it, or at least keeps one of its values. */
export function couldBeEditOf(old: Value, item: Value): boolean {
  const traits = new Set([...traitsOf(item, undefined, "")].map(({ trait }) => trait));
  const oldTraits = [...traitsOf(old, undefined, "")];
  return (
    oldTraits.length === 0 || oldTraits.some(({ trait }) => traits.has(trait)) || differences(old, item).length <= 1
  );
}
