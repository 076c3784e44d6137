import type { Path } from "../values/path.js";
import { clone, isMap, type Value, type Values } from "../values/value.js";

/** The keys that every Kubernetes object has. */
export const RESOURCE_KEYS: ReadonlySet<string> = new Set(["apiVersion", "kind", "metadata"]);

const STRINGS = ["name", "generateName", "namespace", "selfLink", "uid", "resourceVersion"];
const TIMES = ["creationTimestamp", "deletionTimestamp"];

/** The fields of ObjectMeta with their JSON types. */
export const metaFields: ReadonlyMap<string, string> = new Map([
  ...[...STRINGS, ...TIMES].map((name) => [name, "string"] as const),
  ["generation", "integer"],
  ["deletionGracePeriodSeconds", "integer"],
  ["labels", "object"],
  ["annotations", "object"],
  ["ownerReferences", "array"],
  ["finalizers", "array"],
  ["managedFields", "array"],
]);

const itemFields: ReadonlyMap<string, readonly string[]> = new Map([
  ["ownerReferences", ["apiVersion", "kind", "name", "uid", "controller", "blockOwnerDeletion"]],
  ["managedFields", ["manager", "operation", "apiVersion", "time", "fieldsType", "fieldsV1", "subresource"]],
]);

/**
 * An embedded resource's metadata as it is after a trip through ObjectMeta: no unknown fields and no empty ones.
 * https://github.com/kubernetes/apiextensions-apiserver/blob/v0.35.0/pkg/apiserver/schema/objectmeta/coerce.go
 */
export function normalizeMetadata(metadata: Value): Value {
  if (!isMap(metadata)) return clone(metadata ?? {});
  const result: Values = {};
  for (const [name, value] of Object.entries(metadata)) {
    if (metaFields.has(name) && !isEmpty(name, value)) result[name] = normalizeField(name, value);
  }
  return result;
}

function isEmpty(name: string, value: Value): boolean {
  if (value === null || (name === "generation" && value === 0)) return true;
  const type = metaFields.get(name);
  if (type === "string") return value === "";
  if (type === "array") return Array.isArray(value) && value.length === 0;
  return type === "object" && isMap(value) && Object.keys(value).length === 0;
}

function normalizeField(name: string, value: Value): Value {
  if (isMap(value)) return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, clone(item ?? "")]));
  if (!Array.isArray(value)) return value;
  const known = itemFields.get(name);
  return value.map((item) => {
    if (known === undefined || !isMap(item)) return clone(item ?? (known === undefined ? "" : {}));
    return clone(
      Object.fromEntries(Object.entries(item).filter(([key, part]) => known.includes(key) && part !== null)),
    );
  });
}

export function unknownMetadata(metadata: Value): Path[] {
  return Object.entries(isMap(metadata) ? metadata : {}).flatMap(([name, value]): Path[] => {
    if (!metaFields.has(name)) return [[name]];
    const known = itemFields.get(name);
    if (known === undefined || !Array.isArray(value)) return [];
    return value.flatMap((item, i) => {
      const unknown = Object.keys(isMap(item) ? item : {}).filter((key) => !known.includes(key));
      return unknown.map((key) => [name, i, key]);
    });
  });
}
