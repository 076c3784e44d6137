import type { SchemaNode } from "../../../schema/types.js";
import { groupBy } from "../../../host/group-by.js";
import { stringsAt } from "../../../values/path.js";
import { shapeOfKey } from "../../../values/shape.js";
import { isEqual, isMap, type Value, type Values } from "../../../values/value.js";

/** Bounds the work on one failure. Trying a candidate costs as much as it has parts. */
const MAX_PARTS_TRIED = 100_000;
/** In a longer list or map, only the first few runs of each length are tried, since its length may be the cause. */
const LONG = 32;
const RUNS_TRIED_WHEN_LONG = 4;
const SIMPLE_KEYS = ["a", "b", "c"];
const SIMPLE_SCALARS_TRIED = 12;

interface Simplicity {
  root: SchemaNode;
  /** The scalars that a node admits, simplest first. */
  scalarsOf: (node: SchemaNode) => readonly Value[];
}

/** Offers candidates, is told of each whether it still fails, and returns the smallest form of what it works on. */
type ShrinkSearch<T> = Generator<Value, T, boolean>;
/** Gives the whole values with one part replaced. */
type WithPart<T> = (part: T) => Value;

/** Removes and simplifies parts of failing values until no single change leaves the failure in place. */
export function shrink(values: Values, options: Simplicity & { stillFails: (values: Values) => boolean }): Values {
  const search = new Shrinker(options, { renamesKeys: true }).search(values);
  let smallest = values;
  let partsTried = 0;
  for (let step = search.next(); !step.done && partsTried < MAX_PARTS_TRIED;) {
    partsTried += complexityOf(step.value);
    const fails = isMap(step.value) && options.stillFails(step.value);
    if (fails && isMap(step.value)) smallest = step.value;
    step = search.next(fails);
  }
  return smallest;
}

/** As `shrink`, for a test that takes long. It only removes parts, and stops after some tries. */
export async function shrinkSlowly(
  values: Values,
  options: { root: SchemaNode; maxTries: number; stillFails: (values: Values) => Promise<boolean> },
): Promise<Values> {
  const search = new Shrinker({ root: options.root, scalarsOf: () => [] }, { renamesKeys: false }).search(values);
  let smallest = values;
  for (let step = search.next(), tries = 0; !step.done && tries < options.maxTries; tries++) {
    const fails = isMap(step.value) && (await options.stillFails(step.value));
    if (fails && isMap(step.value)) smallest = step.value;
    step = search.next(fails);
  }
  return smallest;
}

/**
 * Each search yields a candidate and is resumed with whether that still fails. So one class serves both `shrink` and
 * `shrinkSlowly`, whose test is asynchronous.
 */
class Shrinker {
  constructor(
    private readonly simplicity: Simplicity,
    private readonly options: { renamesKeys: boolean },
  ) {}

  *search(values: Values): ShrinkSearch<void> {
    for (let smallest: Value = values, before: Value | undefined; !isEqual(before, smallest);) {
      before = smallest;
      smallest = yield* this.#value(smallest, this.simplicity.root, (whole) => whole);
      // Strings that must be equal for the failure to show can only be simplified together.
      for (const text of this.options.renamesKeys ? repeatedStrings(smallest) : []) {
        const candidate: Value = replaced(smallest, text, "a");
        if (!SIMPLE_KEYS.includes(text) && (yield candidate)) smallest = candidate;
      }
    }
  }

  *#value(value: Value, node: SchemaNode | undefined, withPart: WithPart<Value>): ShrinkSearch<Value> {
    if (Array.isArray(value)) return yield* this.#list(value, node, withPart);
    if (isMap(value)) return yield* this.#map(value, node, withPart);
    const withoutSchema = this.options.renamesKeys ? ["a"] : [];
    const simplest = node ? this.simplicity.scalarsOf(node) : withoutSchema;
    for (const simpler of simplest.slice(0, SIMPLE_SCALARS_TRIED)) {
      if (isEqual(simpler, value)) break;
      if (yield withPart(simpler)) return simpler;
    }
    return value;
  }

  *#list(list: Value[], node: SchemaNode | undefined, withPart: WithPart<Value>): ShrinkSearch<Value[]> {
    let items = yield* withFewerItems(list, withPart);
    const [first] = items;
    const filledWith = (item: Value): Value[] => items.map(() => item);
    // If only the number of items matters, they are simplified as one.
    if (first !== undefined && items.length > 2 && (yield withPart(filledWith(first)))) {
      return filledWith(yield* this.#value(first, node?.items, (item) => withPart(filledWith(item))));
    }
    for (const [index, item] of [...items.entries()]) {
      items = items.with(index, yield* this.#value(item, node?.items, (part) => withPart(items.with(index, part))));
    }
    return items;
  }

  *#map(map: Values, node: SchemaNode | undefined, withPart: WithPart<Value>): ShrinkSearch<Values> {
    const required = stringsAt(node?.source, "required").filter(
      (key) => node?.properties.get(key)?.default === undefined,
    );
    const only = (keys: string[]): [string, Value][] => {
      const kept = new Set([...required, ...keys]);
      return Object.entries(map).filter(([key]) => kept.has(key));
    };
    const optional = Object.keys(map).filter((key) => !required.includes(key));
    let entries = only(yield* withFewerItems(optional, (keys) => withPart(Object.fromEntries(only(keys)))));

    for (const [index, [oldKey, item]] of [...entries.entries()]) {
      const withEntry = (key: string, part: Value): Value =>
        withPart(Object.fromEntries(entries.with(index, [key, part])));
      const isTaken = (key: string): boolean => entries.some(([other]) => other === key) || !!node?.properties.has(key);
      const isFreeToChoose = this.options.renamesKeys && !node?.properties.has(oldKey) && !SIMPLE_KEYS.includes(oldKey);
      const simpleKey = isFreeToChoose ? SIMPLE_KEYS.find((key) => !isTaken(key)) : undefined;
      const key = simpleKey !== undefined && (yield withEntry(simpleKey, item)) ? simpleKey : oldKey;
      const simpler = yield* this.#value(item, shapeOfKey(node, key), (part) => withEntry(key, part));
      entries = entries.with(index, [key, simpler]);
    }
    return Object.fromEntries(entries);
  }
}

/** Removes all the items, then each half, each quarter and so on, down to single ones. */
function* withFewerItems<T>(all: T[], withPart: WithPart<T[]>): ShrinkSearch<T[]> {
  let items = all;
  for (let length = items.length; length > 0; length = length === 1 ? 0 : Math.ceil(length / 2)) {
    for (let start = 0, misses = 0; start < items.length;) {
      if (items.length > LONG && misses === RUNS_TRIED_WHEN_LONG) break;
      const fewer = items.toSpliced(start, length);
      // The removal of everything is the first that is tried.
      const isTried = fewer.length === 0 && length < all.length;
      if (!isTried && (yield withPart(fewer))) {
        items = fewer;
      } else {
        start += length;
        misses++;
      }
    }
  }
  return items;
}

function complexityOf(value: Value): number {
  if (typeof value !== "object" || value === null) return 1;
  return Object.values(value).reduce<number>((sum, part) => sum + complexityOf(part), 1);
}

function repeatedStrings(value: Value): string[] {
  const stringsIn = (part: Value): string[] => {
    if (typeof part === "string") return [part];
    return typeof part === "object" && part !== null ? Object.values(part).flatMap(stringsIn) : [];
  };
  return [...groupBy(stringsIn(value), (text) => text)].flatMap(([text, all]) => (all.length > 1 ? [text] : []));
}

function replaced(value: Value, text: string, simpler: string): Value {
  if (Array.isArray(value)) return value.map((item) => replaced(item, text, simpler));
  if (!isMap(value)) return value === text ? simpler : value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, replaced(item, text, simpler)]));
}
