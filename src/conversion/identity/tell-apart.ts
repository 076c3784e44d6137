// An edit arrives as a whole new list. This says which of its items is which of the old ones, and where that is a
// guess. "Which list item is which" in docs/conversions.md has the rules, with examples. Left is before the edit, right
// after it.

import type { SchemaNode } from "../../schema/types.js";
import { groupBy } from "../../host/group-by.js";
import { canonicalJson } from "../../values/json.js";
import { getOwn, isMap, type Value } from "../../values/value.js";
import type { Edit } from "../edits/edit.js";
import { type Indexes, type Matches, pairBalanced, Pairing, pairInOrder } from "../edits/pairing.js";
import { survivingContent } from "../edits/surviving-content.js";
import { type Similarity, similarities, couldBeEditOf } from "./similarity.js";

export interface ItemMatches {
  /** For each old item, the index of the same one after the edit. Where that is a guess, it goes by position. */
  matches: Matches;
  /** The old items that may have been changed or removed: both of `[{port: 1}, {port: 2}]`, edited to `[{port: 3}]`. */
  unsure: number[];
  /** Groups of equal old items, of which it is not known which ones remain: both of `a a`, edited to `a`. */
  duplicates: number[][];
}

/** The fields that a list's schema gives its items as their key. By convention, that is `name` if it gives none. */
export function declaredKeyFields(list: SchemaNode | undefined): readonly string[] {
  return list?.listMapKeys.length ? list.listMapKeys : ["name"];
}

/**
 * Tells items apart by their keys, then by equal content, then by values that no other item has, and last by their
 * place. `keyFields` are the fields that make an item's key, of which it need not have any.
 */
export function tellApart(
  before: readonly Value[],
  after: readonly Value[],
  keyFields: readonly string[],
  node?: SchemaNode,
): ItemMatches {
  const pairing = new Pairing(before.length, after.length);
  const oldKeys = itemKeys(before, keyFields);
  const newKeys = itemKeys(after, keyFields);
  pairUnique(pairing, oldKeys, newKeys);

  // `{name: amy}` edited to `{name: bob}` is a new item. One that only gains or loses its `name` may be the same.
  const canPair = (left: number, right: number): boolean =>
    oldKeys[left] === undefined || newKeys[right] === undefined || oldKeys[left] === newKeys[right];
  const oldKeySet = new Set(oldKeys);
  const newKeySet = new Set(newKeys);
  const candidates = (): Indexes => ({
    left: pairing.freeLeft().filter((index) => mayBeAmong(oldKeys[index], newKeySet)),
    right: pairing.freeRight().filter((index) => mayBeAmong(newKeys[index], oldKeySet)),
  });
  const isSettled = (): boolean => {
    const { left, right } = candidates();
    return left.length === 0 || right.length === 0;
  };
  if (isSettled()) return { matches: pairing.rightOf, unsure: [], duplicates: [] };

  const duplicates = pairEqualItems(pairing, before.map(canonicalJson), after.map(canonicalJson));
  if (isSettled()) return { matches: pairing.rightOf, unsure: [], duplicates: duplicates };

  const isFree = ({ left, right }: Similarity): boolean => pairing.areFree(left, right);
  const similar = similarities(before, after, node?.items).filter(
    (each) => isFree(each) && canPair(each.left, each.right),
  );
  pairMostSimilar(pairing, similar);

  const unsure = pairByPlace(pairing, {
    before,
    after,
    candidates: candidates(),
    canPair,
    hints: similar.filter(isFree),
  });
  return { matches: pairing.rightOf, unsure, duplicates: duplicates };
}

/** Whether an item with some key, or none, can be one of the items that have these keys. */
function mayBeAmong(key: string | undefined, keys: ReadonlySet<string | undefined>): boolean {
  return key === undefined || keys.has(undefined) || keys.has(key);
}

interface Unpaired extends Edit<readonly Value[]> {
  candidates: Indexes;
  canPair: (left: number, right: number) => boolean;
  /** Free items that share a value, though not enough to be paired for it. */
  hints: readonly Similarity[];
}

/**
 * Pairs the items that stand in the same place, and returns the old ones for which that is only a guess. It is no guess
 * if as many items stand there as stood, they look edited in place, and none shares a value with an item elsewhere.
 * Of `[{port: 1}, {port: 2}]`, edited to `[{port: 3}]`, the first is paired, and both are returned.
 */
function pairByPlace(pairing: Pairing, { before, after, candidates, canPair, hints }: Unpaired): number[] {
  const hintsOfLeft = groupBy(hints, ({ left }) => left);
  const hintsOfRight = groupBy(hints, ({ right }) => right);
  const agreesWithHints = (left: number, right: number): boolean =>
    (hintsOfLeft.get(left) ?? []).every((hint) => hint.right === right) &&
    (hintsOfRight.get(right) ?? []).every((hint) => hint.left === left);

  const unsure = new Set<number>();
  for (const { left, right } of pairing.runs(candidates)) {
    const pairs = left
      .map((index, offset) => [index, right[offset] ?? -1] as const)
      .filter(([, partner]) => partner >= 0);
    const possible = pairs.filter(([index, partner]) => canPair(index, partner));
    const isOneKeyForAnother = possible.length === 0 && left.length === 1 && right.length === 1;
    if (isOneKeyForAnother) continue;
    const isInPlace =
      left.length === right.length &&
      possible.length === pairs.length &&
      pairs.every(([index, partner]) => agreesWithHints(index, partner)) &&
      wereEditedInPlace(
        left.map((index) => before[index] ?? null),
        right.map((index) => after[index] ?? null),
      );
    if (!isInPlace) for (const index of left) unsure.add(index);
    for (const [index, partner] of possible) pairing.pair(index, partner);
  }
  for (const { left, right } of hints) if (pairing.rightOf[left] !== right) unsure.add(left);
  return [...unsure];
}

/** Each item's key, if it has one. A scalar is its own key. */
function itemKeys(list: readonly Value[], fields: readonly string[]): (string | undefined)[] {
  return list.map((item) => {
    if (typeof item !== "object") return canonicalJson(item);
    const parts = isMap(item) ? fields.map((field) => getOwn(item, field)) : [];
    return parts.every((part) => part === undefined)
      ? undefined
      : parts.map((part) => canonicalJson(part ?? null)).join();
  });
}

/** Pairs the items whose key each list has exactly once. */
function pairUnique(
  pairing: Pairing,
  left: readonly (string | undefined)[],
  right: readonly (string | undefined)[],
): void {
  const places = groupBy([...right.keys()], (index) => right[index]);
  for (const [key, [index, ...repeats]] of groupBy([...left.keys()], (each) => left[each])) {
    const [partner, ...rivals] = (key === undefined ? undefined : places.get(key)) ?? [];
    if (index !== undefined && partner !== undefined && repeats.length + rivals.length === 0)
      pairing.pair(index, partner);
  }
}

/**
 * Pairs items that have not changed. Equal ones keep their order. If some of them are gone, their neighbours may still
 * say which: of `a b a`, the edit `a b` keeps the first. Of `a a`, the edit `a` does not, and such groups are returned.
 */
function pairEqualItems(pairing: Pairing, left: readonly string[], right: readonly string[]): number[][] {
  pairBalanced(pairing, left, right);

  // Where as many items stand between two pairs as stood there, an item that is equal at its offset is the same.
  const runs = pairing.runs({ left: pairing.freeLeft(), right: pairing.freeRight() });
  for (const run of runs.filter((each) => each.left.length === each.right.length)) {
    for (const [offset, index] of run.left.entries()) {
      const partner = run.right[offset] ?? -1;
      if (left[index] === right[partner]) pairing.pair(index, partner);
    }
  }

  // Then the same count as at first, but within each gap.
  const gaps = pairing.gaps();
  const inGap = (labels: readonly string[], gapOf: number[], partners: Matches): string[] =>
    labels.map((label, index) => (partners[index] === undefined ? `${gapOf[index]} ${label}` : ""));
  pairBalanced(pairing, inGap(left, gaps.left, pairing.rightOf), inGap(right, gaps.right, pairing.leftOf));

  const remaining = groupBy(pairing.freeRight(), (index) => right[index]);
  const duplicates = [...groupBy(pairing.freeLeft(), (index) => left[index])].filter(
    ([label, indexes]) => indexes.length > (remaining.get(label)?.length ?? Infinity),
  );
  pairInOrder(pairing, left, right);
  return duplicates.map(([, indexes]) => indexes);
}

/**
 * Pairs two items if each is more like the other than like any third, and more of the old one is kept than lost. So
 * `{host: b, port: 2}` is the old `{host: b, port: 1}` wherever it stands, but `{host: c, port: 1}` need not be.
 */
function pairMostSimilar(pairing: Pairing, similar: readonly Similarity[]): void {
  const isBestOf = (side: "left" | "right"): ((similarity: Similarity) => boolean) => {
    const ranked = new Map(
      [...groupBy(similar, (each) => each[side])].map(([index, all]) => [
        index,
        all.toSorted((a, b) => b.kept - a.kept),
      ]),
    );
    return (similarity) => {
      const [best, second] = ranked.get(similarity[side]) ?? [];
      return best === similarity && similarity.kept > (second?.kept ?? 0);
    };
  };
  const isBestOfLeft = isBestOf("left");
  const isBestOfRight = isBestOf("right");
  for (const similarity of similar) {
    if (similarity.kept > similarity.lost && isBestOfLeft(similarity) && isBestOfRight(similarity))
      pairing.pair(similarity.left, similarity.right);
  }
}

/**
 * Whether items that stand where as many others stood are those, changed. One item is, unless it has nothing left of
 * the old one. Several are, if what did not change tells each from the others, as when all of them get `tls: true`.
 */
function wereEditedInPlace(before: readonly Value[], after: readonly Value[]): boolean {
  const isOneOfAKind = new Set(before.map(canonicalJson)).size === 1;
  if (isOneOfAKind) return before.every((item, index) => couldBeEditOf(item, after[index] ?? null));
  const [oldLabels, newLabels] = survivingContent(before, after);
  return new Set(oldLabels).size === before.length && oldLabels.every((label, index) => label === newLabels[index]);
}
