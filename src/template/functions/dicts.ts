import { setOwn } from "../../values/value.js";
import { fail } from "../failure.js";
import { isTrue } from "../go/compare.js";
import { deepCopy } from "../go/copy.js";
import { sprint } from "../go/format.js";
import {
  describeGoType,
  isGoMap,
  isNil,
  isString,
  NIL_MAP,
  sortedKeys,
  stringList,
  textOf,
  type GoMap,
  type GoValue,
} from "../go/value.js";
import type { TemplateRun } from "../run/run.js";
import { isAbsent, isNothing, standInMap } from "../typed/absence.js";
import { WrittenKeys } from "../typed/written-keys.js";
import { isOwnText, NOTHING } from "../typed/fragment.js";
import { define, derived, missing, variadic, withMustVariants, type Builtin, type Builtins } from "./builtin.js";

/** Writes a key for `dict` and `set`. In a conversion, a loop must not write one key of the data twice. */
function put(map: GoMap, name: GoValue, value: GoValue, run: TemplateRun): void {
  if (run.isTyped && isAbsent(name)) {
    if (isAbsent(value)) return;
    fail("the key is missing");
  }
  const key = sprint(name, run);
  run.spend(2 + (key.length >> 4));
  if (run.isTyped && run.loop !== undefined && !isOwnText(name)) {
    run.writtenKeys ??= new WrittenKeys();
    run.writtenKeys.record(map, key, value, { offset: run.site.offset, loop: run.loop });
  }
  run.write(map, key, value);
}

function dict(pairs: GoValue[], run: TemplateRun): GoMap {
  run.spend(4);
  const map: GoMap = {};
  for (let i = 0; i < pairs.length; i += 2) put(map, pairs[i], i + 1 < pairs.length ? pairs[i + 1] : "", run);
  return map;
}

/** A function that copies a part of a map. `select` gives the keys to keep. */
function subset(select: (map: GoMap, names: string[]) => string[]): Builtin {
  const builtin = variadic(["map"], "string", (map, names, run) => {
    const keys = select(map, names);
    run.spend(keys.length);
    const result: GoMap = {};
    for (const key of keys) setOwn(result, key, map[key]);
    return result;
  });
  return derived(builtin, 0, standInMap);
}

function dig(args: GoValue[], run: TemplateRun): GoValue {
  if (args.length < 3) fail("expected at least 3 arguments: keys, a default and a map");
  const [fallback, root] = args.slice(-2);
  const keys = args
    .slice(0, -2)
    .map((key) => (isString(key) ? textOf(key) : fail(`a key is a string, not ${describeGoType(key)}`)));
  let value = root;
  for (const key of keys) {
    if (run.isTyped && isAbsent(value)) return fallback;
    if (!isGoMap(value)) fail(`expected a map, got ${describeGoType(value)}`);
    value = run.read(value, key);
    if (value === undefined) return fallback;
  }
  return value;
}

/**
 * Merges maps key by key. Without `overwrites`, a source only fills what is empty, and that includes false and 0:
 * `merge (dict "a" false) (dict "a" true)` has `a: true`. Sprig leaves this to `deepMerge` in
 * https://github.com/darccio/mergo/blob/v1.0.1/merge.go.
 */
function mergeInto(target: GoMap, source: GoMap, overwrites: boolean, run: TemplateRun, depth: number): void {
  const keys = Object.keys(source);
  run.descend(depth, 3 * keys.length);
  for (const key of keys) {
    const value = source[key];
    const present = Object.hasOwn(target, key) ? target[key] : undefined;
    run.writtenKeys?.carry(source, target, key);
    if (isGoMap(value) && isGoMap(present) && present !== NIL_MAP) {
      mergeInto(present, value, overwrites, run, depth + 1);
      if (isTrue(present, run)) continue;
    }
    if (isNothing(value) && Object.hasOwn(target, key)) continue;
    // Helm drops a null that it does not overwrite with. A conversion must not lose one.
    const fills = value === null ? run.isTyped && isNothing(present) : !isTrue(present, run);
    if (overwrites || fills) run.write(target, key, value);
  }
}

function merger(overwrites: boolean): Builtin {
  return variadic(["map"], "map", (first, sources, run) => {
    const target = first === NIL_MAP ? {} : first;
    for (const source of sources) mergeInto(target, source, overwrites, run, 0);
    return target;
  });
}

function sorted(map: GoMap, run: TemplateRun): string[] {
  const keys = sortedKeys(map);
  run.spend(4 * keys.length);
  return keys;
}

export const dicts: Builtins = {
  dict: variadic([], "any", dict),
  get: define(["map", "string"], (map, key, run) => {
    const value = run.read(map, key);
    if (value !== undefined) return value;
    return run.isTyped ? NOTHING : "";
  }),
  set: define(["map", "text", "any"], (map, key, value, run) => {
    if (map === NIL_MAP) fail("the map is missing");
    put(map, key, value, run);
    return map;
  }),
  unset: define(["map", "string"], (map, key, run) => {
    run.remove(map, key);
    return map;
  }),
  hasKey: define(["map", "string"], (map, key, run) => run.read(map, key) !== undefined || Object.hasOwn(map, key)),
  pluck: variadic(["string"], "map", (key, maps, run) => {
    return maps.map((map) => run.read(map, key)).filter((value) => value !== undefined);
  }),
  keys: variadic([], "map", (maps, run) => {
    if (run.isTyped && maps.length > 0 && maps.every(isAbsent)) return undefined;
    return stringList(maps.flatMap((map) => sorted(map, run)));
  }),
  values: derived(
    define(["map"], (map, run) => sorted(map, run).map((key) => map[key])),
    0,
    missing,
  ),
  pick: subset((map, names) => names.filter((name) => Object.hasOwn(map, name))),
  omit: subset((map, names) => Object.keys(map).filter((key) => !names.includes(key))),
  dig: variadic([], "any", dig),
  ...withMustVariants({
    merge: merger(false),
    mergeOverwrite: merger(true),
    deepCopy: define(["any"], (value, run) => {
      if (!isNil(value)) return deepCopy(value, run);
      if (!run.isTyped) fail("cannot copy nil");
      return value === null ? null : standInMap();
    }),
  }),
};
