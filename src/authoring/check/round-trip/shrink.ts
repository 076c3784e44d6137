import type { SchemaNode } from "../../../schema/types.js";
import { shapeOfKey } from "../../../values/shape.js";
import { isEqual, isMap, type Value, type Values } from "../../../values/value.js";

/** Bounds the work on one failure. */
const MOST_TRIES = 3000;
const SIMPLE_KEYS = ["a", "b", "c"];
const SIMPLE_SCALARS_TRIED = 12;

interface ShrinkOptions {
  root: SchemaNode;
  /** The scalars that a node admits, simplest first. */
  scalarsOf: (node: SchemaNode) => readonly Value[];
  /** Whether the values are valid and still show the failure. */
  stillFails: (values: Values) => boolean;
}

/** Removes and simplifies parts of failing values until no single change leaves the failure in place. */
export function shrink(values: Values, { root, scalarsOf, stillFails }: ShrinkOptions): Values {
  function* smaller(value: Value, node: SchemaNode | undefined): Generator<Value> {
    if (Array.isArray(value)) {
      for (const index of value.keys()) yield value.toSpliced(index, 1);
      for (const [index, item] of value.entries()) {
        for (const simpler of smaller(item, node?.items)) yield value.with(index, simpler);
      }
    } else if (isMap(value)) {
      const entries = Object.entries(value);
      for (const index of entries.keys()) yield Object.fromEntries(entries.toSpliced(index, 1));
      const freeKey = SIMPLE_KEYS.find((key) => !Object.hasOwn(value, key) && !node?.properties.has(key));
      for (const [index, [key, item]] of entries.entries()) {
        const canRename = freeKey !== undefined && !node?.properties.has(key) && !SIMPLE_KEYS.includes(key);
        if (canRename) yield Object.fromEntries(entries.with(index, [freeKey, item]));
        for (const simpler of smaller(item, shapeOfKey(node, key))) {
          yield Object.fromEntries(entries.with(index, [key, simpler]));
        }
      }
    } else {
      for (const simpler of (node ? scalarsOf(node) : ["a"]).slice(0, SIMPLE_SCALARS_TRIED)) {
        if (isEqual(simpler, value)) return;
        yield simpler;
      }
    }
  }

  function* candidates(value: Values): Generator<Value> {
    yield* smaller(value, root);
    // Strings that must be equal for the failure to show can only be simplified together.
    for (const text of repeatedStrings(value)) if (!SIMPLE_KEYS.includes(text)) yield replaced(value, text, "a");
  }

  let smallest = values;
  let tries = 0;
  for (let hasShrunk = true; hasShrunk;) {
    hasShrunk = false;
    for (const candidate of candidates(smallest)) {
      if (++tries > MOST_TRIES) return smallest;
      if (!isMap(candidate) || !stillFails(candidate)) continue;
      smallest = candidate;
      hasShrunk = true;
      break;
    }
  }
  return smallest;
}

function repeatedStrings(values: Values): string[] {
  const stringsIn = (value: Value): string[] => {
    if (typeof value === "string") return [value];
    return typeof value === "object" && value !== null ? Object.values(value).flatMap(stringsIn) : [];
  };
  return stringsIn(values).filter((text, index, all) => all.indexOf(text) < index);
}

function replaced(value: Value, text: string, simpler: string): Value {
  if (Array.isArray(value)) return value.map((item) => replaced(item, text, simpler));
  if (!isMap(value)) return value === text ? simpler : value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, replaced(item, text, simpler)]));
}
