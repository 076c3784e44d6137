// Which item of one list is which of another, for the two cases that conversion meets: a list before and after an edit
// (`matchEdited`), and a list and what a round trip through another version leaves of it (`matchProjected`).

import type { SchemaNode } from "../../schema/types.js";
import { groupBy } from "../../host/group-by.js";
import { idsOf } from "../../values/item-ids.js";
import { canonicalJson } from "../../values/json.js";
import { getOwn, isEqual, isMap, type Value } from "../../values/value.js";
import { declaredKeyFields, tellApart } from "../identity/tell-apart.js";
import {
  type Indexes,
  type Matches,
  pairBalanced,
  pairByPosition,
  pairEqual,
  Pairing,
  pairInOrder,
  pairSimilar,
} from "./pairing.js";
import { survivingContent } from "./surviving-content.js";

/**
 * Each item's key: its `x-kubernetes-list-map-keys`, else its `name`. There are none unless every item has one of its
 * own.
 */
export function itemKeys(list: readonly Value[], node: SchemaNode | undefined): string[] | undefined {
  return uniqueKeys(list, declaredKeyFields(node));
}

/**
 * Each item's values of some fields, as one text. There are none if an item lacks them all, or two items share them.
 */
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

/**
 * Matches a list before and after an edit that has been converted. Items go by their ids. Only those whose ids a
 * template has lost are told apart by their content, and `ambiguous` are the old ones for which that fails.
 */
export function matchEdited(
  before: readonly Value[],
  after: readonly Value[],
  node?: SchemaNode,
): { matches: Matches; ambiguous: number[] } {
  const ambiguous: number[] = [];
  const byContent: ItemMatcher = (left, right, indexes) => {
    const { matches, unsure, duplicates } = tellApart(left, right, declaredKeyFields(node), node);
    for (const index of [unsure, ...duplicates].flat()) ambiguous.push(indexes[index] ?? index);
    return matches;
  };
  const pairing = pairByIds(before, after, byContent);

  // Two items with different ids are different items. So one with an id is a candidate only if the other list has
  // an item without.
  const freeLeft = pairing.freeLeft();
  const freeRight = pairing.freeRight();
  const leftWithoutIds = freeLeft.filter((index) => !idsOf(before)?.has(index));
  const rightWithoutIds = freeRight.filter((index) => !idsOf(after)?.has(index));
  const candidates = {
    left: rightWithoutIds.length > 0 ? freeLeft : leftWithoutIds,
    right: leftWithoutIds.length > 0 ? freeRight : rightWithoutIds,
  };
  pairAmong(pairing, [before, after], candidates, byContent);
  return { matches: pairing.rightOf, ambiguous };
}

/** Matches some items of each of two lists. `indexes` are those of the left ones in their list. */
type ItemMatcher = (left: readonly Value[], right: readonly Value[], indexes: readonly number[]) => Matches;

/** A template may make several items of one. They share its id, and `matcher` tells them apart. */
function pairByIds(left: readonly Value[], right: readonly Value[], matcher: ItemMatcher): Pairing {
  const pairing = new Pairing(left.length, right.length);
  const leftIds = idsOf(left);
  const rightIds = idsOf(right);
  if (leftIds === undefined || rightIds === undefined) return pairing;
  const partners = groupBy(right.keys(), (index) => rightIds.get(index));
  for (const [id, indexes] of groupBy(left.keys(), (index) => leftIds.get(index))) {
    const same = (id === undefined ? undefined : partners.get(id)) ?? [];
    if (indexes.length === 1 && same.length === 1) pairing.pair(indexes[0] ?? 0, same[0] ?? 0);
    else pairAmong(pairing, [left, right], { left: indexes, right: same }, matcher);
  }
  return pairing;
}

/** Pairs some items of each list, as `matcher` matches them when it sees only those. */
function pairAmong(
  pairing: Pairing,
  [left, right]: readonly (readonly Value[])[],
  among: Indexes,
  matcher: ItemMatcher,
): void {
  if (among.left.length === 0 || among.right.length === 0) return;
  const itemsOf = (list: readonly Value[] | undefined, indexes: number[]): Value[] =>
    indexes.map((index) => list?.[index] ?? null);
  const matches = matcher(itemsOf(left, among.left), itemsOf(right, among.right), among.left);
  for (const [offset, match] of matches.entries()) {
    if (match !== undefined) pairing.pair(among.left[offset] ?? 0, among.right[match] ?? 0);
  }
}

/** Matches a list with what is left of it after a round trip: by their ids, and the rest by their content. */
export function matchProjected(left: readonly Value[], right: readonly Value[], node?: SchemaNode): Matches {
  if (left.length === 0 || right.length === 0) return left.map(() => undefined);
  const byContent: ItemMatcher = (some, others) => matchByContent(some, others, node);
  const pairing = pairByIds(left, right, byContent);
  pairAmong(pairing, [left, right], { left: pairing.freeLeft(), right: pairing.freeRight() }, byContent);
  return pairing.rightOf;
}

/**
 * After a round trip any item may have lost fields. Equal content proves little then, as two items may differ only in
 * what was lost, so position counts for more: `[{host: a}, {host: a}]` is `[{host: a, tls: x}, {host: a}]`, in order.
 */
function matchByContent(left: readonly Value[], right: readonly Value[], node?: SchemaNode): Matches {
  const byKey = matchByKey(left, right, node);
  if (byKey) return left.length === right.length ? withRespelledKeys(byKey, left, right) : byKey;
  const first = left[0];
  if (!isMap(first)) return matchScalars(left, right);
  if (left.length !== right.length) return matchFiltered(left, right);

  // A list that went through a map comes back sorted, as `amy zed` for `zed amy`. The field that was the key still
  // tells its items apart.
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

  // No field tells them apart. They go by what came through the round trip if that matches them all, else by index.
  const exact = new Pairing(left.length, right.length);
  pairEqual(exact, ...survivingContent(left, right));
  return exact.rightOf.includes(undefined) ? left.map((_, index) => index) : exact.rightOf;
}

/** A scalar that does not come back equal has been respelled in its place: `[A, b]` is `[a, b]`. */
function matchScalars(left: readonly Value[], right: readonly Value[]): Matches {
  const pairing = new Pairing(left.length, right.length);
  pairEqual(pairing, left.map(canonicalJson), right.map(canonicalJson));
  pairByPosition(pairing);
  return pairing.rightOf;
}

/**
 * Matches lists without keys, one of which has lost whole items on the round trip. The fields that came through say
 * which: `[{host: b}]` is the second item of `[{host: a, tls: x}, {host: b, tls: y}]`.
 */
function matchFiltered(left: readonly Value[], right: readonly Value[]): Matches {
  // Often a conversion only adds items at the end. The steps below would come to the same, at far more cost.
  const startAlike = left.every((item, index) => index >= right.length || isEqual(item, right[index]));
  if (startAlike) return left.map((_, index) => (index < right.length ? index : undefined));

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

/** Completes the matches of two lists of one length. A template may have changed a key: `Amy` comes back as `amy`. */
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
