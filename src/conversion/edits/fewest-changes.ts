import type { SchemaNode } from "../../schema/types.js";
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

  let fields = groupByField(changesOf(patch, node));
  try {
    // First find the fields at fault, then the items in which they are.
    fields = fewest(fields, (groups) => attempt(groups.flat())?.length === 0);
    for (const [index, group] of [...fields.entries()].reverse()) {
      const others = fields.filter((_, each) => each !== index).flat();
      fields[index] = neededOf(group, (some) => attempt([...others, ...some]));
    }
  } catch (error) {
    if (!(error instanceof OutOfAttempts)) throw error;
  }
  return { values: apply(fields.flat()), mayHaveOvershot: attempts > MAX_ATTEMPTS };
}

/** Additions come first, so that making a value explicit is preferred to giving one up. */
function groupByField(changes: readonly LocatedChange[]): LocatedChange[][] {
  const groups = new Map<string, LocatedChange[]>();
  for (const change of changes) {
    const key = `${change.kind} ${change.field}`;
    if (groups.get(key)?.push(change) === undefined) groups.set(key, [change]);
  }
  return [...groups.values()].sort(([a], [b]) => Number(b?.kind === "add") - Number(a?.kind === "add"));
}

function neededOf(group: LocatedChange[], attempt: Attempt): LocatedChange[] {
  if (group.length === 1) return group;
  const isEnough = (some: LocatedChange[]): boolean => attempt(some)?.length === 0;
  if (group.length <= FEW_CHANGES) return fewest(group, isEnough);
  const cures = curesAmong(group, attempt);
  if (isEnough(cures)) return cures;
  // Values that are only added replace nothing, so they are not worth a long search.
  return group[0]?.kind === "add" ? group : fewest(group, isEnough);
}

/**
 * Guesses which change cures each fault, for all faults at once. The changes are numbered from 1, and there is one
 * attempt for each binary digit, with the changes that have it. The attempts that cure a fault spell out a number.
 */
function curesAmong(changes: readonly LocatedChange[], attempt: Attempt): LocatedChange[] {
  const numbers = new Map(attempt([])?.map((fault) => [fault, 0]));
  for (let digit = 1; digit <= changes.length; digit *= 2) {
    const remaining = new Set(attempt(changes.filter((_, index) => (index + 1) & digit)) ?? numbers.keys());
    for (const [fault, number] of numbers) if (!remaining.has(fault)) numbers.set(fault, number + digit);
  }
  const cures = new Set(numbers.values());
  return changes.filter((_, index) => cures.has(index + 1));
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
