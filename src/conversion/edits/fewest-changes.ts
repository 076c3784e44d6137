import type { SchemaNode } from "../../schema/types.js";
import { groupBy } from "../../host/group-by.js";
import type { Values } from "../../values/value.js";
import { unlessConversionFails } from "../step.js";
import { applyPatch } from "./apply-patch.js";
import { makePatch } from "./make-patch.js";
import { changesOf, type LocatedChange } from "./patch.js";

/** Each attempt runs a template, and input decides how many a search needs. */
const MAX_ATTEMPTS = 400;
/** Up to this many changes to one field, halving takes as few attempts as anything else. */
const FEW_CHANGES = 4;
/** A fault from `disagreements` is a place, with each key as JSON: `"zones""a""size"`. */
const JSON_STRING = /"(?:[^"\\]|\\.)*"/g;
/** The end of a field such as `.zones.*.size`. */
const FIELD_OF_ENTRY = /\*\.[^.*]+$/;

export interface ChangeSearch {
  from: Values;
  /** Values that are known to have no faults. */
  toward: Values;
  node: SchemaNode;
  /** Names what is wrong with some values. A fault keeps its name while others come and go. */
  faultsOf: (values: Values) => readonly string[];
}

export interface FewestChanges {
  values: Values;
  /** The search gave up, so the values have no faults but may have moved further than they had to. */
  mayHaveOvershot: boolean;
}

/** The faults that remain after some changes, or nothing if a template fails on the result. */
type TryChanges = (changes: readonly LocatedChange[]) => readonly string[] | undefined;

class OutOfAttempts extends Error {}

/**
 * Moves values toward others by as few changes as it takes to rid them of faults. If a hidden `forced: true` keeps a port
 * open that an edit closes, then of all the hidden fields only that port's `forced` goes.
 */
export function fewestChanges({ from, toward, node, faultsOf }: ChangeSearch): FewestChanges {
  const patch = makePatch(from, toward, node);
  const apply = (changes: readonly LocatedChange[]): Values => {
    const chosen = new Set(changes.map(({ change }) => change));
    return applyPatch(from, patch, node, { wanted: (change) => chosen.has(change) });
  };
  let attempts = 0;
  const attempt: TryChanges = (changes) => {
    if (++attempts > MAX_ATTEMPTS) throw new OutOfAttempts();
    // The copy has no item ids, which a trial need not pay for.
    return unlessConversionFails(() => faultsOf({ ...apply(changes) }));
  };

  let needed = changesOf(patch, node);
  try {
    // Find the fields at fault, then the items in which they are, then which of those fields each item needs.
    needed = minimalSubset(groupByField(needed), (groups) => attempt(groups.flat())?.length === 0).flat();
    if (groupByField(needed).length > 1) needed = guessNeeded(groupByItem(needed), attempt) ?? needed;
    for (const group of groupByField(needed).reverse()) {
      const members = new Set(group);
      const others = needed.filter((change) => !members.has(change));
      needed = [...others, ...neededOf(group, (some) => attempt([...others, ...some]))];
    }
  } catch (error) {
    if (!(error instanceof OutOfAttempts)) throw error;
  }
  return { values: apply(needed), mayHaveOvershot: attempts > MAX_ATTEMPTS };
}

/** Additions come first, so that making a value explicit is preferred to giving one up. */
function groupByField(changes: readonly LocatedChange[]): LocatedChange[][] {
  const groups = [...groupBy(changes, ({ kind, field }) => `${kind} ${field}`).values()];
  return groups.sort(([a], [b]) => Number(b?.kind === "add") - Number(a?.kind === "add"));
}

/** Groups changes by the object that they are in. A change to a whole list item or map entry counts as in that. */
function groupByItem(changes: readonly LocatedChange[]): LocatedChange[][] {
  const itemOf = ({ path, field }: LocatedChange): string =>
    JSON.stringify(field.endsWith("*") ? path : path.slice(0, -1));
  return [...groupBy(changes, itemOf).values()];
}

/** The changes to one field that are needed. */
function neededOf(group: LocatedChange[], attempt: TryChanges): LocatedChange[] {
  const halve = (): LocatedChange[] => minimalSubset(group, (some) => attempt(some)?.length === 0);
  if (group.length <= FEW_CHANGES) return halve();
  const singles = group.map((change) => [change]);
  // Values that are only added replace nothing, so they are not worth a long search.
  return guessNeeded(singles, attempt) ?? (group[0]?.kind === "add" ? group : halve());
}

/**
 * Guesses which group cures each fault, for all faults at once, and returns those groups if they are indeed enough.
 *
 * The groups are numbered from 1, and each binary digit gets one attempt, with the groups whose number has that digit.
 * So seven groups take three attempts: {1, 3, 5, 7}, {2, 3, 6, 7} and {4, 5, 6, 7}. A fault that is gone in the first
 * and the third is cured by group 1 + 4 = 5.
 */
function guessNeeded(groups: readonly LocatedChange[][], attempt: TryChanges): LocatedChange[] | undefined {
  const faults = attempt([]) ?? [];
  if (areAllAdditionsAtFaults(groups.flat(), faults)) return groups.flat();
  const numbers = new Map(faults.map((fault) => [fault, 0]));
  for (let digit = 1; digit <= groups.length; digit *= 2) {
    const withDigit = groups.filter((_, index) => (index + 1) & digit);
    const remaining = new Set(attempt(withDigit.flat()) ?? numbers.keys());
    for (const [fault, number] of numbers) if (!remaining.has(fault)) numbers.set(fault, number + digit);
  }
  const cures = new Set(numbers.values());
  const guess = groups.filter((_, index) => cures.has(index + 1)).flat();
  return attempt(guess)?.length === 0 ? guess : undefined;
}

/**
 * Whether each change adds a field to a map entry that some fault names, as when each of 4,000 zones that inherited a
 * size must now state it. Those are all needed, and need not be tried digit by digit.
 */
function areAllAdditionsAtFaults(changes: readonly LocatedChange[], faults: readonly string[]): boolean {
  if (changes.length <= FEW_CHANGES || changes.some(({ kind }) => kind !== "add")) return false;
  const keysInFaults = new Set(faults.flatMap((fault) => fault.match(JSON_STRING) ?? []));
  return changes.every(
    ({ field, path }) => FIELD_OF_ENTRY.test(field) && keysInFaults.has(JSON.stringify(path.at(-2))),
  );
}

/**
 * A subset that is enough, and from which nothing can be left out. All the candidates together must be enough. It
 * halves, so a few culprits among many take few attempts, and it prefers earlier candidates.
 */
function minimalSubset<T>(candidates: T[], isEnough: (chosen: T[]) => boolean): T[] {
  // What is needed of `rest`, given `kept`. `mayBeEnough` is false where `kept` alone is known not to be.
  const narrow = (kept: T[], rest: T[], mayBeEnough: boolean): T[] => {
    if (mayBeEnough && isEnough(kept)) return [];
    if (rest.length <= 1) return rest;
    const middle = Math.floor(rest.length / 2);
    const early = rest.slice(0, middle);
    const late = rest.slice(middle);
    const fromLate = narrow([...kept, ...early], late, true);
    return [...narrow([...kept, ...fromLate], early, fromLate.length > 0), ...fromLate];
  };
  return narrow([], candidates, true);
}
