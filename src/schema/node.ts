import { mapAt, type Path, stringsAt } from "../values/path.js";
import { isMap, type Value, type Values } from "../values/value.js";
import {
  EMBEDDED_RESOURCE,
  INT_OR_STRING,
  isSet,
  LIST_MAP_KEYS,
  LIST_TYPE,
  MAP_TYPE,
  PRESERVE_UNKNOWN,
  UNION,
  UNION_KEY,
  VALIDATIONS,
} from "./keywords.js";
import type { Dialect, SchemaNode } from "./types.js";

export const TYPES = ["array", "boolean", "integer", "number", "object", "string"] as const;

const NO_PROPERTIES: ReadonlyMap<string, SchemaNode> = new Map();

/** Kubernetes takes these only where it knows the type of their field, and of whatever they may read inside it. */
const NEED_TYPES = [VALIDATIONS, UNION, UNION_KEY, LIST_TYPE, MAP_TYPE, EMBEDDED_RESOURCE];

/** What the schemas around a schema decide about it. */
interface Surroundings {
  isInOpenList?: boolean;
  isInJunctor?: boolean;
  needsTypes?: boolean;
}

/** Reads the structure of a schema. It never fails: a keyword that makes no sense counts as absent. */
export function buildNode(source: Values, dialect: Dialect): SchemaNode {
  return { ...nodeIn({}, source, dialect), takesAnyType: false };
}

/** Reads a schema under `allOf`, `anyOf`, `oneOf` or `not`, which asks for no type that it does not name. */
export function buildBranchNode(source: Values, dialect: Dialect): SchemaNode {
  return nodeIn({ isInJunctor: true }, source, dialect);
}

function nodeIn(surroundings: Surroundings, source: Values, dialect: Dialect): SchemaNode {
  const { isInOpenList = false, isInJunctor = false } = surroundings;
  const needsTypes = surroundings.needsTypes === true || NEED_TYPES.some((keyword) => isSet(source, keyword));
  const type = schemaTypeOf(source, dialect);
  const isImplied = type !== schemaTypeOf(source, "crd");
  const properties = Object.entries(mapAt(source, "properties") ?? {});
  const keepsUnknown = isInOpenList || source[PRESERVE_UNKNOWN] === true || (dialect === "helm" && isFreeForm(source));
  const listType = source[LIST_TYPE];
  const inner = (schema: Values, isOpen = false): SchemaNode =>
    nodeIn({ isInOpenList: isOpen, isInJunctor, needsTypes }, schema, dialect);
  const child = (schema: Value | undefined, isOpen = false): SchemaNode | undefined =>
    isMap(schema) ? inner(schema, isOpen) : undefined;
  return {
    type,
    takesAnyType: isImplied && (isInJunctor || (source[PRESERVE_UNKNOWN] === true && !needsTypes)),
    nullable: source.nullable === true || (dialect === "helm" && acceptsAnything(source)),
    properties:
      properties.length === 0
        ? NO_PROPERTIES
        : new Map(properties.map(([name, schema]) => [name, inner(isMap(schema) ? schema : {})])),
    additional: child(source.additionalProperties),
    // A list has no keys of its own, so Kubernetes applies its x-kubernetes-preserve-unknown-fields to its items.
    items: child(source.items, keepsUnknown),
    keepsUnknown,
    default: source.default ?? undefined,
    listType: listType === "set" || listType === "map" ? listType : "atomic",
    listMapKeys: stringsAt(source, LIST_MAP_KEYS),
    mapType: source[MAP_TYPE] === "atomic" ? "atomic" : "granular",
    isEmbeddedResource: source[EMBEDDED_RESOURCE] === true,
    dialect,
    source,
  };
}

function schemaTypeOf(source: Values, dialect: Dialect): SchemaNode["type"] {
  if (source[INT_OR_STRING] === true) return "int-or-string";
  const declared = TYPES.find((type) => type === source.type);
  if (declared !== undefined || dialect === "crd") return declared;
  if (isSet(source, "properties") || isMap(source.additionalProperties)) return "object";
  return isSet(source, "items") ? "array" : undefined;
}

/** Whether a schema for Helm values says nothing about what lies inside its value. */
function isFreeForm(source: Values): boolean {
  const type = schemaTypeOf(source, "helm");
  if (type === "array") return !isSet(source, "items");
  if (type !== "object") return type === undefined;
  if (source.additionalProperties === true) return true;
  return !isSet(source, "properties") && !isSet(source, "additionalProperties");
}

/** In JSON Schema a null is as good as any other value where no type is asked for. */
function acceptsAnything(source: Values): boolean {
  return schemaTypeOf(source, "helm") === undefined && source[PRESERVE_UNKNOWN] !== true && !isSet(source, "default");
}

/**
 * Whether keys stay though nothing describes their values. Kubernetes reads `additionalProperties: true` so, and
 * empties every map below them. It reads `false` so too, and refuses the keys later.
 */
export function keepsBareKeys(node: SchemaNode): boolean {
  return node.dialect === "crd" && typeof node.source.additionalProperties === "boolean";
}

/** The type that a value must have, if there is one. */
export function requiredType(node: SchemaNode): SchemaNode["type"] {
  return node.takesAnyType ? undefined : node.type;
}

/** A node and all below it, parents first, each with the way to its schema. */
export function* descendants(node: SchemaNode, path: Path = []): Generator<{ node: SchemaNode; path: Path }> {
  yield { node, path };
  for (const [key, child] of node.properties) yield* descendants(child, [...path, "properties", key]);
  if (node.additional) yield* descendants(node.additional, [...path, "additionalProperties"]);
  if (node.items) yield* descendants(node.items, [...path, "items"]);
}
