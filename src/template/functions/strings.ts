import { fail } from "../failure.js";
import { SPACE } from "../../go/space.js";
import { byteLength, sliceBytes } from "../go/bytes.js";
import { sprint } from "../go/format.js";
import { isNil, stringList, Text, textOf, withType, type GoMap, type GoValue } from "../go/value.js";
import { checkTextLength } from "../limits.js";
import type { TemplateRun } from "../run/run.js";
import { isAbsent } from "../typed/absence.js";
import { indentText, sliceText } from "../typed/indent-and-trim.js";
import { Fragment, indentLines, isOwnText } from "../typed/fragment.js";
import { define, derived, missing, type Builtin, type Builtins } from "./builtin.js";
import { interleave } from "./printing.js";

/** Cuts both ends of a string. `find` gives the part to keep. */
function cut(value: string | Text, run: TemplateRun, find: (text: string) => [number, number]): string | Text {
  const text = textOf(value);
  run.spendOnText(text.length);
  const [start, end] = find(text);
  return value instanceof Text ? sliceText(value, start, end, run) : text.slice(start, end);
}

function trim(value: string | Text, run: TemplateRun, isCut: (char: string) => boolean): string | Text {
  return cut(value, run, (text) => {
    const charAt = (offset: number): string => String.fromCodePoint(text.codePointAt(offset) ?? 0);
    const charBefore = (offset: number): string =>
      offset > 1 && charAt(offset - 2).length === 2 ? charAt(offset - 2) : charAt(offset - 1);
    let start = 0;
    let end = text.length;
    while (start < end && isCut(charAt(start))) start += charAt(start).length;
    while (start < end && isCut(charBefore(end))) end -= charBefore(end).length;
    run.spend(text.length - end + start);
    return [start, end];
  });
}

const trimAll = define(["chars", "text"], (cutset, value, run) => {
  const chars = new Set(cutset);
  return trim(value, run, (char) => chars.has(char));
});

function indenter(prefix: string): Builtin {
  return define(["int", "text"], (width, value, run) => {
    if (width < 0) fail("the width is negative");
    run.spendOnText(width);
    if (run.isTyped) return indentText(run.toText(value), width, prefix, run);
    return prefix + " ".repeat(width) + indentLines(textOf(value), width);
  });
}

/** Go's `strings.SplitN`: a negative limit is none, and the last piece holds the rest. */
function split(text: string, separator: string, run: TemplateRun, limit = -1): string[] {
  if (limit === 0) return [];
  run.spend(text.length >> (separator === "" ? 0 : 2));
  const pieces = separator === "" ? [...text] : text.split(separator);
  run.spend(4 + pieces.length);
  return limit < 0 || pieces.length <= limit
    ? pieces
    : [...pieces.slice(0, limit - 1), pieces.slice(limit - 1).join(separator)];
}

/** What Sprig's `split` gives: `{_0: a, _1: b}`. */
function numbered(pieces: string[], run: TemplateRun): GoMap {
  run.spend(8 * pieces.length);
  return withType("map[string]string", Object.fromEntries(pieces.map((piece, i) => [`_${i}`, piece])));
}

function replace(old: string, replacement: string, text: string, run: TemplateRun): string {
  const pieces = old === "" ? ["", ...split(text, "", run), ""] : split(text, old, run);
  checkTextLength(text.length + (pieces.length - 1) * (replacement.length - old.length));
  return pieces.join(replacement);
}

function substring(from: number, to: number, text: string): string {
  const length = byteLength(text);
  const [start, end] = from < 0 ? [0, to] : [from, to < 0 || to > length ? length : to];
  return start > end || end > length ? fail("the range is outside the string") : sliceBytes(text, start, end);
}

/** The items that Sprig makes strings of: those of a list that are not nil, or else the value itself. */
function itemsOf(value: GoValue, run: TemplateRun): GoValue[] {
  const items = Array.isArray(value) ? value : [value];
  run.spend(items.length);
  return items.filter((item) => !(run.isTyped ? isAbsent(item) : isNil(item)));
}

export const toStrings = (value: GoValue, run: TemplateRun): string[] =>
  itemsOf(value, run).map((item) => sprint(item, run));

/** Joined data is one string. Only a list of texts that the template has built can be structure. */
function join(separator: string | Text, value: GoValue, run: TemplateRun): string | Text {
  const items = itemsOf(value, run);
  if (items.length > 0 && items.every((item) => item instanceof Text) && isOwnText(separator)) {
    const fragment = new Fragment(interleave(items, run.toText(separator)), run);
    fragment.isComputed = true;
    return fragment;
  }
  const stringFunctions = items.map((item) => sprint(item, run));
  checkTextLength(stringFunctions.reduce((length, text) => length + text.length + textOf(separator).length, 0));
  return stringFunctions.join(textOf(separator));
}

export const stringFunctions: Builtins = {
  hello: define([], () => "Hello!"),
  trim: define(["text"], (value, run) => trim(value, run, (char) => SPACE.test(char))),
  trimAll,
  trimall: trimAll,
  trimPrefix: define(["string", "text"], (prefix, value, run) => {
    return cut(value, run, (text) => [text.startsWith(prefix) ? prefix.length : 0, text.length]);
  }),
  trimSuffix: define(["string", "text"], (suffix, value, run) => {
    return cut(value, run, (text) => [0, text.length - (text.endsWith(suffix) ? suffix.length : 0)]);
  }),
  indent: indenter(""),
  nindent: indenter("\n"),
  contains: define(["string", "string"], (part, text) => text.includes(part)),
  hasPrefix: define(["string", "string"], (prefix, text) => text.startsWith(prefix)),
  hasSuffix: define(["string", "string"], (suffix, text) => text.endsWith(suffix)),
  replace: derived(define(["string", "string", "string"], replace)),
  repeat: derived(
    define(["int", "string"], (count, text) => {
      if (count < 0) fail("the count is negative");
      checkTextLength(count * text.length);
      return text === "" ? "" : text.repeat(count);
    }),
  ),
  substr: derived(define(["int", "int", "chars"], substring)),
  trunc: derived(
    define(["int", "chars"], (count, text) => (count < 0 ? sliceBytes(text, count) : sliceBytes(text, 0, count))),
  ),
  plural: define(["text", "text", "int"], (one, many, count) => (count === 1 ? one : many)),
  splitList: derived(
    define(["string", "string"], (separator, text, run) => stringList(split(text, separator, run))),
    1,
    missing,
  ),
  split: derived(
    define(["string", "string"], (separator, text, run) => numbered(split(text, separator, run), run)),
    1,
    missing,
  ),
  splitn: derived(
    define(["string", "int", "string"], (separator, limit, text, run) =>
      numbered(split(text, separator, run, limit), run),
    ),
    2,
    missing,
  ),
  join: derived(define(["text", "any"], join)),
  toStrings: derived(
    define(["any"], (value, run) => stringList(toStrings(value, run))),
    0,
    missing,
  ),
};
