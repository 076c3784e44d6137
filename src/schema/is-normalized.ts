import type { Value } from "../values/value.js";
import { keepsBareKeys } from "./node.js";
import type { SchemaNode } from "./types.js";

type Test = (value: Value) => boolean;

/** A test, much cheaper than a copy, that pruning and defaulting would change nothing. It may miss some such values. */
export function compileIsNormalized(node: SchemaNode): Test {
  const fields = new Map([...node.properties].map(([key, child]) => [key, compileIsNormalized(child)]));
  const defaulted = [...node.properties].filter(([, child]) => child.default !== undefined).map(([key]) => key);
  const isOpen: Test = () => node.keepsUnknown;
  const isOther = node.additional ? compileIsNormalized(node.additional) : keepsBareKeys(node) ? () => false : isOpen;
  const isItem = node.items ? compileIsNormalized(node.items) : isOpen;
  return (value) => {
    if (typeof value !== "object") return true;
    if (value === null) return node.nullable;
    if (Array.isArray(value)) return value.every(isItem);
    for (const key in value) if (!(fields.get(key) ?? isOther)(value[key] ?? null)) return false;
    for (const key of defaulted) if (!Object.hasOwn(value, key)) return false;
    return !node.isEmbeddedResource;
  };
}
