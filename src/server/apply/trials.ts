import { stringifyJson } from "../../values/json.js";
import type { Values } from "../../values/value.js";

/** How much text one search may convert, and how many trials it gets however large or small the application is. */
const BUDGETS = {
  /** Whether a field can be removed decides the result. */
  pruning: { bytes: 8 * 1024 * 1024, least: 16, most: 1000 },
  /** Which change causes a conflict only makes the message more exact. */
  conflicts: { bytes: 256 * 1024, least: 2, most: 1000 },
};

/**
 * A template does not say which field goes where, so what an edit does to another version is found by trying it.
 * The result says, each time that it is called, whether one more trial is allowed.
 */
export function trialBudget(application: Values, purpose: keyof typeof BUDGETS): () => boolean {
  const { bytes, least, most } = BUDGETS[purpose];
  const affordable = bytes / stringifyJson(application).length;
  let left = Math.min(Math.max(affordable, least), most);
  return () => left-- >= 1;
}

export function halves<T>(items: readonly T[]): [T[], T[]] {
  const middle = Math.ceil(items.length / 2);
  return [items.slice(0, middle), items.slice(middle)];
}
