import { stringifyJson } from "../../values/json.js";
import type { Values } from "../../values/value.js";

/** How much text one search may convert, and how many conversions it gets however large the application is. */
const MAX_TRIAL_BYTES = 8 * 1024 * 1024;
const TRIALS = { least: 16, most: 1000 };

/**
 * A template does not say which field goes where, so what an edit does to another version is found by trying it.
 * The result says, each time that it is called, whether one more trial is allowed.
 */
export function trialBudget(application: Values): () => boolean {
  const affordable = MAX_TRIAL_BYTES / stringifyJson(application).length;
  let left = Math.min(Math.max(affordable, TRIALS.least), TRIALS.most);
  return () => left-- >= 1;
}

export function halves<T>(items: readonly T[]): [T[], T[]] {
  const middle = Math.ceil(items.length / 2);
  return [items.slice(0, middle), items.slice(middle)];
}
