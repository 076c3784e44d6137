import { compareStrings } from "../../values/value.js";
import { fail } from "../failure.js";
import { byteLength, toBytes } from "../go/bytes.js";
import { castToInteger } from "../go/cast.js";
import { isDeepEqual, isTrue } from "../go/compare.js";
import { sprint } from "../go/format.js";
import {
  describeGoType,
  Int,
  integerOf,
  isGoMap,
  isNil,
  isString,
  NIL_LIST,
  stringList,
  textOf,
  withType,
  withTypeOf,
  zeroItem,
  type GoValue,
} from "../go/value.js";
import type { TemplateRun } from "../run/run.js";
import { isAbsent } from "../typed/absence.js";
import { define, derived, missing, variadic, withMustVariants, type Builtin, type Builtins } from "./builtin.js";
import { toStrings } from "./strings.js";

function indexInto(container: GoValue, key: GoValue, run: TemplateRun): GoValue {
  if (run.isTyped && (isAbsent(container) || isNil(key))) return undefined;
  if (isGoMap(container)) {
    if (!isString(key)) fail(`the keys of a map are strings, not ${describeGoType(key)}`);
    const item = run.read(container, textOf(key));
    return item === undefined && !run.isTyped ? zeroItem(container) : item;
  }
  if (isString(container)) run.spendOnText(textOf(container).length);
  const items = isString(container) ? toBytes(textOf(container)) : container;
  if (!Array.isArray(items) && !(items instanceof Uint8Array)) fail(`cannot index ${describeGoType(container)}`);
  const position = Number(integerOf(key) ?? fail(`an index is an integer, not ${describeGoType(key)}`));
  if (position < 0 || position >= items.length) fail("the index is out of range");
  return Array.isArray(items) ? items[position] : new Int(items[position] ?? 0, "uint8");
}

function lengthOf(value: GoValue, run: TemplateRun): number {
  if (Array.isArray(value)) return value.length;
  if (run.isTyped && isAbsent(value)) return 0;
  if (isGoMap(value)) return run.sizeOf(value);
  if (!isString(value)) fail(`${describeGoType(value)} has no length`);
  run.spendOnText(textOf(value).length);
  return byteLength(textOf(value));
}

/** A text that deeply equal values share, so that `uniq` need not compare every pair. */
function fingerprint(value: GoValue, run: TemplateRun): string {
  const text = isNil(value) ? "" : sprint(value, run);
  run.spendOnText(text.length);
  return text;
}

function unique(list: GoValue[], run: TemplateRun): GoValue[] {
  const seen = new Map<string, GoValue[]>();
  return list.filter((item) => {
    run.spend(16);
    const key = fingerprint(item, run);
    const alike = seen.get(key) ?? [];
    run.spend(alike.length);
    if (alike.some((other) => isDeepEqual(item, other, run))) return false;
    seen.set(key, [...alike, item]);
    return true;
  });
}

function contains(list: GoValue[], needle: GoValue, run: TemplateRun): boolean {
  // A short string among plain strings needs no deep comparison.
  if (typeof needle === "string" && needle.length < 256) {
    const position = list.indexOf(needle);
    run.spend((position < 0 ? list.length : position) >> 4);
    if (position >= 0) return true;
    if (list.every((item) => typeof item === "string")) return false;
  }
  run.spend(list.length >> 1);
  return list.some((item) => isDeepEqual(needle, item, run));
}

function slice(list: GoValue[], bounds: GoValue[], run: TemplateRun): GoValue {
  if (list.length === 0) return null;
  const [start = 0, end = list.length] = bounds.map((bound) => Number(castToInteger(bound)));
  if (start < 0 || start > end || end > list.length) fail("the range is outside the list");
  run.spendOnList(end - start);
  return withTypeOf(list, list.slice(start, end));
}

function chunk(size: number, list: GoValue[], run: TemplateRun): GoValue {
  if (size < 1) fail("the size must be at least 1");
  run.spend(4 * list.length);
  const chunks = Array.from({ length: Math.ceil(list.length / size) }, (_, i) => list.slice(i * size, (i + 1) * size));
  return withType("[][]interface {}", chunks);
}

/** A function that copies its one list. */
function copying(copy: (list: GoValue[], run: TemplateRun) => GoValue): Builtin {
  const builtin = define(["list"], (list, run) => {
    run.spendOnList(list.length);
    return copy(list, run);
  });
  return derived(builtin, 0, missing);
}

function adding(add: (list: GoValue[], item: GoValue) => GoValue[]): Builtin {
  return define(["list", "any"], (list, item, run) => {
    run.spendOnList(list.length + 1);
    return add(list, item);
  });
}

const append = adding((list, item) => list.concat([item]));
const list = variadic([], "any", (items) => items);

export const listFunctions: Builtins = {
  index: variadic(["any"], "any", (container, keys, run) => {
    if (isNil(container) && !run.isTyped) fail("cannot index nil");
    return keys.reduce((value, key) => indexInto(value, key, run), container);
  }),
  len: define(["any"], (value, run) => new Int(lengthOf(value, run))),
  list,
  tuple: list,
  concat: variadic([], "list", (parts, run) => {
    const length = parts.reduce((sum, part) => sum + part.length, 0);
    run.spendOnList(length);
    return length === 0 && !run.isTyped ? NIL_LIST : NIL_LIST.concat(...parts);
  }),
  sortAlpha: derived(
    define(["any"], (value, run) => {
      const items = Array.isArray(value) ? toStrings(value, run) : [sprint(value, run)];
      run.spend(items.reduce((steps, item) => steps + 8 + (item.length >> 1), 0));
      return stringList(items.sort(compareStrings));
    }),
    0,
    missing,
  ),
  ...withMustVariants({
    append,
    push: append,
    prepend: adding((items, item) => [item].concat(items)),
    first: define(["list"], (items, run) => (run.isTyped ? items[0] : (items[0] ?? null))),
    last: define(["list"], (items, run) => (run.isTyped ? items.at(-1) : (items.at(-1) ?? null))),
    rest: copying((items) => (items.length === 0 ? NIL_LIST : items.slice(1))),
    initial: copying((items) => (items.length === 0 ? NIL_LIST : items.slice(0, -1))),
    reverse: copying((items) => items.toReversed()),
    uniq: copying(unique),
    compact: copying((items, run) => {
      run.spend(items.length);
      return items.filter((item) => isTrue(item, run));
    }),
    without: derived(
      variadic(["list"], "any", (items, unwanted, run) => {
        run.spend(items.length);
        return items.filter((item) => !contains(unwanted, item, run));
      }),
      0,
      missing,
    ),
    has: define(["any", "any"], (needle, items, run) => {
      if (isNil(items) || (run.isTyped && isAbsent(items))) return false;
      return Array.isArray(items)
        ? contains(items, needle, run)
        : fail(`expected a list, got ${describeGoType(items)}`);
    }),
    slice: derived(variadic(["list"], "any", slice), 0, missing),
    chunk: derived(define(["int", "list"], chunk), 1, missing),
  }),
};
