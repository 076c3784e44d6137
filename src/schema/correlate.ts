import { canonicalJson } from "../values/json.js";
import { shapeOfKey } from "../values/shape.js";
import { getOwn, isEqual, isMap, type Value, type Values } from "../values/value.js";
import type { SchemaNode } from "./types.js";

/** What the old value had under a key. */
export function oldField(old: Value | undefined, key: string): Value | undefined {
  return isMap(old) ? getOwn(old, key) : undefined;
}

/**
 * Gives a function that finds the old form of an item. Only the items of an `x-kubernetes-list-type: map` have one:
 * the first old item with the same keys.
 */
export function oldItemFinder(node: SchemaNode, old: Value | undefined): (item: Value) => Value | undefined {
  if (node.listType !== "map" || !Array.isArray(old)) return () => undefined;
  const byKey = new Map<string | undefined, Value>();
  for (const item of old) {
    const key = isMap(item) ? identityOf(node, item) : undefined;
    if (key !== undefined && !byKey.has(key)) byKey.set(key, item);
  }
  return (item) => (isMap(item) ? byKey.get(identityOf(node, item)) : undefined);
}

/** An item whose keys are not all there, or not all scalars, has none. */
function identityOf(list: SchemaNode, item: Values): string | undefined {
  const parts = list.listMapKeys.map((key) => getOwn(item, key) ?? null);
  return parts.some((part) => typeof part === "object") ? undefined : canonicalJson(parts);
}

/**
 * Whether an update leaves a value alone, so that its faults are forgiven. The order of a map list does not count.
 * Kubernetes takes an object with keys that no schema describes for changed; Helm values get the plain answer.
 */
export function isUnchanged(node: SchemaNode, value: Value, old: Value | undefined): boolean {
  if (Array.isArray(value)) {
    const { items } = node;
    if (node.listType !== "map" || items === undefined) return isEqual(value, old);
    if (!Array.isArray(old) || old.length !== value.length) return false;
    if (node.dialect === "helm" && isEqual(value, old)) return true;
    const findOld = oldItemFinder(node, old);
    return value.every((item) => isUnchanged(items, item, findOld(item)));
  }
  if (!isMap(value)) return value === old;
  if (!isMap(old) || Object.keys(old).length !== Object.keys(value).length) return false;
  return Object.entries(value).every(([key, item]) => {
    const child = shapeOfKey(node, key);
    if (child !== undefined) return isUnchanged(child, item, getOwn(old, key));
    return node.dialect === "helm" && isEqual(item, getOwn(old, key));
  });
}
