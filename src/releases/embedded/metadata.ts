import { isDnsLabel, isDnsSubdomain, isLabelKey, isLabelValue } from "../../kube/names.js";
import type { FieldError } from "../../values/errors.js";
import { listAt, stringAt, stringMapAt } from "../../values/path.js";
import type { Values } from "../../values/value.js";
import { keyOf } from "../identity.js";
import { invalid } from "./failures.js";

const MAX_ANNOTATION_BYTES = 256 * 1024;

/** Fails with 422 on metadata that kube-apiserver refuses for any kind of object. */
export function assertValidMetadata(release: Values, previous?: Values): void {
  const errors: FieldError[] = [];
  const refuse = (field: string, text: string, rule: string): void => {
    const message = `Invalid value: ${JSON.stringify(text)}: must be ${rule}`;
    errors.push({ field: `metadata.${field}`, reason: "FieldValueInvalid", message });
  };
  const { namespace, name } = keyOf(release);
  if (!isDnsSubdomain(name)) refuse("name", name, "a lowercase RFC 1123 subdomain");
  if (!isDnsLabel(namespace)) refuse("namespace", namespace, "a lowercase RFC 1123 label");

  for (const [key, value] of Object.entries(stringMapAt(release, "metadata", "labels"))) {
    if (!isLabelKey(key)) refuse("labels", key, "a qualified name");
    if (!isLabelValue(value)) refuse("labels", value, "a valid label value");
  }

  let bytes = 0;
  for (const [key, value] of Object.entries(stringMapAt(release, "metadata", "annotations"))) {
    if (!isLabelKey(key.toLowerCase())) refuse("annotations", key, "a qualified name");
    bytes += Buffer.byteLength(key + value);
  }
  if (bytes > MAX_ANNOTATION_BYTES) {
    const message = `Too long: may not be more than ${MAX_ANNOTATION_BYTES} bytes`;
    errors.push({ field: "metadata.annotations", reason: "FieldValueTooLong", message });
  }

  for (const owner of listAt(release, "metadata", "ownerReferences")) {
    for (const key of ["apiVersion", "kind", "name", "uid"]) {
      if (!stringAt(owner, key)) refuse(`ownerReferences.${key}`, "", "set");
    }
  }

  const finalizers = finalizersOf(release);
  for (const finalizer of finalizers) if (!isLabelKey(finalizer)) refuse("finalizers", finalizer, "a qualified name");
  if (previous && isBeingDeleted(previous) && finalizers.some((added) => !finalizersOf(previous).includes(added))) {
    const message = "Forbidden: no new finalizers can be added if the object is being deleted";
    errors.push({ field: "metadata.finalizers", reason: "FieldValueForbidden", message });
  }
  if (errors.length > 0) throw invalid(name, errors);
}

export function finalizersOf(release: Values): string[] {
  return listAt(release, "metadata", "finalizers").filter((finalizer) => typeof finalizer === "string");
}

export function isBeingDeleted(release: Values): boolean {
  return stringAt(release, "metadata", "deletionTimestamp") !== undefined;
}
