import type { Values } from "../../values/value.js";
import type { Edit } from "./edit.js";

/**
 * The edit of a map, with its keys as `whole` spells them. A round trip through templates may have changed their case
 * or punctuation, and `Amy_B` is still the entry that the edit calls `amy-b`.
 */
export function inSpellingOf(whole: Values, edit: Edit<Values>): Edit<Values> {
  const { before, after } = edit;
  const seenOnly = byLetters(Object.keys(before).filter((key) => !Object.hasOwn(whole, key)));
  if (seenOnly.size === 0) return edit;
  const unseen = Object.keys(whole).filter((key) => !Object.hasOwn(before, key) && !Object.hasOwn(after, key));
  const spellings = new Map<string, string>();
  for (const [letters, key] of byLetters(unseen)) {
    const seen = seenOnly.get(letters);
    if (seen !== undefined && key !== undefined) spellings.set(seen, key);
  }
  const respell = (map: Values): Values =>
    Object.fromEntries(Object.entries(map).map(([key, value]) => [spellings.get(key) ?? key, value]));
  return { ...edit, before: respell(before), after: respell(after) };
}

/** Keys by their letters and digits: `Amy_B` by `amyb`. Letters that several keys share give `undefined`. */
function byLetters(keys: readonly string[]): Map<string, string | undefined> {
  const found = new Map<string, string | undefined>();
  for (const key of keys) {
    const letters = key.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
    found.set(letters, found.has(letters) ? undefined : key);
  }
  return found;
}
