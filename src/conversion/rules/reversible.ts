// Tells, without going back, that the way back would restore what a transfer was given. Each test may say no where the
// answer is yes, but never the reverse.

import type { Path } from "../../values/path.js";
import { ANY_ITEM, ANY_KEY, isWithin, type PathPattern } from "../../values/path-pattern.js";
import { compareStrings, getOwn, isEqual, isMap, type Value, type Values } from "../../values/value.js";
import type { KeyOptions } from "./keyed.js";
import type { Rule } from "./rule.js";
import { type Transfer, valueAlong } from "./transfer.js";

type UndoTest = (value: Value) => boolean;

/** A test that `back` undoes `forward`, for the values that `forward` is about to get. */
export function isUndoneBy(forward: Transfer, back: Transfer, rule: Rule): UndoTest {
  const source = forward.sources[0];
  const target = forward.targets[0];
  const places = [...forward.sources, ...forward.targets, ...back.sources, ...back.targets];
  const hasIndex = places.some(({ path }) => path.some((step) => typeof step === "number"));
  if (hasIndex || forward.sources.length > 1 || forward.targets.length > 1) return () => false;

  const isInPlace = source?.handling === "replaced";
  // The way back from a `drop` may set a value, though there was none.
  const staysAbsent = back.sources.length > 0 || back.convert([])[0] === undefined;
  const hasRoom = target && !isInPlace ? roomTest(target.path, source?.path ?? [], back) : () => true;
  const comesBack = source?.handling === "read" ? () => true : valueTest(forward, back, rule);

  return inEachScope(forward.scope, (item) => {
    if (target && !isInPlace && valueAlong(item, target.path) !== undefined) return false;
    if (source === undefined) return hasRoom(item);
    const value = valueAlong(item, source.path);
    if (value === undefined) return staysAbsent;
    return target !== undefined && value !== null && hasRoom(item) && comesBack(value);
  });
}

function inEachScope([step, ...rest]: PathPattern, test: UndoTest): UndoTest {
  if (step === undefined) return (item) => item === null || test(item);
  const inner = inEachScope(rest, test);
  if (step === ANY_ITEM) return (value) => !Array.isArray(value) || value.every(inner);
  if (step === ANY_KEY) return (value) => !isMap(value) || Object.values(value).every(inner);
  const path = [step];
  return (value) => inner(valueAlong(value, path) ?? null);
}

/**
 * Whether the parents of a target will be as they are once the way back has taken it out again. Moving `size` to
 * `volume.size` and back would take an empty `volume` along, and leave one behind if the way back keeps empty parents.
 */
function roomTest(target: Path, source: Path, back: Transfer): UndoTest {
  const keptSteps = back.sources[0]?.keptSteps ?? Infinity;
  const parents = target.map((_, length) => target.slice(0, length)).slice(1);
  const ownParents = parents.filter((parent) => !isWithin(source.slice(0, -1), parent));
  if (source.length > 0 && isWithin(target, source)) return () => false;
  return (item) =>
    isMap(item) &&
    ownParents.every((path) => {
      const parent = valueAlong(item, path);
      return parent === undefined ? path.length > keptSteps : isMap(parent) && Object.keys(parent).length > 0;
    });
}

function valueTest(forward: Transfer, back: Transfer, rule: Rule): UndoTest {
  const reshaping = rule.kind === "move" ? rule.reshaping : undefined;
  if (rule.kind === "move" && reshaping === undefined) return () => back.targets.length > 0;
  if (reshaping?.kind === "key") {
    return (value) =>
      Array.isArray(value) ? isSortedList(value, reshaping) : isMap(value) && isPlainMap(value, reshaping);
  }
  // What is left converts scalars or short lists, so the way back costs little.
  return (value) => {
    const [converted] = forward.convert([value]);
    return converted !== undefined && isEqual(back.convert([converted])[0], value);
  };
}

/** A map loses only its null entries in a list, and an entry's own field of the key's name. */
function isPlainMap(map: Values, { key, value }: KeyOptions): boolean {
  for (const name in map) {
    const entry = map[name];
    if (entry === null || (value === undefined && (!isMap(entry) || Object.hasOwn(entry, key)))) return false;
  }
  return true;
}

/** A list comes back from a map sorted, with keys that are strings, and with only the `value` field if one is named. */
function isSortedList(list: Value[], { key, value }: KeyOptions): boolean {
  let previous: string | undefined;
  for (const item of list) {
    if (!isMap(item)) return false;
    const name = getOwn(item, key);
    if (typeof name !== "string" || (previous !== undefined && compareStrings(previous, name) >= 0)) return false;
    if (value !== undefined && (Object.keys(item).length !== 2 || (getOwn(item, value) ?? null) === null)) return false;
    previous = name;
  }
  return true;
}
