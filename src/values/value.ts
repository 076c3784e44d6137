/**
 * JSON data with exact integers: a whole number is a `number` while it is a safe integer, and a `bigint` beyond that.
 */
export type Value = null | boolean | number | bigint | string | Value[] | Values;

/**
 * A map of values. It is an ordinary object whose keys are users' text, so a key that comes from outside is read
 * with `getOwn` and written with `setOwn`.
 */
export interface Values {
  [key: string]: Value;
}

export function isMap(value: Value | undefined): value is Values {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Reads a key without seeing `constructor` and the other members of `Object.prototype`. */
export function getOwn<T>(map: Readonly<Record<string, T>>, key: string): T | undefined {
  return Object.hasOwn(map, key) ? map[key] : undefined;
}

/** Writes a key as data, even when it is `__proto__`. */
export function setOwn<T>(map: Record<string, T>, key: string, value: T): void {
  if (key === "__proto__") {
    Object.defineProperty(map, key, { value, enumerable: true, writable: true, configurable: true });
  } else {
    map[key] = value;
  }
}

/** A copy of a map with only some of its keys. Unlike `delete`, it leaves an object that V8 handles quickly. */
export function filterKeys(map: Readonly<Values> | undefined, isKept: (key: string) => boolean): Values {
  const kept: Values = {};
  for (const key in map) if (isKept(key)) setOwn(kept, key, map[key] ?? null);
  return kept;
}

/** A shallow copy that is to get more keys. V8 adds them far more slowly to the result of `{ ...map }`. */
export function copyMap(map: Readonly<Values> | undefined): Values {
  const copy: Values = {};
  for (const key in map) setOwn(copy, key, map[key] ?? null);
  return copy;
}

/** The one representation of an integer: a `number` when that is exact. */
export function narrowInteger(value: bigint): number | bigint {
  const number = Number(value);
  return Number.isSafeInteger(number) ? number : value;
}

export function clone<T extends Value>(value: T): T;
export function clone(value: Value): Value {
  if (Array.isArray(value)) return value.map(clone);
  if (!isMap(value)) return value;
  const copy: Values = {};
  for (const key in value) setOwn(copy, key, clone(value[key] ?? null));
  return copy;
}

/** Deep equality. The order of list items counts and the order of keys does not. */
export function isEqual(left: Value | undefined, right: Value | undefined): boolean {
  if (left === right) return true;
  if (typeof left !== "object" || typeof right !== "object" || left === null || right === null) return false;
  if (Array.isArray(left)) return Array.isArray(right) && haveEqualItems(left, right);
  return !Array.isArray(right) && haveEqualEntries(left, right);
}

function haveEqualItems(left: Value[], right: Value[]): boolean {
  if (left.length !== right.length) return false;
  for (let index = 0; index < left.length; index++) if (!isEqual(left[index], right[index])) return false;
  return true;
}

function haveEqualEntries(left: Values, right: Values): boolean {
  let size = 0;
  for (const key in left) {
    // An inherited member, such as `constructor`, equals no value. Only `__proto__` gives one, which looks like `{}`.
    if (!isEqual(left[key], key === "__proto__" ? getOwn(right, key) : right[key])) return false;
    size++;
  }
  return size === Object.keys(right).length;
}

/** Orders strings as Go does, by code point. JavaScript's own order differs above U+FFFF. */
export function compareStrings(left: string, right: string): number {
  const length = Math.min(left.length, right.length);
  for (let i = 0; i < length; i++) {
    if (left.charCodeAt(i) !== right.charCodeAt(i)) return (left.codePointAt(i) ?? 0) - (right.codePointAt(i) ?? 0);
  }
  return left.length - right.length;
}
