import type { SchemaNode } from "../../schema/types.js";
import { canonicalJson } from "../../values/json.js";
import { getOwn, isMap, type Value } from "../../values/value.js";
import { type Matches, pairBalanced, pairByPosition, pairEqual, Pairing, pairInOrder, pairSimilar } from "./pairing.js";
import { survivingContent } from "./surviving-content.js";

/**
 * Each item's key: its `x-kubernetes-list-map-keys`, else its `name`. There are none unless every item has one of its
 * own.
 */
export function itemKeys(list: readonly Value[], node: SchemaNode | undefined): string[] | undefined {
  return uniqueKeys(list, node?.listMapKeys.length ? node.listMapKeys : ["name"]);
}

export function uniqueKeys(list: readonly Value[], fields: readonly string[]): string[] | undefined {
  const keys = new Set<string>();
  for (const item of list) {
    const parts = isMap(item) ? fields.map((field) => getOwn(item, field)) : [];
    if (parts.every((part) => part === undefined)) return undefined;
    keys.add(parts.map((part) => canonicalJson(part ?? null)).join());
  }
  return keys.size === list.length ? [...keys] : undefined;
}

/** Matches items by their keys alone, if both lists have keys. */
export function matchByKey(left: readonly Value[], right: readonly Value[], node?: SchemaNode): Matches | undefined {
  const leftKeys = itemKeys(left, node);
  const rightKeys = leftKeys && itemKeys(right, node);
  return rightKeys && lookUp(leftKeys, rightKeys);
}

function lookUp(wanted: readonly string[], keys: readonly string[]): Matches {
  const indexes = new Map(keys.map((key, index) => [key, index]));
  return wanted.map((key) => indexes.get(key));
}

/** Matches the members of a set, each of which is its own key. */
export function matchMembers(left: readonly Value[], right: readonly Value[]): Matches {
  return lookUp(left.map(canonicalJson), right.map(canonicalJson));
}

/** Matches a list before and after an edit: by key, else by content, else by position. */
export function matchEdited(before: readonly Value[], after: readonly Value[], node?: SchemaNode): Matches {
  const byKey = matchByKey(before, after, node);
  if (byKey) return byKey;
  const pairing = new Pairing(before.length, after.length);
  pairEqual(pairing, before.map(canonicalJson), after.map(canonicalJson));
  pairSimilar(pairing, before, after);
  pairByPosition(pairing);
  return pairing.rightOf;
}

/**
 * Matches a list with what is left of it after a round trip, where any item may have lost fields. Equal content proves
 * little then, as two items may differ only in what was lost, so position counts for more.
 */
export function matchProjected(left: readonly Value[], right: readonly Value[], node?: SchemaNode): Matches {
  if (left.length === 0 || right.length === 0) return left.map(() => undefined);
  const byKey = matchByKey(left, right, node);
  if (byKey) return left.length === right.length ? withRespelledKeys(byKey, left, right) : byKey;
  const first = left[0];
  if (!isMap(first)) return matchEdited(left, right, node);
  if (left.length !== right.length) return matchFiltered(left, right);

  // A list that went through a map comes back sorted, and the field that was the key still tells its items apart.
  const orders = Object.keys(first)
    .sort()
    .flatMap((field) => {
      const leftKeys = uniqueKeys(left, [field]);
      const rightKeys = leftKeys && uniqueKeys(right, [field]);
      const matches = rightKeys && lookUp(leftKeys, rightKeys);
      return matches?.every((index) => index !== undefined)
        ? [{ matches, isText: typeof first[field] === "string" }]
        : [];
    });
  const chosen = orders.find(({ isText }) => isText) ?? orders[0];
  if (chosen) return chosen.matches;
  const exact = new Pairing(left.length, right.length);
  pairEqual(exact, ...survivingContent(left, right));
  return exact.rightOf.includes(undefined) ? left.map((_, index) => index) : exact.rightOf;
}

/** Matches lists without keys, one of which has lost whole items on the round trip. */
function matchFiltered(left: readonly Value[], right: readonly Value[]): Matches {
  const pairing = new Pairing(left.length, right.length);
  const labels = survivingContent(left, right);
  pairBalanced(pairing, ...labels);
  if (pairing.isComplete) return pairing.rightOf;
  pairEqual(pairing, left.map(canonicalJson), right.map(canonicalJson));
  pairSimilar(pairing, left, right);
  pairInOrder(pairing, ...labels);
  pairByPosition(pairing);
  return pairing.rightOf;
}

/** Completes the matches of two lists of one length. A template may have changed a key, as `lower` does. */
function withRespelledKeys(byKey: Matches, left: readonly Value[], right: readonly Value[]): Matches {
  if (!byKey.includes(undefined)) return byKey;
  const pairing = new Pairing(left.length, right.length);
  byKey.forEach((partner, index) => partner !== undefined && pairing.pair(index, partner));
  pairSimilar(pairing, left, right);
  pairByPosition(pairing);
  return pairing.rightOf;
}

/** The same matches, seen from the other list. */
export function invert(matches: Matches, length: number): Matches {
  const inverse: Matches = new Array<undefined>(length).fill(undefined);
  matches.forEach((right, left) => right !== undefined && (inverse[right] = left));
  return inverse;
}

/** Whether the matched items are in the same order in both lists. */
export function isAscending(matches: Matches): boolean {
  const indexes = matches.filter((index) => index !== undefined);
  return indexes.every((index, i) => index > (indexes[i - 1] ?? -1));
}
