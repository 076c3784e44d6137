import { clone, isMap, setOwn, type Value, type Values } from "../values/value.js";
import { keepsBareKeys } from "./node.js";
import { normalizeMetadata, RESOURCE_KEYS } from "./object-meta.js";
import type { SchemaNode } from "./types.js";

/** Prunes, defaults and copies in one pass. It gives `undefined` for a null that a map must drop. */
type Normalizer = (value: Value) => Value | undefined;

/**
 * Keys keep their order, and defaults follow them in the schema's order. It does the work of both of these:
 * https://github.com/kubernetes/apiextensions-apiserver/blob/v0.35.0/pkg/apiserver/schema/pruning/algorithm.go
 * https://github.com/kubernetes/apiextensions-apiserver/blob/v0.35.0/pkg/apiserver/schema/defaulting/algorithm.go
 */
export function compileNormalizer(root: SchemaNode): (value: Value) => Value {
  const normalize = compile(root);
  return (value) => normalize(value) ?? null;
}

/** Prunes as normalizing does, and applies no default. */
export function compilePruner(root: SchemaNode): (value: Value) => Value {
  return compileNormalizer(withoutDefaults(root));
}

function withoutDefaults(node: SchemaNode): SchemaNode {
  const properties = new Map([...node.properties].map(([key, child]) => [key, withoutDefaults(child)]));
  const [additional, items] = [node.additional, node.items].map((child) => child && withoutDefaults(child));
  return { ...node, properties, additional, items, default: undefined };
}

function compile(node: SchemaNode): Normalizer {
  const normalizeMap = compileMap(node);
  const normalizeItem = node.items ? compile(node.items) : node.keepsUnknown ? clone : withEmptyMaps;
  const fallback = node.default;
  const normalize: Normalizer = (value) => {
    if (typeof value !== "object") return value;
    if (value === null) return node.nullable ? null : fallback === undefined ? undefined : normalize(fallback);
    return Array.isArray(value) ? value.map((item) => normalizeItem(item) ?? null) : normalizeMap(value);
  };
  return normalize;
}

function compileMap(node: SchemaNode): (map: Values) => Values {
  const fields = new Map<string, { normalize: Normalizer; hasDefault: boolean }>();
  const defaults: { key: string; fallback: Value; normalize: Normalizer }[] = [];
  for (const [key, child] of node.properties) {
    const normalize = node.isEmbeddedResource && key === "metadata" ? compileMetadata(child) : compile(child);
    fields.set(key, { normalize, hasDefault: child.default !== undefined });
    if (child.default !== undefined) defaults.push({ key, fallback: child.default, normalize });
  }
  for (const key of node.isEmbeddedResource ? RESOURCE_KEYS : []) {
    const normalize = key === "metadata" ? normalizeMetadata : clone;
    if (!fields.has(key)) fields.set(key, { normalize, hasDefault: false });
  }
  const normalizeOther = compileOtherKeys(node);
  return (map) => {
    const result: Values = {};
    let missingDefaults = defaults.length;
    for (const key in map) {
      const field = fields.get(key);
      const value = (field?.normalize ?? normalizeOther)?.(map[key] ?? null);
      if (value === undefined) continue;
      setOwn(result, key, value);
      if (field?.hasDefault) missingDefaults--;
    }
    if (missingDefaults === 0) return result;
    for (const { key, fallback, normalize } of defaults) {
      if (!Object.hasOwn(result, key)) setOwn(result, key, normalize(fallback) ?? null);
    }
    return result;
  };
}

function compileOtherKeys(node: SchemaNode): Normalizer | undefined {
  if (node.additional) return compile(node.additional);
  if (keepsBareKeys(node)) return withEmptyMaps;
  return node.keepsUnknown ? clone : undefined;
}

/** ObjectMeta decides which keys stay. The schema only adds defaults. */
function compileMetadata(node: SchemaNode): Normalizer {
  const normalize = compile(keepingEverything(node));
  return (value) => normalize(value === null ? null : normalizeMetadata(value));
}

function keepingEverything(node: SchemaNode): SchemaNode {
  const properties = new Map([...node.properties].map(([key, child]) => [key, keepingEverything(child)]));
  return { ...node, properties, items: node.items && keepingEverything(node.items), keepsUnknown: true };
}

/** What pruning leaves of a value that no schema describes. */
function withEmptyMaps(value: Value): Value {
  if (Array.isArray(value)) return value.map(withEmptyMaps);
  return isMap(value) ? {} : value;
}
