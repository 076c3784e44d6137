import { formatPath, type Path } from "../../values/path.js";
import { fieldNode } from "../node.js";
import { compileNormalizer } from "../normalize.js";
import type { Finding, SchemaNode } from "../types.js";
import { findUnknownFields } from "../unknown-fields.js";
import { compileDefaultValidator } from "../validation/validator.js";
import { invalid } from "./finding.js";

/** A default must be a valid value with nothing to prune. */
export function* checkDefaults(node: SchemaNode, path: Path = [], isInMetadata = false): Generator<Finding> {
  if (node.default !== undefined) {
    const at = [...path, "default"];
    for (const unknown of isInMetadata ? [] : findUnknownFields(node, node.default)) {
      if (!isInsideMetadata(node, unknown)) {
        yield invalid([...at, ...unknown], `a default must not have the unknown field ${formatPath(unknown)}`);
      }
    }
    const value = node.dialect === "helm" ? compileNormalizer(node)(node.default) : node.default;
    for (const error of compileDefaultValidator(node, formatPath(at))(value)) yield { ...error, path: at };
  }
  for (const [key, child] of node.properties) {
    const entersMetadata = node.isEmbeddedResource && key === "metadata";
    yield* checkDefaults(child, [...path, "properties", key], isInMetadata || entersMetadata);
  }
  if (node.items) yield* checkDefaults(node.items, [...path, "items"], isInMetadata);
  // kube-apiserver does not look at the defaults inside a map. A package is held to them all the same.
  if (node.additional && node.dialect === "helm") {
    yield* checkDefaults(node.additional, [...path, "additionalProperties"], isInMetadata);
  }
}

/** The unknown fields of metadata are dropped when an object is stored, and not held against a default. */
function isInsideMetadata(node: SchemaNode | undefined, [step, ...rest]: Path): boolean {
  if (node === undefined || step === undefined) return false;
  if (node.isEmbeddedResource && step === "metadata") return true;
  return isInsideMetadata(typeof step === "number" ? node.items : fieldNode(node, step), rest);
}
