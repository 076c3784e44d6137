import type { ObjectConverter } from "../../conversion/object-converter.js";
import { type FieldSet, formatFieldSet, isEmpty, parseFieldSet, union } from "../../conversion/ownership/field-set.js";
import { contentOf, convertObject } from "../../releases/custom-object.js";
import { splitApiVersion } from "../../values/names.js";
import { listAt, stringAt } from "../../values/path.js";
import { isMap, type Values } from "../../values/value.js";

/** Gives the fields of `object`, in its own version, that come from some fields of another version. */
export type Translate = (object: Values, fields: FieldSet, apiVersion: string) => FieldSet;

export function translateWith(converter: ObjectConverter): Translate {
  return (object, fields, apiVersion) => {
    const values = { from: contentOf(convertObject(converter, object, apiVersion)), to: contentOf(object) };
    const [from, to] = [apiVersion, stringAt(object, "apiVersion") ?? ""].map((each) => splitApiVersion(each).version);
    const translated = converter.translate(fields, values, { from: from ?? "", to: to ?? "" });
    const metadata = fields.children.get("f:metadata");
    if (metadata) translated.children.set("f:metadata", metadata);
    return translated;
  };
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
    if (!isEmpty(fields)) entries.set(key, { entry, fields: other ? union(other, fields) : fields });
  }
  const moved = [...entries.values()].map(({ entry, fields }) => ({
    ...entry,
    apiVersion,
    fieldsV1: formatFieldSet(fields),
  }));
  // An empty list would mean "leave them as they are".
  return moved.length > 0 ? moved : [{}];
}
