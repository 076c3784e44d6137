// What a CRD's conversions see of an object's metadata. It is converted as a field like any other, but only in a package
// that mentions it, so that the others do not pay for it.

import { mapAt } from "../values/path.js";
import type { PathPattern } from "../values/path-pattern.js";
import { stringifyJson } from "../values/json.js";
import { filterKeys, isEqual, isMap, type Value, type Values } from "../values/value.js";
import type { VersionSource } from "./types.js";

const READ_ONLY = ["name", "namespace"];
/** https://kubernetes.io/docs/tasks/extend-kubernetes/custom-resources/custom-resource-definition-versioning/#permissible-mutations */
export const WRITABLE_METADATA = ["labels", "annotations"];

const name = { type: "string", minLength: 1, maxLength: 63, pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?$" };
const label = { type: "string", maxLength: 63, pattern: "^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$" };
const METADATA_SCHEMA = {
  type: "object",
  properties: {
    name: { type: "string", minLength: 1 },
    namespace: name,
    labels: { type: "object", additionalProperties: label },
    annotations: { type: "object", additionalProperties: { type: "string" } },
  },
};

export function usesMetadata({ conversion: { rules, to = "", from = "" } }: VersionSource): boolean {
  const inRule = /["{]metadata[.[]/.test(stringifyJson(rules.map(({ fields }) => fields)));
  // `.spec.template.metadata` is another object's, and may not be told from `$root.metadata`. That only costs time.
  return inRule || /\bmetadata\b/.test(to + from);
}

export function withMetadataSchema(schema: Values): Values {
  return { ...schema, properties: { ...mapAt(schema, "properties"), metadata: METADATA_SCHEMA } };
}

export function isReadOnlyMetadata([first, second]: PathPattern): boolean {
  return first === "metadata" && !WRITABLE_METADATA.some((key) => key === second);
}

/** The part of an object's metadata that conversions see. */
export function convertibleMetadata(metadata: Values | undefined): Values {
  const isSet = (value: Value | undefined): boolean => (value ?? null) !== null && !isEqual(value, {});
  return filterKeys(metadata, (key) => [...READ_ONLY, ...WRITABLE_METADATA].includes(key) && isSet(metadata?.[key]));
}

/** An object's metadata with the labels and annotations that a conversion left. */
export function withConvertedMetadata(metadata: Values | undefined, converted: Value | undefined): Values {
  const written = convertibleMetadata(isMap(converted) ? converted : {});
  const isWritable = (key: string): boolean => WRITABLE_METADATA.includes(key);
  return { ...filterKeys(metadata, (key) => !isWritable(key)), ...filterKeys(written, isWritable) };
}

/** The first field of `metadata` that a template has changed though it may not. */
export function findForbiddenChange(before: Values, after: Values): string | undefined {
  const old = mapAt(before, "metadata") ?? {};
  const current = mapAt(after, "metadata") ?? {};
  const keys = [...Object.keys(old), ...Object.keys(current)];
  return keys.find((key) => !WRITABLE_METADATA.includes(key) && !isEqual(old[key], current[key]));
}
