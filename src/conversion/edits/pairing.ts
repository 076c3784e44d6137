import { canonicalJson } from "../../values/json.js";
import { isMap, type Value } from "../../values/value.js";

/** For each item of one list, the index of the same item in another, or nothing. */
export type Matches = (number | undefined)[];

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
    if (this.rightOf[left] !== undefined || this.leftOf[right] !== undefined) return;
    this.rightOf[left] = right;
    this.leftOf[right] = left;
  }

  /** Whether one of the lists has no free item left. */
  get isComplete(): boolean {
    return !this.rightOf.includes(undefined) || !this.leftOf.includes(undefined);
  }

  /** For each item, the paired item before it, by its left index. Items in one gap stand in the same place. */
  gaps(): { left: number[]; right: number[] } {
    let gap = -1;
    const left = this.rightOf.map((partner, index) => (gap = partner === undefined ? gap : index));
    gap = -1;
    return { left, right: this.leftOf.map((partner) => (gap = partner ?? gap)) };
  }
}

/** Pairs the items whose label both lists have equally often, first with first. */
export function pairBalanced(pairing: Pairing, left: readonly string[], right: readonly string[]): void {
  const surplus = new Map<string, number>();
  for (const label of left) surplus.set(label, (surplus.get(label) ?? 0) + 1);
  for (const label of right) surplus.set(label, (surplus.get(label) ?? 0) - 1);
  const balanced = left.map((label) => (surplus.get(label) === 0 ? label : undefined));
  pairInOrder(pairing, balanced, right);
}

/** Where one list has more of some equal items, those that kept their place are paired first. */
export function pairEqual(pairing: Pairing, left: readonly string[], right: readonly string[]): void {
  pairBalanced(pairing, left, right);
  const shared = Math.min(left.length, right.length);
  for (let i = 0; i < shared && left[i] === right[i]; i++) pairing.pair(i, i);
  for (let i = 1; i <= shared && left.at(-i) === right.at(-i); i++) pairing.pair(left.length - i, right.length - i);
  if (left.length === right.length) left.forEach((text, i) => text === right[i] && pairing.pair(i, i));
  pairInOrder(pairing, left, right);
}

export function pairByPosition(pairing: Pairing): void {
  const { left, right } = pairing.gaps();
  pairInOrder(pairing, left, right);
}

/** Pairs the free items that have the same label, first with first. */
export function pairInOrder<Label>(pairing: Pairing, left: readonly Label[], right: readonly Label[]): void {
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
export function pairSimilar(pairing: Pairing, left: readonly Value[], right: readonly Value[]): void {
  if (pairing.isComplete) return;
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
