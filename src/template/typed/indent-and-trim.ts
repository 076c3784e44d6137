// Indenting and trimming a text whose slots must stay data.

import { SPACE } from "../../go/space.js";
import type { Text } from "../go/value.js";
import type { TemplateRun } from "../run/run.js";
import { Fragment, indentLines, leavesOf, OwnText, Slot, stringSlot, type Leaf } from "./fragment.js";

/** `indent` and `nindent` in a conversion. The spaces are the template's own, and data is left as it is. */
export function indentText(text: Text, width: number, prefix: string, run: TemplateRun): Text {
  const leaves = leavesOf(text, run).map((leaf) => {
    run.spend(4);
    if (!(leaf instanceof OwnText)) return leaf.indented(width);
    const indented = indentLines(leaf.text, width);
    run.spendOnText(indented.length);
    return new OwnText(indented, leaf.offset);
  });
  return new Fragment([new OwnText(prefix + " ".repeat(width), run.site.offset), ...leaves], run);
}

const NOT_SPACE = new RegExp(`[^${SPACE.source.slice(1)}`);
const STRUCTURE = /:(?:\s|$)|(?:^|\n) *- /;

/**
 * Keeps the characters from `start` to `end`. Where the text is YAML, a cut of mere white space stops short of data:
 * trimming an `include` must not trim the password that happens to come last in it.
 */
export function sliceText(whole: Text, start: number, end: number, run: TemplateRun): Text {
  const { text } = whole;
  if (start === 0 && end === text.length) return whole;
  const leaves = leavesOf(whole, run);
  run.spend(20 + 2 * leaves.length);
  const isYaml = leaves.some((leaf) => (leaf instanceof OwnText ? STRUCTURE.test(leaf.text) : leaf.form !== "datum"));
  const sparesData = (cut: string): boolean => isYaml && !NOT_SPACE.test(cut);
  // An earlier cut may have spared some, so the leaves can hold more than the text.
  const spelled = leaves.map((leaf) => leaf.text).join("");
  const shift = spelled.indexOf(text);
  const kept = text.slice(start, end);
  if (shift < 0) return stringSlot(kept, run.site.offset);
  const head = cut(leaves, shift + start, sparesData(text.slice(0, start)), (piece, count) => piece.slice(count));
  const excess = spelled.length - shift - end;
  const tail = cut(head.reverse(), excess, sparesData(text.slice(end)), (piece, count) => piece.slice(0, -count));
  return new Fragment(tail.reverse(), run, kept);
}

/** Takes `length` characters from the first leaves. A value that loses some becomes a string. */
function cut(
  leaves: Leaf[],
  length: number,
  sparesData: boolean,
  shorten: (text: string, count: number) => string,
): Leaf[] {
  let left = length;
  const rest: Leaf[] = [];
  for (const leaf of leaves) {
    if (sparesData && !(leaf instanceof OwnText)) left = 0;
    if (left <= 0 || leaf.isNothing || (leaf instanceof Slot && leaf.text === "")) {
      rest.push(leaf);
      continue;
    }
    const text = shorten(leaf.text, left);
    left -= leaf.text.length;
    if (leaf instanceof Slot) {
      // The spaces that `indent` added must not become a part of the data.
      const data = leaf.margin > 0 ? text.replace(new RegExp(`\n {1,${leaf.margin}}`, "g"), "\n") : text;
      rest.push(stringSlot(data, leaf.offset).indented(leaf.margin));
    } else if (text !== "") {
      rest.push(new OwnText(text, leaf.offset));
    }
  }
  return rest;
}
