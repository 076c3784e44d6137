import { listAt } from "../values/path.js";
import { clone, isMap, type Value, type Values } from "../values/value.js";
import { crdKeywords, isSet, JUNCTOR_LISTS, PRESERVE_UNKNOWN, VALIDATIONS } from "./keywords.js";
import { buildNode, descendants } from "./node.js";
import { compileNormalizer } from "./normalize.js";
import type { SchemaNode, SchemaOptions } from "./types.js";
import { addUniquenessRules, unionRule } from "./unions/rules.js";
import { faultsOf } from "./validation/fault.js";
import { compileKeywords } from "./validation/walk.js";

/**
 * The schema as a CRD or an OpenAPI document must carry it, with the same meaning. Every keyword that stays keeps
 * its place, and rules for unions come after the author's own.
 */
export function toCrdSchema(schema: Values, options: SchemaOptions = {}): Values {
  const root = buildNode(schema, options.dialect ?? "crd");
  const written = writeNode(root);
  addUniquenessRules(written, root, options);
  return written;
}

function writeNode(node: SchemaNode): Values {
  const schema = writeKeywords(node.source, (keyword) => {
    if (keyword === "properties") {
      return Object.fromEntries([...node.properties].map(([key, child]) => [key, writeNode(child)]));
    }
    const child = keyword === "items" ? node.items : keyword === "additionalProperties" ? node.additional : undefined;
    return child && writeNode(child);
  });
  const rule = unionRule(node);
  if (rule) schema[VALIDATIONS] = [...listAt(schema, VALIDATIONS), rule];
  return node.dialect === "helm" ? spellOut(schema, node) : schema;
}

/** Says in Kubernetes's words what a schema for Helm values leaves implied. */
function spellOut(schema: Values, node: SchemaNode): Values {
  if (!node.takesAnyType && (node.type === "object" || node.type === "array")) schema.type = node.type;
  if (node.nullable) schema.nullable = true;
  if (typeof schema.additionalProperties === "boolean") delete schema.additionalProperties;
  if (node.type === "array" && !node.items) schema.items = { [PRESERVE_UNKNOWN]: true, nullable: true };
  else if (node.keepsUnknown && (node.type === "object" || node.type === undefined)) schema[PRESERVE_UNKNOWN] = true;
  if (typeof node.default === "object" && mayRelyOnChildren(node, node.default)) {
    schema.default = compileNormalizer(node)(node.default);
  }
  return schema;
}

/** kube-apiserver judges a default as it is written, before the defaults inside it are filled in. */
function mayRelyOnChildren(node: SchemaNode, written: Value): boolean {
  const seesFields = ({ type, source }: SchemaNode): boolean =>
    (type === "object" || type === "array") && isSet(source, VALIDATIONS);
  if ([...descendants(node)].some((inner) => seesFields(inner.node))) return true;
  return faultsOf(compileKeywords(node), written).length > 0;
}

function writeKeywords(source: Values, rewrite: (keyword: string) => Value | undefined = () => undefined): Values {
  const schema: Values = {};
  for (const [keyword, value] of Object.entries(source)) {
    if (crdKeywords.has(keyword) && value !== null) schema[keyword] = rewrite(keyword) ?? writeValue(keyword, value);
  }
  return schema;
}

/** Copies a keyword's value. The schemas in it are those inside junctors, which have no structure to spell out. */
function writeValue(keyword: string, value: Value): Value {
  const write = (branch: Value): Value => (isMap(branch) ? writeKeywords(branch) : clone(branch));
  if (keyword === "not" || keyword === "items") return write(value);
  if (Array.isArray(value) && JUNCTOR_LISTS.some((name) => name === keyword)) return value.map(write);
  if (keyword !== "properties" || !isMap(value)) return clone(value);
  return Object.fromEntries(Object.entries(value).map(([key, branch]) => [key, write(branch)]));
}
