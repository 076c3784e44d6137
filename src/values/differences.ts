import type { Path } from "./path.js";
import { getOwn, isEqual, isMap, type Value } from "./value.js";

/** The deepest paths at which two values differ. Lists of equal length are compared item by item, others as a whole. */
export function differences(left: Value | undefined, right: Value | undefined, path: Path = []): Path[] {
  if (isEqual(left, right)) return [];
  if (isMap(left) && isMap(right)) {
    const keys = new Set([...Object.keys(left), ...Object.keys(right)]);
    return [...keys].flatMap((key) => differences(getOwn(left, key), getOwn(right, key), [...path, key]));
  }
  if (Array.isArray(left) && Array.isArray(right) && left.length === right.length) {
    return left.flatMap((item, index) => differences(item, right[index], [...path, index]));
  }
  return [path];
}
