import type { Path } from "../../values/path.js";
import { isMap } from "../../values/value.js";
import { EMBEDDED_RESOURCE, INT_OR_STRING, isSet, PRESERVE_UNKNOWN } from "../keywords.js";
import { descendants } from "../node.js";
import type { Finding, SchemaNode } from "../types.js";
import { forbiddenKeyword, invalidKeyword, requiredKeyword } from "./finding.js";

/** What makes one node structural: https://kubernetes.io/docs/tasks/extend-kubernetes/custom-resources/custom-resource-definitions/#specifying-a-structural-schema */
export function* checkStructure(node: SchemaNode, path: Path): Generator<Finding> {
  const { source } = node;
  const isOpen = source[PRESERVE_UNKNOWN] === true;
  if (!source.type && node.type === undefined && !isOpen && !node.isEmbeddedResource) {
    yield requiredKeyword([...path, "type"], `give a type, ${INT_OR_STRING} or ${PRESERVE_UNKNOWN}`);
  }
  if (source.type === "array" && !isSet(source, "items"))
    yield requiredKeyword([...path, "items"], "a list must have items");
  if (node.properties.size > 0 && (source.additionalProperties === false || node.additional)) {
    yield forbiddenKeyword([...path, "additionalProperties"], "additionalProperties and properties exclude each other");
  }
  for (const keyword of node.type === "int-or-string" ? [PRESERVE_UNKNOWN, EMBEDDED_RESOURCE] : []) {
    if (source[keyword] === true)
      yield invalidKeyword([...path, keyword], `cannot be true together with ${INT_OR_STRING}`);
  }
  if (node.isEmbeddedResource) {
    yield* checkResource(node, path);
    if (!isOpen && node.properties.size === 0) {
      yield requiredKeyword([...path, "properties"], `an embedded resource needs properties or ${PRESERVE_UNKNOWN}`);
    }
  }
}

/** What holds for the schema of any Kubernetes object, whole or embedded. */
function* checkResource(node: SchemaNode, path: Path): Generator<Finding> {
  const { source } = node;
  const mayBeUntyped = !node.isEmbeddedResource && !source.type;
  if (source.type !== "object" && !mayBeUntyped)
    yield invalidKeyword([...path, "type"], "must be object for a resource");
  if (isSet(source, "additionalProperties")) {
    yield forbiddenKeyword([...path, "additionalProperties"], "must not be used for a resource");
  }
  for (const [key, type] of Object.entries({ apiVersion: "string", kind: "string", metadata: "object" })) {
    const child = node.properties.get(key);
    if (!child) continue;
    const at = [...path, "properties", key];
    if (child.source.type !== type) yield invalidKeyword([...at, "type"], `must be ${type}`);
    for (const inner of descendants(child, at)) {
      if (inner.node.isEmbeddedResource) {
        yield forbiddenKeyword([...inner.path, EMBEDDED_RESOURCE], `must not be used inside a resource's ${key}`);
      }
      if (!isSet(inner.node.source, "default")) continue;
      if (path.length === 0 && !node.isEmbeddedResource) {
        yield forbiddenKeyword([...inner.path, "default"], `must not be set in top-level ${key}`);
      } else if (inner.path.slice(at.length).includes("additionalProperties")) {
        yield forbiddenKeyword(
          [...inner.path, "default"],
          "must not be set inside additionalProperties of object metadata",
        );
      }
    }
  }
}

/** What holds only for the schema of a whole object. */
export function* checkWholeObject(root: SchemaNode): Generator<Finding> {
  yield* checkResource(root, []);
  if (root.nullable) yield forbiddenKeyword(["nullable"], "cannot be true at the root");
  for (const [keyword, value] of Object.entries(root.properties.get("metadata")?.source ?? {})) {
    const isNames = keyword === "properties" && isMap(value) && Object.keys(value).every(isNameField);
    if (!isNames && keyword !== "type" && keyword !== "default" && value !== false && value !== "") {
      yield forbiddenKeyword(
        ["properties", "metadata", keyword],
        "only name and generateName may be specified in metadata",
      );
    }
  }
}

function isNameField(key: string): boolean {
  return key === "name" || key === "generateName";
}
