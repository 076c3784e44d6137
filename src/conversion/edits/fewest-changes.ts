import type { SchemaNode } from "../../schema/types.js";
import { CozyschemaError } from "../../values/errors.js";
import type { Values } from "../../values/value.js";
import { unlessTemplateFails } from "../step.js";
import { applyPatch } from "./apply-patch.js";
import { makePatch } from "./make-patch.js";
import { changesOf, type LocatedChange } from "./patch.js";

/** Each attempt runs a template, and input decides how many a search needs. */
const MAX_ATTEMPTS = 400;
/** Beyond this many, values that would only be added to one field are not tried one by one: they replace nothing. */
const MAX_SINGLE_ADDITIONS = 16;

export interface Search {
  from: Values;
  /** Values that are known to be acceptable. */
  toward: Values;
  node: SchemaNode;
  isAcceptable: (values: Values) => boolean;
}

/** Moves values toward others by as few changes as it takes to make them acceptable. */
export function fewestChanges({ from, toward, node, isAcceptable }: Search): {
  values: Values;
  changes: LocatedChange[];
} {
  const patch = makePatch(from, toward, node);
  const apply = (groups: LocatedChange[][]): Values => {
    const chosen = new Set(groups.flat().map(({ change }) => change));
    return applyPatch(from, patch, node, (change) => chosen.has(change));
  };
  let attempts = 0;
  const isEnough = (groups: LocatedChange[][]): boolean => {
    if (++attempts <= MAX_ATTEMPTS) return unlessTemplateFails(() => isAcceptable(apply(groups))) ?? false;
    const detail = "the edit conflicts with too many fields that its version does not show; make it in smaller steps";
    throw new CozyschemaError("cannot-preserve", detail);
  };

  // First find the fields at fault, then the items in which they are.
  const fields = fewest(groupByField(changesOf(patch, node)), isEnough);
  const isBulk = (group: LocatedChange[]): boolean => group.length > MAX_SINGLE_ADDITIONS && group[0]?.kind === "add";
  const bulk = fields.filter(isBulk);
  const singles = fields.filter((group) => !isBulk(group)).flatMap((group) => group.map((change) => [change]));
  const needed =
    singles.length + bulk.length > fields.length
      ? [...bulk, ...fewest(singles, (some) => isEnough([...bulk, ...some]))]
      : fields;
  return { values: apply(needed), changes: needed.flat() };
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
