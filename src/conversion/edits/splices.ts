import { diff } from "../../host/index.js";

/** Replace `length` UTF-16 units from `start` with `text`. */
export type Splice = [start: number, length: number, text: string];

/** Up to this length, looking inside the part that differs would save too little. */
const SHORT_TEXT = 256;
/** The search takes time in proportion to the length times the number of characters that differ. */
const MAX_DIFFERING_CHARACTERS = 200;

/** The splices, by ascending start, that turn one string into another. */
export function makeSplices(from: string, to: string): Splice[] {
  const shortest = Math.min(from.length, to.length);
  let head = 0;
  while (head < shortest && from[head] === to[head]) head++;
  let tail = 0;
  while (head + tail < shortest && from.at(-1 - tail) === to.at(-1 - tail)) tail++;

  const old = from.slice(head, from.length - tail);
  const text = to.slice(head, to.length - tail);
  const parts = text.length > SHORT_TEXT && diff().diffChars(old, text, { maxEditLength: MAX_DIFFERING_CHARACTERS });
  if (!parts) return [[head, old.length, text]];
  const splices: Splice[] = [];
  let start = head;
  for (const { value, added, removed } of parts) {
    if (added) splices.push([start, 0, value]);
    if (removed) splices.push([start, value.length, ""]);
    if (!added) start += value.length;
  }
  return splices;
}

export function applySplices(text: string, splices: readonly Splice[]): string {
  let result = "";
  let copied = 0;
  for (const [start, length, inserted] of splices) {
    result += text.slice(copied, start) + inserted;
    copied = start + length;
  }
  return result + text.slice(copied);
}
