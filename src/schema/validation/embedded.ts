import { isDateTime } from "../../go/string-formats.js";
import { annotationsFit, MAX_ANNOTATION_BYTES } from "../../apimachinery/annotations.js";
import { isDnsLabel, isLabelKey, isLabelValue } from "../../apimachinery/names.js";
import { listAt, stringAt, stringMapAt } from "../../values/path.js";
import { isMap, type Value, type Values } from "../../values/value.js";
import { metaFields } from "../object-meta.js";
import type { SchemaNode } from "../types.js";
import { type Check, checkInside, fault, type Fault, invalidField, requiredField } from "./fault.js";
import { jsonTypeOf } from "./type.js";

const NAME_RULE = "at most 63 letters, digits, '-', '_' or '.', with a letter or digit at each end";
const QUALIFIED_NAME_RULE = `must be ${NAME_RULE}, after an optional DNS subdomain and '/'`;

export function compileEmbeddedResource(node: SchemaNode): Check | undefined {
  return node.isEmbeddedResource ? checkResource : undefined;
}

/**
 * `validateEmbeddedResource` in
 * https://github.com/kubernetes/apiextensions-apiserver/blob/v0.35.0/pkg/apiserver/schema/objectmeta/validation.go
 */
export const checkResource: Check = (resource, faults) => {
  if (!isMap(resource)) return;
  for (const key of ["apiVersion", "kind"]) {
    const value = resource[key];
    if (value === undefined) faults.push(requiredField(key));
    else if (typeof value !== "string") faults.push(invalidField(value, "must be a string", key));
    else if (value === "") faults.push(invalidField(value, "must not be empty", key));
    else if (key === "apiVersion" && value.split("/").length > 2) {
      faults.push(invalidField(value, `unexpected GroupVersion string: ${value}`, key));
    } else if (key === "kind" && !(isDnsLabel(value.toLowerCase()) && /^\D/.test(value))) {
      faults.push(invalidField(value, "may have mixed case, but should otherwise be a DNS-1035 label", key));
    }
  }
  if (resource.metadata !== undefined) checkInside("metadata", checkMetadata, resource.metadata, faults);
};

const checkMetadata: Check = (metadata, faults) => {
  if (!isMap(metadata) || !Object.entries(metadata).every(([name, value]) => isWellTyped(name, value))) {
    faults.push(invalidField(metadata, "must have the fields and types of ObjectMeta"));
    return;
  }
  for (const find of [nameFaults, labelFaults, ownerFaults, managerFaults]) {
    for (const found of find(metadata)) faults.push(found);
  }
};

function isWellTyped(name: string, value: Value): boolean {
  if (value === null || !metaFields.has(name)) return true;
  if (metaFields.get(name) !== jsonTypeOf(value)) return false;
  if (typeof value !== "object") return !name.endsWith("Timestamp") || isDateTime(String(value));
  const holdsText = isMap(value) || name === "finalizers";
  return Object.values(value).every((item) => (holdsText ? typeof item === "string" : isMap(item)));
}

function* nameFaults(metadata: Values): Generator<Fault> {
  for (const key of ["generateName", "name"]) {
    const name = stringAt(metadata, key) ?? "";
    if (key === "name" && (name === "." || name === "..")) yield invalidField(name, `may not be '${name}'`, key);
    for (const sign of ["/", "%"]) if (name.includes(sign)) yield invalidField(name, `may not contain '${sign}'`, key);
  }
  const namespace = stringAt(metadata, "namespace");
  if (namespace && !isDnsLabel(namespace))
    yield invalidField(namespace, "must be a lowercase RFC 1123 label", "namespace");
  const { generation = 0 } = metadata;
  if (Number(generation) < 0) yield invalidField(generation, "must be greater than or equal to 0", "generation");
}

function* labelFaults(metadata: Values): Generator<Fault> {
  for (const [key, value] of Object.entries(stringMapAt(metadata, "labels"))) {
    if (!isLabelKey(key)) yield invalidField(key, QUALIFIED_NAME_RULE, "labels");
    if (!isLabelValue(value)) yield invalidField(value, `must be empty or ${NAME_RULE}`, "labels");
  }
  const annotations = stringMapAt(metadata, "annotations");
  for (const key of Object.keys(annotations)) {
    if (!isLabelKey(key.toLowerCase())) yield invalidField(key, QUALIFIED_NAME_RULE, "annotations");
  }
  if (!annotationsFit(annotations)) {
    const message = `Too long: may not be more than ${MAX_ANNOTATION_BYTES} bytes`;
    yield fault("FieldValueTooLong", () => message, "annotations");
  }
}

function* ownerFaults(metadata: Values): Generator<Fault> {
  const owners = listAt(metadata, "ownerReferences").filter(isMap);
  for (const owner of owners) {
    const parts = (stringAt(owner, "apiVersion") ?? "").split("/");
    if (parts.length > 2 || parts.at(-1) === "") {
      yield invalidField(owner.apiVersion ?? "", "version must not be empty", "ownerReferences", "apiVersion");
    }
    for (const key of ["kind", "name", "uid"]) {
      if (!stringAt(owner, key)) yield invalidField("", "must not be empty", "ownerReferences", key);
    }
    if (owner.apiVersion === "v1" && owner.kind === "Event") {
      yield invalidField(owner, "/v1, Kind=Event is disallowed from being an owner", "ownerReferences");
    }
  }
  if (owners.filter((owner) => owner.controller === true).length > 1) {
    yield invalidField(owners, "Only one reference can have Controller set to true", "ownerReferences");
  }
  const finalizers = listAt(metadata, "finalizers");
  for (const name of finalizers) {
    if (typeof name === "string" && !isLabelKey(name)) yield invalidField(name, QUALIFIED_NAME_RULE, "finalizers");
  }
  if (finalizers.includes("orphan") && finalizers.includes("foregroundDeletion")) {
    yield invalidField(finalizers, "finalizer orphan and foregroundDeletion cannot be both set", "finalizers");
  }
}

function* managerFaults(metadata: Values): Generator<Fault> {
  for (const [i, entry] of listAt(metadata, "managedFields").entries()) {
    const operation = stringAt(entry, "operation") ?? "";
    if (operation !== "Apply" && operation !== "Update") {
      yield invalidField(operation, "must be `Apply` or `Update`", "managedFields", i, "operation");
    }
    const fieldsType = stringAt(entry, "fieldsType") || "FieldsV1";
    if (fieldsType !== "FieldsV1")
      yield invalidField(fieldsType, "must be `FieldsV1`", "managedFields", i, "fieldsType");
  }
}
