import type { SchemaNode } from "../schema/types.js";
import { shapeOfKey } from "../values/shape.js";
import { filterKeys, isMap, type Value, type Values } from "../values/value.js";

/** Whether a schema has no place for a key, so that it would be pruned. */
export function lacksKey(node: SchemaNode, key: string): boolean {
  return !node.properties.has(key) && node.additional === undefined && !node.keepsUnknown;
}

/** The keys that users have chosen anywhere in a value, as opposed to the names of properties. */
export function mapKeysIn(value: Value, node: SchemaNode | undefined, keys = new Set<string>()): Set<string> {
  if (Array.isArray(value)) for (const item of value) mapKeysIn(item, node?.items, keys);
  for (const [key, item] of isMap(value) ? Object.entries(value) : []) {
    if (!node?.properties.has(key)) keys.add(key);
    mapKeysIn(item, shapeOfKey(node, key), keys);
  }
  return keys;
}

/** At the top of the values, these keys belong to the platform: `_version`, `_cluster` and the like. */
export function isReservedKey(key: string): boolean {
  return key.startsWith("_");
}

export function withoutReservedKeys(values: Values): Values {
  return Object.keys(values).some(isReservedKey) ? filterKeys(values, (key) => !isReservedKey(key)) : values;
}

export function hasType(value: Value, type: SchemaNode["type"]): boolean {
  const isInteger = typeof value === "bigint" || Number.isInteger(value);
  if (type === "object") return isMap(value);
  if (type === "array") return Array.isArray(value);
  if (type === "integer") return isInteger;
  if (type === "int-or-string") return isInteger || typeof value === "string";
  return type === undefined || typeof value === type || (type === "number" && isInteger);
}
