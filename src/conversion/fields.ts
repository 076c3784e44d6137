import type { SchemaNode } from "../schema/types.js";
import type { Values } from "../values/value.js";

/** The schema of a key's value. There is none in a free-form object, or for a key that would be pruned. */
export function childNode(node: SchemaNode | undefined, key: string): SchemaNode | undefined {
  return node?.properties.get(key) ?? node?.additional;
}

/** Whether a schema has no place for a key, so that it would be pruned. */
export function lacksKey(node: SchemaNode, key: string): boolean {
  return !node.properties.has(key) && node.additional === undefined && !node.keepsUnknown;
}

/** At the top of the values, these keys belong to the platform: `_version`, `_cluster` and the like. */
export function isReservedKey(key: string): boolean {
  return key.startsWith("_");
}

export function withoutReservedKeys(values: Values): Values {
  if (!Object.keys(values).some(isReservedKey)) return values;
  return Object.fromEntries(Object.entries(values).filter(([key]) => !isReservedKey(key)));
}
