import type { Value } from "../values/value.js";
import { keepsBareKeys } from "./node.js";
import type { SchemaNode } from "./types.js";

type NormalizedTest = (value: Value) => boolean;

/** A test, much cheaper than a copy, that pruning and defaulting would change nothing. It may miss some such values. */
export function compileIsNormalized(node: SchemaNode): NormalizedTest {
  const fields = new Map<string, { isNormalized: NormalizedTest; hasDefault: boolean }>();
  for (const [key, child] of node.properties) {
    fields.set(key, { isNormalized: compileIsNormalized(child), hasDefault: child.default !== undefined });
  }
  const defaultCount = [...fields.values()].filter(({ hasDefault }) => hasDefault).length;
  const isOpen: NormalizedTest = () => node.keepsUnknown;
  const isOther = node.additional ? compileIsNormalized(node.additional) : keepsBareKeys(node) ? () => false : isOpen;
  const isItem = node.items ? compileIsNormalized(node.items) : isOpen;
  return (value) => {
    if (typeof value !== "object") return true;
    if (value === null) return node.nullable;
    if (Array.isArray(value)) return value.every(isItem);
    let missingDefaults = defaultCount;
    for (const key in value) {
      const field = fields.get(key);
      const item = value[key] ?? null;
      if (field?.hasDefault) missingDefaults--;
      const isScalar = typeof item !== "object";
      if (!(field ? isScalar || field.isNormalized(item) : isOther(item))) return false;
    }
    return missingDefaults === 0 && !node.isEmbeddedResource;
  };
}
