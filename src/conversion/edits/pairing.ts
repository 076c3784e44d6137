// The steps from which the matching of two lists is put together. Each pairs only items that are still free, so a
// caller runs the surest step first. A label is what a step compares of an item, such as its JSON.

import { groupBy } from "../../host/group-by.js";
import type { Value } from "../../values/value.js";
import { FREE_TEXT_WEIGHT, similarities } from "../identity/similarity.js";

/** For each item of one list, the index of the same item in another, or nothing. */
export type Matches = (number | undefined)[];

/** Some items of each of two lists. */
export interface Indexes {
  left: number[];
  right: number[];
}

/** The matches between two lists while they are being worked out. A pair, once made, stays. */
export class Pairing {
  readonly rightOf: Matches;
  readonly leftOf: Matches;

  constructor(leftLength: number, rightLength: number) {
    this.rightOf = new Array<undefined>(leftLength).fill(undefined);
    this.leftOf = new Array<undefined>(rightLength).fill(undefined);
  }

  /** Pairs two items, unless one of them is taken. */
  pair(left: number, right: number): void {
    if (!this.areFree(left, right)) return;
    this.rightOf[left] = right;
    this.leftOf[right] = left;
  }

  areFree(left: number, right: number): boolean {
    return this.rightOf[left] === undefined && this.leftOf[right] === undefined;
  }

  freeLeft(): number[] {
    return unmatchedIn(this.rightOf);
  }

  freeRight(): number[] {
    return unmatchedIn(this.leftOf);
  }

  /** Groups some free items by their gaps, and gives the gaps in which both lists have any. */
  runs(free: Indexes): Indexes[] {
    const gaps = this.gaps();
    const rights = groupBy(free.right, (index) => gaps.right[index]);
    const lefts = [...groupBy(free.left, (index) => gaps.left[index])];
    return lefts.map(([gap, left]) => ({ left, right: rights.get(gap) ?? [] })).filter(({ right }) => right.length > 0);
  }

  /** Whether one of the lists has no free item left. */
  get isComplete(): boolean {
    return !this.rightOf.includes(undefined) || !this.leftOf.includes(undefined);
  }

  /**
   * A gap is the stretch behind a pair, and has that pair's left index as its number. This gives each item's gap. With
   * `a` and `b` paired in `x a y b` and `a z b`, the left gaps are -1 1 1 3 and the right ones 1 1 3. So `y` and `z`
   * stand in the same place.
   */
  gaps(): { left: number[]; right: number[] } {
    let gap = -1;
    const left = this.rightOf.map((partner, index) => {
      if (partner !== undefined) gap = index;
      return gap;
    });
    gap = -1;
    const right = this.leftOf.map((partner) => {
      if (partner !== undefined) gap = partner;
      return gap;
    });
    return { left, right };
  }
}

function unmatchedIn(matches: Matches): number[] {
  const indexes: number[] = [];
  for (let index = 0; index < matches.length; index++) if (matches[index] === undefined) indexes.push(index);
  return indexes;
}

/**
 * Pairs the items whose label both lists have equally often, first with first. In `a a b` and `b a`, that is only `b`.
 */
export function pairBalanced(pairing: Pairing, left: readonly string[], right: readonly string[]): void {
  const surplus = new Map<string, number>();
  for (const label of left) surplus.set(label, (surplus.get(label) ?? 0) + 1);
  for (const label of right) surplus.set(label, (surplus.get(label) ?? 0) - 1);
  const balanced = left.map((label) => (surplus.get(label) === 0 ? label : undefined));
  pairInOrder(pairing, balanced, right);
}

/**
 * Pairs items with equal labels. Where one list has more of a label, those that kept their place go first: in the
 * lists' common start, in their common end, then at the same index. So the `a` of `b a` is the last item of `a b a`.
 */
export function pairEqual(pairing: Pairing, left: readonly string[], right: readonly string[]): void {
  pairBalanced(pairing, left, right);
  const shared = Math.min(left.length, right.length);
  for (let i = 0; i < shared && left[i] === right[i]; i++) pairing.pair(i, i);
  for (let i = 1; i <= shared && left.at(-i) === right.at(-i); i++) pairing.pair(left.length - i, right.length - i);
  if (left.length === right.length) left.forEach((text, i) => text === right[i] && pairing.pair(i, i));
  pairInOrder(pairing, left, right);
}

/** Pairs the free items that stand in the same gap, first with first. */
export function pairByPosition(pairing: Pairing): void {
  const { left, right } = pairing.gaps();
  pairInOrder(pairing, left, right);
}

/** Pairs the free items that have the same label, first with first. */
export function pairInOrder<Label>(pairing: Pairing, left: readonly Label[], right: readonly Label[]): void {
  // The free items on the right by their label, last first, so that `pop` gives the earliest.
  const waiting = new Map<Label, number[]>();
  for (const [index, label] of [...right.entries()].reverse()) {
    if (pairing.leftOf[index] !== undefined) continue;
    const indexes = waiting.get(label);
    if (indexes) indexes.push(index);
    else waiting.set(label, [index]);
  }
  left.forEach((label, index) => {
    const partner = pairing.rightOf[index] === undefined ? waiting.get(label)?.pop() : undefined;
    if (partner !== undefined) pairing.pair(index, partner);
  });
}

/**
 * Pairs items that share values which no other item of either list has. A shared string identifies an item wherever it
 * moved. A shared number may be chance, so it counts only for items that stand in the same place.
 */
export function pairSimilar(pairing: Pairing, left: readonly Value[], right: readonly Value[]): void {
  if (pairing.isComplete) return;
  const gaps = pairing.gaps();
  const mostSimilarFirst = similarities(left, right, undefined).sort((a, b) => b.kept - a.kept);
  for (const { left: index, right: partner, kept } of mostSimilarFirst) {
    if (kept >= FREE_TEXT_WEIGHT || gaps.left[index] === gaps.right[partner]) pairing.pair(index, partner);
  }
}
