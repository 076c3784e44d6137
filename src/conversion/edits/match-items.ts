import type { SchemaNode } from "../../schema/types.js";
import { canonicalJson } from "../../values/json.js";
import { getOwn, isMap, type Value } from "../../values/value.js";

/** For each item of one list, the index of the same item in another, or nothing. */
export type Matches = (number | undefined)[];

/**
 * Each item's key: its `x-kubernetes-list-map-keys`, else its `name`. There are none unless every item has one of its
 * own.
 */
export function itemKeys(list: readonly Value[], node: SchemaNode | undefined): string[] | undefined {
  return uniqueKeys(list, node?.listMapKeys.length ? node.listMapKeys : ["name"]);
}

function uniqueKeys(list: readonly Value[], fields: readonly string[]): string[] | undefined {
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
  const byKey = matchByKey(left, right, node);
  if (byKey) return left.length === right.length ? withRespelledKeys(byKey, left, right) : byKey;
  const first = left[0];
  if (left.length !== right.length || !isMap(first)) return matchEdited(left, right, node);

  // A list that went through a map comes back sorted, and the field that was the key still tells its items apart.
  const orders = Object.keys(first).flatMap((field) => {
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
  pairEqual(exact, left.map(canonicalJson), right.map(canonicalJson));
  return exact.rightOf.includes(undefined) ? left.map((_, index) => index) : exact.rightOf;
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

class Pairing {
  readonly rightOf: Matches;
  readonly leftOf: Matches;

  constructor(leftLength: number, rightLength: number) {
    this.rightOf = invert([], leftLength);
    this.leftOf = invert([], rightLength);
  }

  /** Pairs two items, unless one of them is taken. */
  pair(left: number, right: number): void {
    if (this.rightOf[left] !== undefined || this.leftOf[right] !== undefined) return;
    this.rightOf[left] = right;
    this.leftOf[right] = left;
  }

  /** For each item, the paired item before it, by its left index. Items in one gap stand in the same place. */
  gaps(): { left: number[]; right: number[] } {
    let gap = -1;
    const left = this.rightOf.map((partner, index) => (gap = partner === undefined ? gap : index));
    gap = -1;
    return { left, right: this.leftOf.map((partner) => (gap = partner ?? gap)) };
  }
}

/** Of several equal items, those that kept their place are paired first. */
function pairEqual(pairing: Pairing, left: readonly string[], right: readonly string[]): void {
  const shared = Math.min(left.length, right.length);
  for (let i = 0; i < shared && left[i] === right[i]; i++) pairing.pair(i, i);
  for (let i = 1; i <= shared && left.at(-i) === right.at(-i); i++) pairing.pair(left.length - i, right.length - i);
  if (left.length === right.length) left.forEach((text, i) => text === right[i] && pairing.pair(i, i));
  pairInOrder(pairing, left, right);
}

function pairByPosition(pairing: Pairing): void {
  const { left, right } = pairing.gaps();
  pairInOrder(pairing, left, right);
}

/** Pairs the free items that have the same label, first with first. */
function pairInOrder<Label>(pairing: Pairing, left: readonly Label[], right: readonly Label[]): void {
  const waiting = new Map<Label, number[]>();
  for (const [index, label] of [...right.entries()].reverse()) {
    if (pairing.leftOf[index] !== undefined) continue;
    if (waiting.get(label)?.push(index) === undefined) waiting.set(label, [index]);
  }
  left.forEach((label, index) => {
    const partner = pairing.rightOf[index] === undefined ? waiting.get(label)?.pop() : undefined;
    if (partner !== undefined) pairing.pair(index, partner);
  });
}

/** A shared string identifies an item wherever it moved. A shared number may be chance, so it needs support. */
const STRING_WEIGHT = 2;
const NUMBER_WEIGHT = 1;

/** Pairs items that share values which no other item of either list has. */
function pairSimilar(pairing: Pairing, left: readonly Value[], right: readonly Value[]): void {
  if (!pairing.rightOf.includes(undefined) || !pairing.leftOf.includes(undefined)) return;
  const rightTraits = distinctTraits(right);
  const candidates = new Map<string, { left: number; right: number; weight: number }>();
  for (const [trait, { index, weight }] of distinctTraits(left)) {
    const partner = rightTraits.get(trait)?.index;
    if (partner === undefined) continue;
    const key = `${index} ${partner}`;
    candidates.set(key, { left: index, right: partner, weight: weight + (candidates.get(key)?.weight ?? 0) });
  }
  const gaps = pairing.gaps();
  for (const { left: index, right: partner, weight } of [...candidates.values()].sort((a, b) => b.weight - a.weight)) {
    if (weight >= STRING_WEIGHT || gaps.left[index] === gaps.right[partner]) pairing.pair(index, partner);
  }
}

/** The strings and numbers, each with its path, that just one item of the list has. */
function distinctTraits(list: readonly Value[]): Map<string, { index: number; weight: number }> {
  const traits = new Map<string, { index: number; weight: number }>();
  const repeated = new Set<string>();
  const collect = (value: Value, path: string, index: number): void => {
    if (isMap(value)) {
      for (const [key, item] of Object.entries(value)) collect(item, path + JSON.stringify(key), index);
    } else if (value !== null && typeof value !== "boolean") {
      const trait = `${path}=${canonicalJson(value)}`;
      if (traits.has(trait)) repeated.add(trait);
      traits.set(trait, { index, weight: typeof value === "string" ? STRING_WEIGHT : NUMBER_WEIGHT });
    }
  };
  list.forEach((item, index) => collect(item, "", index));
  for (const trait of repeated) traits.delete(trait);
  return traits;
}
