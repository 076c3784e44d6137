import { clone, isMap, type Value, type Values } from "../values/value.js";
import { crdKeywords, JUNCTOR_LISTS, PRESERVE_UNKNOWN } from "./keywords.js";
import { buildNode } from "./node.js";
import { compileNormalizer } from "./normalize.js";
import type { SchemaNode, SchemaOptions } from "./types.js";

/** The schema as a CRD or an OpenAPI document must carry it, with the same meaning. */
export function toCrdSchema(schema: Values, options: SchemaOptions = {}): Values {
  return writeNode(buildNode(schema, options.dialect ?? "crd"));
}

function writeNode(node: SchemaNode): Values {
  const schema = knownKeywords(node.source);
  if (node.properties.size > 0) {
    schema.properties = Object.fromEntries([...node.properties].map(([key, child]) => [key, writeNode(child)]));
  }
  if (node.additional) schema.additionalProperties = writeNode(node.additional);
  if (node.items) schema.items = writeNode(node.items);
  if (node.dialect === "helm") {
    if (node.keepsUnknown) schema[PRESERVE_UNKNOWN] = true;
    if (node.default !== undefined) schema.default = compileNormalizer(node)(node.default);
  }
  return schema;
}

function knownKeywords(source: Values): Values {
  const copy = (value: Value): Value => (isMap(value) ? knownKeywords(value) : clone(value));
  const schema: Values = {};
  for (const [keyword, value] of Object.entries(source)) {
    if (!crdKeywords.has(keyword) || value === null) continue;
    const isJunctor = JUNCTOR_LISTS.some((name) => name === keyword) && Array.isArray(value);
    schema[keyword] = isJunctor ? value.map(copy) : clone(value);
  }
  return schema;
}
