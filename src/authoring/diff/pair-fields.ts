import { distance } from "fastest-levenshtein";
import { isEqual } from "../../values/value.js";
import { haveSameShape, isStructure, isInsideField, type SchemaField } from "./mapping.js";
import { splitUnit } from "./name-units.js";
import { withDescendants } from "./schema-fields.js";

export interface FieldPair {
  from: SchemaField;
  to: SchemaField;
  /** Nothing but their types suggests that the two belong together. */
  isGuess: boolean;
}

/** The least evidence for a pair that is not a guess: similar names, or one description. */
const ENOUGH_EVIDENCE = 4;
const SAME_NAME = 8;

interface PairCandidate {
  from: SchemaField;
  to: SchemaField;
  evidence: number;
  mayBeGuessed: boolean;
  nearness: number;
  /** From which parent to which. */
  move: string;
}

/**
 * Pairs fields that were removed with fields that were added, the most convincing first. A field with two equally good
 * partners stays unpaired, unless its siblings show the way by all moving to one place.
 */
export function pairFields(removed: readonly SchemaField[], added: readonly SchemaField[]): FieldPair[] {
  let candidates = removed.flatMap((from) => added.filter((to) => couldBe(from, to)).map((to) => candidate(from, to)));
  const pairs: FieldPair[] = [];
  for (;;) {
    const moves = new Set(pairs.map(moveOf));
    const scored = candidates.map((pair) => {
      const score = pair.evidence + (moves.has(pair.move) ? 2 : 0) + pair.nearness;
      return { ...pair, score };
    });
    const convincing = scored.filter(({ evidence }) => evidence >= ENOUGH_EVIDENCE);
    const guesses = scored.filter((pair) => pair.mayBeGuessed && (isInPlace(pair) || moves.has(pair.move)));
    const best = clearWinner(convincing) ?? clearWinner(guesses);
    if (!best) return pairs;
    pairs.push({ from: best.from, to: best.to, isGuess: best.evidence < ENOUGH_EVIDENCE });
    candidates = candidates.filter(({ from, to }) => !overlap(from, best.from) && !overlap(to, best.to));
  }
}

function candidate(from: SchemaField, to: SchemaField): PairCandidate {
  const hasEntry = from.isEntry === true || to.isEntry === true;
  // A map's default may simply have changed, so an entry needs a field of the same name.
  const evidence = hasEntry && nameEvidence(from, to) < SAME_NAME ? 0 : evidenceFor(from, to);
  const mayBeGuessed = !hasEntry && haveSameShape(from.node, to.node);
  return { from, to, evidence, mayBeGuessed, nearness: nearness(from, to), move: moveOf({ from, to }) };
}

/** Below 1, so it only breaks ties: `service.type` is nearer to `service.spec.type` than `metrics.service.type` is. */
function nearness(from: SchemaField, to: SchemaField): number {
  const left = from.keys.slice(0, -1);
  const right = to.keys.slice(0, -1);
  const shared = new Set(left.filter((key) => right.includes(key))).size;
  return shared / (Math.max(left.length, right.length) + 1);
}

function clearWinner<T extends { from: SchemaField; to: SchemaField; score: number }>(pairs: T[]): T | undefined {
  const isRival = (pair: T, other: T): boolean =>
    other !== pair && other.score >= pair.score && (other.from === pair.from || other.to === pair.to);
  // An object is tried before all that is inside it, so that one which was only renamed moves as a whole.
  const depthOf = ({ from }: T): number => (isStructure(from.node) ? from.keys.length : Number.MAX_SAFE_INTEGER);
  const ranked = pairs.toSorted((a, b) => depthOf(a) - depthOf(b) || b.score - a.score);
  return ranked.find((pair) => !pairs.some((other) => isRival(pair, other)));
}

function overlap(left: SchemaField, right: SchemaField): boolean {
  return isInsideField(left, right) || isInsideField(right, left);
}

function moveOf({ from, to }: { from: SchemaField; to: SchemaField }): string {
  return JSON.stringify([from.keys.slice(0, -1), to.keys.slice(0, -1)]);
}

function isInPlace({ from, to }: { from: SchemaField; to: SchemaField }): boolean {
  return isEqual(from.keys.slice(0, -1), to.keys.slice(0, -1));
}

/** An object is paired only as a whole; otherwise its fields are paired one by one. */
function couldBe({ node: from }: SchemaField, { node: to }: SchemaField): boolean {
  if (haveSameShape(from, to)) return true;
  const fromItem = from.items ?? from.additional;
  const toItem = to.items ?? to.additional;
  if (fromItem && toItem) return isStructure(fromItem) || isStructure(toItem);
  return [from, to].every(({ type }) => ["integer", "number", "int-or-string", "string"].includes(type ?? ""));
}

function evidenceFor(from: SchemaField, to: SchemaField): number {
  const left = from.node;
  const right = to.node;
  const isSameShape = haveSameShape(left, right);
  const names = nameEvidence(from, to);
  // Two fields of different types need more than a likeness of names, but a collection's items count for that.
  if (!isSameShape && names < SAME_NAME - 1 && !(left.items ?? left.additional)) return 0;
  const hasSame = (keyword: string): boolean =>
    left.source[keyword] !== undefined && isEqual(left.source[keyword], right.source[keyword]);
  const isDistinctive = isSameShape && withDescendants(from).length > 2;
  let evidence = names;
  if (hasSame("description")) evidence += ENOUGH_EVIDENCE;
  if (hasSame("enum") || isDistinctive) evidence += ENOUGH_EVIDENCE;
  if (hasSame("default")) evidence += 1;
  return evidence;
}

/** A name without what sets one style of writing it apart from another. */
export function normalizeName(...words: string[]): string {
  return words.join("").toLowerCase().replace(/[._-]/g, "");
}

function nameEvidence(from: SchemaField, to: SchemaField): number {
  // Such as `backup.enabled` and `backupEnabled`.
  if (normalizeName(...from.keys) === normalizeName(...to.keys)) return 12;
  const left = normalizeName(...from.keys.slice(-1));
  const right = normalizeName(...to.keys.slice(-1));
  if (isSpreadOver(from, to) || isSpreadOver(to, from)) return SAME_NAME + 2;
  if (left === right) return SAME_NAME;
  // Such as `timeout` and `timeoutSeconds`.
  const [leftStem, rightStem] = [from, to].map(({ keys }) => splitUnit(keys.at(-1) ?? "").stem);
  if (leftStem !== "" && leftStem === rightStem) return SAME_NAME - 1;
  // A namespace is no kind of name, however alike the words are.
  if (left.includes("namespace") !== right.includes("namespace")) return 0;
  const shorter = Math.min(left.length, right.length);
  const isPart = shorter >= 3 && (left.includes(right) || right.includes(left));
  const shareStem = shorter >= 4 && left.slice(0, 4) === right.slice(0, 4) && !wordsDiffer(from, to);
  return isPart || shareStem || distance(left, right) <= shorter / 4 ? ENOUGH_EVIDENCE : 0;
}

/** Whether a name is made of the start of a sibling object's name and a field in it: `classNamespace`, `classRef.namespace`. */
function isSpreadOver(flat: SchemaField, nested: SchemaField): boolean {
  if (!isEqual(flat.keys.slice(0, -1), nested.keys.slice(0, -2)) || nested.keys.length < 2) return false;
  const [name, parent, field] = [flat.keys.at(-1), nested.keys.at(-2), nested.keys.at(-1)].map((key) =>
    normalizeName(key ?? ""),
  );
  if (name === undefined || field === undefined || !name.endsWith(field)) return false;
  const start = name.slice(0, -field.length);
  return start.length >= 3 && parent?.startsWith(start) === true;
}

/** `backupPath` and `backupUser` start alike, but as whole words, which says nothing. */
function wordsDiffer(from: SchemaField, to: SchemaField): boolean {
  return [from, to].every(({ keys }) => /.[A-Z_-]/.test(keys.at(-1) ?? ""));
}
