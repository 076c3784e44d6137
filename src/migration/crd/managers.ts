import { WRITABLE_METADATA } from "../../conversion/metadata.js";
import type { ObjectConverter } from "../../conversion/object-converter.js";
import {
  fieldsUnder,
  difference,
  type FieldSet,
  formatFieldSet,
  hasNoFields,
  parseFieldSet,
  union,
  withMembers,
} from "../../conversion/ownership/field-set.js";
import { contentOf, contentWithMetadataOf, convertObject } from "../../releases/custom-object.js";
import { splitApiVersion } from "../../apimachinery/names.js";
import { listAt, mapAt, stringAt } from "../../values/path.js";
import { isMap, type Values } from "../../values/value.js";

/** Gives the fields of `object`, in its own version, that come from some fields of another version. */
export type Translate = (object: Values, fields: FieldSet, apiVersion: string) => FieldSet;

export function translateWith(converter: ObjectConverter): Translate {
  const valuesOf = converter.usesMetadata ? contentWithMetadataOf : contentOf;
  return (object, fields, apiVersion) => {
    const values = { from: valuesOf(convertObject(converter, object, apiVersion)), to: valuesOf(object) };
    const from = splitApiVersion(apiVersion).version;
    const to = splitApiVersion(stringAt(object, "apiVersion") ?? "").version;
    // Finalizers, owners and whatever else of the metadata no conversion sees stay with their manager.
    const ownMetadata = fieldsUnder("metadata", fields);
    const unseen = difference(ownMetadata, labelsAndAnnotationsOf(values.from));
    return union(converter.translate(fields, values, { from, to }), unseen);
  };
}

function labelsAndAnnotationsOf(values: Values): FieldSet {
  const members = WRITABLE_METADATA.flatMap((name) => {
    const keys = Object.keys(mapAt(values, "metadata", name) ?? {});
    return keys.map((key) => ["f:metadata", `f:${name}`, `f:${key}`]);
  });
  return withMembers(members);
}

/** The managers that wrote the object through another version than its own, each with that version. */
export function managersOfOtherVersions(object: Values): string[] {
  const managers = listAt(object, "metadata", "managedFields").flatMap((entry) => {
    const apiVersion = stringAt(entry, "apiVersion");
    if (apiVersion === undefined || apiVersion === stringAt(object, "apiVersion")) return [];
    return `${stringAt(entry, "manager") ?? "unknown"} (${splitApiVersion(apiVersion).version})`;
  });
  return [...new Set(managers)];
}

/**
 * The object's `managedFields` with every entry in the object's own version. kube-apiserver cannot apply to an object
 * once an entry names a version that the CRD no longer has.
 */
export function movedManagers(object: Values, translate: Translate): Values[] {
  const apiVersion = stringAt(object, "apiVersion") ?? "";
  const entries = new Map<string, { entry: Values; fields: FieldSet }>();
  for (const entry of listAt(object, "metadata", "managedFields").filter(isMap)) {
    const written = stringAt(entry, "apiVersion") ?? apiVersion;
    const own = parseFieldSet(entry.fieldsV1);
    const fields = written === apiVersion ? own : translate(object, own, written);
    // A manager that has updated through two versions has an entry for each.
    const key = JSON.stringify([entry.manager, entry.operation, entry.subresource]);
    const other = entries.get(key)?.fields;
    if (!hasNoFields(fields)) entries.set(key, { entry, fields: other ? union(other, fields) : fields });
  }
  const moved = [...entries.values()].map(({ entry, fields }) => ({
    ...entry,
    apiVersion,
    fieldsV1: formatFieldSet(fields),
  }));
  // An empty list would mean "leave them as they are".
  return moved.length > 0 ? moved : [{}];
}
