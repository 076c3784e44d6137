import { deflateRawSync, inflateRawSync } from "node:zlib";
import { formatTime } from "../../kube/time.js";
import { annotationsFit, withAnnotation } from "../../apimachinery/annotations.js";
import { parseJson, stringifyJson } from "../../values/json.js";
import { listAt, mapAt, stringAt, stringMapAt, valueAt } from "../../values/path.js";
import { isMap, type Value, type Values } from "../../values/value.js";
import type { WorkScope } from "../types.js";

const MANAGED_FIELDS_ANNOTATION = "cozystack.io/managed-fields";
const FORMAT = 1;
/** A longer record is compressed. A shorter one is left for people to read, and costs a list less. */
const MAX_PLAIN_BYTES = 4 * 1024;
const MAX_STORED_BYTES = 64 * 1024;
/** Each write does some work for every entry. */
export const MAX_ENTRIES = 1000;
const MAX_INFLATED_BYTES = 2 * 1024 * 1024;

/** An entry of `metadata.managedFields` as it is stored: without the API group, which is the server's to choose. */
export type ManagedFieldsEntry = {
  manager: string;
  operation: "Apply" | "Update";
  version: string;
  time?: string;
  fields: Values;
};

/** The entries that a release records. A record that cannot be read is the same as none. */
export function readManagedFields(release: Values): ManagedFieldsEntry[] {
  const text = stringAt(release, "metadata", "annotations", MANAGED_FIELDS_ANNOTATION);
  if (text === undefined) return [];
  try {
    const record = parseJson(text);
    if (valueAt(record, "format") !== FORMAT) return [];
    const deflated = stringAt(record, "deflated");
    const entries = deflated === undefined ? listAt(record, "entries") : listAt(parseJson(inflate(deflated)));
    return entries.length <= MAX_ENTRIES && entries.every(isManagedFieldsEntry) ? entries : [];
  } catch {
    return [];
  }
}

function inflate(base64: string): string {
  return inflateRawSync(Buffer.from(base64, "base64"), { maxOutputLength: MAX_INFLATED_BYTES }).toString();
}

/** Clients decode entries into types of their own, so one bad time would break every list that holds it. */
export function isManagedFieldsEntry(entry: Value): entry is ManagedFieldsEntry {
  if (!isMap(entry)) return false;
  const { manager, operation, version, time, fields } = entry;
  return (
    typeof manager === "string" &&
    (operation === "Apply" || operation === "Update") &&
    typeof version === "string" &&
    (time === undefined || (typeof time === "string" && time.length === 20 && formatTime(new Date(time)) === time)) &&
    isMap(fields)
  );
}

/** A copy of the release that records the entries, or nothing if they do not fit beside its other annotations. */
export function withStoredManagedFields(release: Values, entries: ManagedFieldsEntry[]): Values | undefined {
  if (entries.length === 0) return withoutStoredManagedFields(release);
  const text = encode(entries);
  if (text === undefined) return undefined;
  const recorded = withAnnotation(release, MANAGED_FIELDS_ANNOTATION, text);
  return annotationsFit(stringMapAt(recorded, "metadata", "annotations")) ? recorded : undefined;
}

export function withoutStoredManagedFields(release: Values): Values {
  return withAnnotation(release, MANAGED_FIELDS_ANNOTATION, undefined);
}

function encode(entries: ManagedFieldsEntry[]): string | undefined {
  const plain = stringifyJson(entries);
  const bytes = Buffer.byteLength(plain);
  if (bytes <= MAX_PLAIN_BYTES) return `{"format":${FORMAT},"entries":${plain}}`;
  if (bytes > MAX_INFLATED_BYTES || entries.length > MAX_ENTRIES) return undefined;
  const text = stringifyJson({ format: FORMAT, deflated: deflateRawSync(plain).toString("base64") });
  return text.length > MAX_STORED_BYTES ? undefined : text;
}

/** An application with the `managedFields` of its release. Each entry is in the version that it was written in. */
export function withManagedFields({ backend }: WorkScope, application: Values, release: Values): Values {
  const managedFields = readManagedFields(release).map(({ manager, operation, version, time, fields }) => ({
    manager,
    operation,
    apiVersion: `${backend.group}/${version}`,
    ...(time !== undefined && { time }),
    fieldsType: "FieldsV1",
    fieldsV1: fields,
  }));
  if (managedFields.length === 0) return application;
  return { ...application, metadata: { ...mapAt(application, "metadata"), managedFields } };
}
