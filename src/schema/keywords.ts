import { listAt, mapAt, type Path } from "../values/path.js";
import { getOwn, isMap, type Value, type Values } from "../values/value.js";

export const PRESERVE_UNKNOWN = "x-kubernetes-preserve-unknown-fields";
export const EMBEDDED_RESOURCE = "x-kubernetes-embedded-resource";
export const INT_OR_STRING = "x-kubernetes-int-or-string";
export const LIST_TYPE = "x-kubernetes-list-type";
export const LIST_MAP_KEYS = "x-kubernetes-list-map-keys";
export const MAP_TYPE = "x-kubernetes-map-type";
export const VALIDATIONS = "x-kubernetes-validations";
export const UNION = "x-cozystack-union";
export const UNION_MESSAGE = "x-cozystack-union-message";
export const UNION_KEY = "x-cozystack-union-key";

export const JUNCTOR_LISTS = ["allOf", "anyOf", "oneOf"] as const;

interface KeywordType {
  name: string;
  fits: (value: Value) => boolean;
}

const isString = (value: Value): boolean => typeof value === "string";
const isBoolean = (value: Value): boolean => typeof value === "boolean";

function keywords(name: string, fits: KeywordType["fits"], ...names: string[]): [string, KeywordType][] {
  return names.map((keyword) => [keyword, { name, fits }]);
}

/** The keywords that a CRD may carry, and what the value of each must be. A null counts as absent. */
export const crdKeywords: ReadonlyMap<string, KeywordType> = new Map([
  ...keywords("a string", isString, "type", "format", "title", "description", "pattern", LIST_TYPE, MAP_TYPE),
  ...keywords("true or false", isBoolean, "nullable", "exclusiveMinimum", "exclusiveMaximum", "uniqueItems"),
  ...keywords("true or false", isBoolean, PRESERVE_UNKNOWN, EMBEDDED_RESOURCE, INT_OR_STRING),
  ...keywords(
    "a number",
    (value) => typeof value === "number" || typeof value === "bigint",
    ...["minimum", "maximum", "multipleOf"],
  ),
  ...keywords(
    "a whole number",
    (value) => Number.isSafeInteger(value) || (typeof value === "bigint" && value < 2n ** 63n),
    ...["minLength", "maxLength", "minItems", "maxItems", "minProperties", "maxProperties"],
  ),
  ...keywords("a list", Array.isArray, "enum"),
  ...keywords("a list of strings", (value) => Array.isArray(value) && value.every(isString), "required", LIST_MAP_KEYS),
  ...keywords("a list of maps", (value) => Array.isArray(value) && value.every(isMap), ...JUNCTOR_LISTS, VALIDATIONS),
  ...keywords("a map", isMap, "items", "not", "externalDocs"),
  ...keywords("a map of schemas", (value) => isMap(value) && Object.values(value).every(isMap), "properties"),
  ...keywords("a schema, true or false", (value) => isMap(value) || isBoolean(value), "additionalProperties"),
  ...keywords("any value", () => true, "default", "example"),
]);

export const unionKeywords: ReadonlyMap<string, KeywordType> = new Map([
  ...keywords("true or false", isBoolean, UNION),
  ...keywords("a string", isString, UNION_MESSAGE, UNION_KEY),
]);

export function isSet(schema: Values, keyword: string): boolean {
  return (getOwn(schema, keyword) ?? null) !== null;
}

/** A numeric keyword. Kubernetes holds bounds as floats, so a large one is rounded there too. */
export function numberAt(schema: Values, keyword: string): number | undefined {
  const value = schema[keyword];
  return typeof value === "number" || typeof value === "bigint" ? Number(value) : undefined;
}

interface Subschema {
  schema: Values;
  /** The way to it from its parent. */
  steps: Path;
}

/** The schemas of the values that lie inside this schema's value. */
export function childSchemas(schema: Values): Subschema[] {
  const children: Subschema[] = [];
  for (const [name, child] of Object.entries(mapAt(schema, "properties") ?? {})) {
    if (isMap(child)) children.push({ schema: child, steps: ["properties", name] });
  }
  for (const keyword of ["additionalProperties", "items"]) {
    const child = schema[keyword];
    if (isMap(child)) children.push({ schema: child, steps: [keyword] });
  }
  return children;
}

/** The schemas under `allOf`, `anyOf`, `oneOf` and `not`, which constrain the same value as their parent. */
export function junctorSchemas(schema: Values): Subschema[] {
  const branches: Subschema[] = [];
  for (const keyword of JUNCTOR_LISTS) {
    listAt(schema, keyword).forEach((branch, i) => {
      if (isMap(branch)) branches.push({ schema: branch, steps: [keyword, i] });
    });
  }
  if (isMap(schema.not)) branches.push({ schema: schema.not, steps: ["not"] });
  return branches;
}
