import { setOwn, type Value, type Values } from "../../values/value.js";
import { fail } from "../failure.js";
import type { Budget } from "../limits.js";
import { isNothing, isStandIn, standInMap } from "../typed/absence.js";
import { toUnicode } from "./bytes.js";
import { Boxed, Float, Int, isGoMap, isNilList, isString, NIL_MAP, Struct, Text, textOf, withTypeOf } from "./value.js";
import type { GoMap, GoValue } from "./value.js";

export function deepCopy(value: GoValue, budget: Budget, depth = 0): GoValue {
  if (typeof value !== "object" || value === null || value instanceof Boxed || isNilList(value)) return value;
  if (Array.isArray(value)) {
    budget.descend(depth, value.length);
    const items = value.map((item) => deepCopy(item, budget, depth + 1));
    budget.lineage?.copied(value, items);
    return withTypeOf(value, items);
  }
  const keys = Object.keys(value);
  budget.descend(depth, 2 * keys.length);
  const copy: GoMap = keys.length === 0 && isStandIn(value) ? standInMap() : {};
  for (const key of keys) setOwn(copy, key, deepCopy(value[key], budget, depth + 1));
  budget.lineage?.copied(value, copy);
  return withTypeOf(value, copy);
}

/** A scalar as JSON holds it. */
export function unbox(value: GoValue): Value {
  if (typeof value === "string") return toUnicode(value);
  if (typeof value === "boolean" || typeof value === "bigint") return value;
  if (typeof value === "number") return Number.isFinite(value) ? value : fail("infinity and NaN have no JSON form");
  if (value instanceof Text) return toUnicode(value.text);
  if (value instanceof Int || value instanceof Float) return value.value;
  return value instanceof Struct ? value.toJson() : null;
}

/**
 * A copy in plain JSON, without what is missing. `fixBytes` deals with bytes that are not UTF-8. The budget pays for
 * writing it out.
 */
export function toPlain(value: GoValue, fixBytes: (text: string) => string, budget: Budget, depth = 0): Value {
  if (isNilList(value) || value === NIL_MAP) return null;
  if (Array.isArray(value)) {
    budget.descend(depth, value.length * (2 + (depth >> 2)));
    return value.filter((item) => !isNothing(item)).map((item) => toPlain(item, fixBytes, budget, depth + 1));
  }
  if (!isGoMap(value)) {
    const scalar = isString(value) ? fixBytes(textOf(value)) : unbox(value);
    if (typeof scalar === "string") budget.spend(scalar.length >> 2);
    return scalar;
  }
  const keys = Object.keys(value);
  budget.descend(depth, keys.length * (4 + (depth >> 2)));
  const map: Values = {};
  for (const key of keys) {
    budget.spend(key.length >> 2);
    if (!isNothing(value[key])) setOwn(map, key, toPlain(value[key], fixBytes, budget, depth + 1));
  }
  return map;
}
