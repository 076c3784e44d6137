import { annotationsFit, MAX_ANNOTATION_BYTES } from "../../apimachinery/annotations.js";
import { isBeingDeleted } from "../../apimachinery/metadata.js";
import type { FieldError } from "../../errors/errors.js";
import { isDnsLabel, isDnsSubdomain, isLabelKey, isLabelValue } from "../../apimachinery/names.js";
import { listAt, mapAt, stringAt, stringMapAt } from "../../values/path.js";
import type { Values } from "../../values/value.js";
import { finalizersOf } from "../application-metadata.js";
import { keyOf } from "../identity.js";
import { invalidRelease } from "./failures.js";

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

  const annotations = stringMapAt(release, "metadata", "annotations");
  for (const key of Object.keys(annotations)) {
    if (!isLabelKey(key.toLowerCase())) refuse("annotations", key, "a qualified name");
  }
  if (!annotationsFit(annotations)) {
    const message = `Too long: may not be more than ${MAX_ANNOTATION_BYTES} bytes`;
    errors.push({ field: "metadata.annotations", reason: "FieldValueTooLong", message });
  }

  for (const owner of listAt(release, "metadata", "ownerReferences")) {
    for (const key of ["apiVersion", "kind", "name", "uid"]) {
      if (!stringAt(owner, key)) refuse(`ownerReferences.${key}`, "", "set");
    }
  }

  const finalizers = finalizersOf(mapAt(release, "metadata"));
  for (const finalizer of finalizers) if (!isLabelKey(finalizer)) refuse("finalizers", finalizer, "a qualified name");
  if (
    previous &&
    isBeingDeleted(previous) &&
    finalizers.some((added) => !finalizersOf(mapAt(previous, "metadata")).includes(added))
  ) {
    const message = "Forbidden: no new finalizers can be added if the object is being deleted";
    errors.push({ field: "metadata.finalizers", reason: "FieldValueForbidden", message });
  }
  if (errors.length > 0) throw invalidRelease(name, errors);
}
