import { formatPath, type Path } from "../../values/path.js";
import { shapeOfKey } from "../../values/shape.js";
import type { Value } from "../../values/value.js";
import { compileNormalizer } from "../normalize.js";
import { RESOURCE_KEYS } from "../object-meta.js";
import type { Finding, SchemaNode } from "../types.js";
import { findUnknownFields } from "../unknown-fields.js";
import { checkResource } from "../validation/embedded.js";
import { faultsOf, toFieldErrors } from "../validation/fault.js";
import { validateDefault } from "../validation/validator.js";
import { invalidKeyword } from "./finding.js";

/** Puts a value where it belongs in an embedded resource's `apiVersion`, `kind` or `metadata`. */
type Embed = (value: Value) => Value;

/**
 * A default must be a valid value with nothing to prune.
 * https://github.com/kubernetes/apiextensions-apiserver/blob/v0.35.0/pkg/apiserver/schema/defaulting/validation.go
 */
export function* checkDefaults(node: SchemaNode, path: Path = [], embed?: Embed): Generator<Finding> {
  if (node.default !== undefined) yield* checkDefault(node, node.default, [...path, "default"], embed);
  for (const [key, child] of node.properties) {
    const embedChild: Embed | undefined =
      node.isEmbeddedResource && RESOURCE_KEYS.has(key)
        ? (value) => ({ apiVersion: "v1", kind: "Any", [key]: value })
        : embed && ((value) => embed({ [key]: value }));
    yield* checkDefaults(child, [...path, "properties", key], embedChild);
  }
  if (node.items) yield* checkDefaults(node.items, [...path, "items"], embed && ((value) => embed([value])));
  // kube-apiserver does not look at the defaults inside a map. A package is held to them all the same.
  if (node.additional && node.dialect === "helm")
    yield* checkDefaults(node.additional, [...path, "additionalProperties"]);
}

function* checkDefault(node: SchemaNode, written: Value, path: Path, embed: Embed | undefined): Generator<Finding> {
  for (const unknown of embed ? [] : findUnknownFields(node, written)) {
    if (isInsideMetadata(node, unknown)) continue;
    yield invalidKeyword([...path, ...unknown], "a default must not have a field that the schema lacks");
  }
  const field = formatPath(path);
  const value = node.dialect === "helm" ? compileNormalizer(node)(written) : written;
  const asResource = embed ? toFieldErrors(faultsOf(checkResource, embed(value)), field) : [];
  for (const error of [...asResource, ...validateDefault(node, value, field)]) {
    // kube-apiserver does not hold a default to the types of x-kubernetes-int-or-string.
    if (node.dialect === "helm" || !error.message.includes("must be of type integer,string")) yield { ...error, path };
  }
}

/** The unknown fields of metadata are dropped when an object is stored, and not held against a default. */
function isInsideMetadata(node: SchemaNode | undefined, [step, ...rest]: Path): boolean {
  if (node === undefined || step === undefined) return false;
  if (node.isEmbeddedResource && step === "metadata") return true;
  return isInsideMetadata(typeof step === "number" ? node.items : shapeOfKey(node, step), rest);
}
