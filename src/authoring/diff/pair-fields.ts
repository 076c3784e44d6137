import { distance } from "fastest-levenshtein";
import { isEqual } from "../../values/value.js";
import { haveSameShape, isStructure, isWithin, type Field } from "./mapping.js";

export interface Pair {
  from: Field;
  to: Field;
  /** Nothing but their types suggests that the two belong together. */
  isGuess: boolean;
}

/** The least evidence for a pair that is not a guess: similar names, or one description. */
const CONVINCING = 4;

/**
 * Pairs fields that went with fields that came, the most convincing first. A field with two equally good partners stays
 * unpaired, unless its siblings show the way by all moving to one place.
 */
export function pairFields(gone: readonly Field[], come: readonly Field[]): Pair[] {
  let candidates = gone.flatMap((from) =>
    come.filter((to) => couldBe(from, to)).map((to) => ({ from, to, evidence: evidenceFor(from, to) })),
  );
  const pairs: Pair[] = [];
  for (;;) {
    const moves = new Set(pairs.map(moveOf));
    const scored = candidates.map((pair) => ({ ...pair, score: pair.evidence + (moves.has(moveOf(pair)) ? 2 : 0) }));
    const convincing = scored.filter(({ evidence }) => evidence >= CONVINCING);
    const guesses = scored.filter(
      (pair) => haveSameShape(pair.from.node, pair.to.node) && (isInPlace(pair) || moves.has(moveOf(pair))),
    );
    const best = clearWinner(convincing) ?? clearWinner(guesses);
    if (!best) return pairs;
    pairs.push({ from: best.from, to: best.to, isGuess: best.evidence < CONVINCING });
    candidates = candidates.filter(({ from, to }) => !overlap(from, best.from) && !overlap(to, best.to));
  }
}

function clearWinner<T extends { from: Field; to: Field; score: number }>(pairs: T[]): T | undefined {
  const isRival = (pair: T, other: T): boolean =>
    other !== pair && other.score >= pair.score && (other.from === pair.from || other.to === pair.to);
  // An object is tried before the fields inside it.
  const ranked = pairs.toSorted(
    (a, b) => Number(isStructure(b.from.node)) - Number(isStructure(a.from.node)) || b.score - a.score,
  );
  return ranked.find((pair) => !pairs.some((other) => isRival(pair, other)));
}

function overlap(left: Field, right: Field): boolean {
  return isWithin(left, right) || isWithin(right, left);
}

function moveOf({ from, to }: { from: Field; to: Field }): string {
  return JSON.stringify([from.keys.slice(0, -1), to.keys.slice(0, -1)]);
}

function isInPlace({ from, to }: { from: Field; to: Field }): boolean {
  return isEqual(from.keys.slice(0, -1), to.keys.slice(0, -1));
}

/** An object is paired only as a whole; otherwise its fields are paired one by one. */
function couldBe({ node: from }: Field, { node: to }: Field): boolean {
  if (haveSameShape(from, to)) return true;
  const [fromItem, toItem] = [from.items ?? from.additional, to.items ?? to.additional];
  if (fromItem && toItem) return isStructure(fromItem) || isStructure(toItem);
  return [from, to].every(({ type }) => ["integer", "number", "int-or-string", "string"].includes(type ?? ""));
}

function evidenceFor(from: Field, to: Field): number {
  const [left, right] = [from.node, to.node];
  const isSameShape = haveSameShape(left, right);
  const names = nameEvidence(from, to);
  // Two fields of different types need more than a likeness of names, but a collection's items count for that.
  if (!isSameShape && names < 8 && !(left.items ?? left.additional)) return 0;
  const hasSame = (keyword: string): boolean =>
    left.source[keyword] !== undefined && isEqual(left.source[keyword], right.source[keyword]);
  const isDistinctive = isSameShape && isStructure(left) && left.properties.size > 1;
  return (
    names + (hasSame("description") ? 4 : 0) + (hasSame("enum") || isDistinctive ? 4 : 0) + (hasSame("default") ? 1 : 0)
  );
}

function nameEvidence(from: Field, to: Field): number {
  const spell = (keys: string[]): string => keys.join("").toLowerCase().replace(/[_-]/g, "");
  // Such as `backup.enabled` and `backupEnabled`.
  if (spell(from.keys) === spell(to.keys)) return 12;
  const [left, right] = [spell(from.keys.slice(-1)), spell(to.keys.slice(-1))];
  if (left === right) return 8;
  const shorter = Math.min(left.length, right.length);
  const isPart = shorter >= 3 && (left.includes(right) || right.includes(left));
  const shareStem = shorter >= 4 && left.slice(0, 4) === right.slice(0, 4) && !wordsDiffer(from, to);
  return isPart || shareStem || distance(left, right) <= shorter / 4 ? 4 : 0;
}

/** `backupPath` and `backupUser` start alike, but as whole words, which says nothing. */
function wordsDiffer(from: Field, to: Field): boolean {
  return [from, to].every(({ keys }) => /.[A-Z_-]/.test(keys.at(-1) ?? ""));
}
