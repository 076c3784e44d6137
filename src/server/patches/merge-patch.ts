import { getOwn, isMap, setOwn, type Value, type Values } from "../../values/value.js";

/** RFC 7386. The target is left alone. */
export function applyMergePatch(target: Value | undefined, patch: Value): Value {
  if (!isMap(patch)) return patch;
  const merged: Values = isMap(target) ? { ...target } : {};
  for (const [key, change] of Object.entries(patch)) {
    if (change === null) delete merged[key];
    else setOwn(merged, key, applyMergePatch(getOwn(merged, key), change));
  }
  return merged;
}
