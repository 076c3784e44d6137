import type { SchemaNode } from "../../schema/types.js";
import { groupBy } from "../../values/group-by.js";
import type { Values } from "../../values/value.js";
import { unlessTemplateFails } from "../step.js";
import { applyPatch } from "./apply-patch.js";
import { makePatch } from "./make-patch.js";
import { changesOf, type LocatedChange } from "./patch.js";

/** Each attempt runs a template, and input decides how many a search needs. */
const MAX_ATTEMPTS = 400;
/** Up to this many changes to one field, halving takes as few attempts as anything else. */
const FEW_CHANGES = 4;

export interface Search {
  from: Values;
  /** Values that are known to have no faults. */
  toward: Values;
  node: SchemaNode;
  /** Names what is wrong with some values. A fault keeps its name while others come and go. */
  faultsOf: (values: Values) => readonly string[];
}

export interface Found {
  values: Values;
  /** The search gave up, so the values have no faults but may have moved further than they had to. */
  mayHaveOvershot: boolean;
}

/** The faults that remain after some changes, or nothing if a template fails on the result. */
type Attempt = (changes: readonly LocatedChange[]) => readonly string[] | undefined;

class OutOfAttempts extends Error {}

/** Moves values toward others by as few changes as it takes to rid them of faults. */
export function fewestChanges({ from, toward, node, faultsOf }: Search): Found {
  const patch = makePatch(from, toward, node);
  const apply = (changes: readonly LocatedChange[]): Values => {
    const chosen = new Set(changes.map(({ change }) => change));
    return applyPatch(from, patch, node, (change) => chosen.has(change));
  };
  let attempts = 0;
  const attempt: Attempt = (changes) => {
    if (++attempts > MAX_ATTEMPTS) throw new OutOfAttempts();
    return unlessTemplateFails(() => faultsOf(apply(changes)));
  };

  let needed = changesOf(patch, node);
  try {
    // Find the fields at fault, then the items in which they are, then which of those fields each item needs.
    needed = fewest(groupByField(needed), (groups) => attempt(groups.flat())?.length === 0).flat();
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

function groupByItem(changes: readonly LocatedChange[]): LocatedChange[][] {
  const itemOf = ({ path, field }: LocatedChange): string =>
    JSON.stringify(field.endsWith("*") ? path : path.slice(0, -1));
  return [...groupBy(changes, itemOf).values()];
}

/** The changes to one field that are needed. */
function neededOf(group: LocatedChange[], attempt: Attempt): LocatedChange[] {
  const halve = (): LocatedChange[] => fewest(group, (some) => attempt(some)?.length === 0);
  if (group.length <= FEW_CHANGES) return halve();
  const singles = group.map((change) => [change]);
  // Values that are only added replace nothing, so they are not worth a long search.
  return guessNeeded(singles, attempt) ?? (group[0]?.kind === "add" ? group : halve());
}

/**
 * Guesses which group cures each fault, for all faults at once, and returns those groups if they are indeed enough.
 * They are numbered from 1, and there is one attempt for each binary digit, with the groups that have it. The attempts
 * that cure a fault spell out a number.
 */
function guessNeeded(groups: readonly LocatedChange[][], attempt: Attempt): LocatedChange[] | undefined {
  const numbers = new Map(attempt([])?.map((fault) => [fault, 0]));
  for (let digit = 1; digit <= groups.length; digit *= 2) {
    const remaining = new Set(attempt(groups.filter((_, index) => (index + 1) & digit).flat()) ?? numbers.keys());
    for (const [fault, number] of numbers) if (!remaining.has(fault)) numbers.set(fault, number + digit);
  }
  const cures = new Set(numbers.values());
  const guess = groups.filter((_, index) => cures.has(index + 1)).flat();
  return attempt(guess)?.length === 0 ? guess : undefined;
}

/**
 * A subset that is enough, and from which nothing can be left out. All the candidates together must be enough. It
 * halves, so a few culprits among many take few attempts, and it prefers earlier candidates.
 */
function fewest<T>(candidates: T[], isEnough: (chosen: T[]) => boolean): T[] {
  const narrow = (kept: T[], rest: T[], mayBeEnough: boolean): T[] => {
    if (mayBeEnough && isEnough(kept)) return [];
    if (rest.length <= 1) return rest;
    const [early, late] = [rest.slice(0, rest.length >> 1), rest.slice(rest.length >> 1)];
    const fromLate = narrow([...kept, ...early], late, true);
    return [...narrow([...kept, ...fromLate], early, fromLate.length > 0), ...fromLate];
  };
  return narrow([], candidates, true);
}
