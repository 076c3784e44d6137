import type { TemplateRun } from "../run/run.js";
import { Float, floatOf, Int, integerOf, isGoMap, isNil, isNilList, isString, Struct, Text } from "./value.js";
import { textOf, typeOf, type GoValue } from "./value.js";

/** What `if` makes of a value: https://pkg.go.dev/text/template#IsTrue. Sprig's `empty` is its opposite. */
export function isTrue(value: GoValue, run: TemplateRun): boolean {
  if (typeof value !== "object" || value === null) return Boolean(value) || Number.isNaN(value);
  if (Array.isArray(value)) return value.length > 0;
  if (value instanceof Text) return !value.isNothing && value.text !== "";
  if (value instanceof Int || value instanceof Float) return value.value !== 0;
  return !isGoMap(value) || run.sizeOf(value) > 0;
}

/** Go's `reflect.DeepEqual`. In a conversion all numbers are of one type, and so are all lists and all maps. */
export function isDeepEqual(left: GoValue, right: GoValue, run: TemplateRun, depth = 0): boolean {
  if (typeof left === "string") run.spend(left.length >> 8);
  if (left === right) return true;
  if (isString(left)) return isString(right) && textOf(left) === textOf(right);
  if (isNil(left) || isNil(right)) return isNil(left) && isNil(right);
  if (!run.isTyped && (typeOf(left) !== typeOf(right) || isNilList(left) !== isNilList(right))) return false;
  if (Array.isArray(left)) {
    if (!Array.isArray(right) || left.length !== right.length) return false;
    run.descend(depth, left.length);
    return left.every((item, i) => isDeepEqual(item, right[i], run, depth + 1));
  }
  if (isGoMap(left)) {
    if (!isGoMap(right)) return false;
    const keys = Object.keys(left);
    const { length } = Object.keys(right);
    run.descend(depth, keys.length + length);
    const isShared = (key: string): boolean =>
      Object.hasOwn(right, key) && isDeepEqual(left[key], right[key], run, depth + 1);
    return keys.length === length && keys.every(isShared);
  }
  if (left instanceof Struct) return right instanceof Struct && left.toString() === right.toString();
  const number = integerOf(left) ?? floatOf(left);
  return number !== undefined && number === (integerOf(right) ?? floatOf(right));
}
