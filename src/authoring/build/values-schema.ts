import { INT_OR_STRING } from "../../schema/keywords.js";
import { stringifyJson } from "../../values/json.js";
import { listAt, mapAt, valueAt } from "../../values/path.js";
import { isEqual, isMap, type Value, type Values } from "../../values/value.js";
import type { Guard } from "./guard.js";
import { unicodeEscape } from "../show.js";

const DRAFT_7 = "http://json-schema.org/draft-07/schema#";
const RESERVED_KEYS = "^_";
/** Marks the patterns that are ours. */
const ADDED_BY_HELM = { $comment: "Helm adds this key." };

interface ValuesSchemaOptions {
  guard: Guard | undefined;
  /** The keys of the chart's dependencies. */
  subcharts: readonly string[];
  /** Helm checks formats only in a file that declares an early draft, so one that did goes on doing so. */
  declaresDraft: boolean;
}

/**
 * The text of values.schema.json. Helm checks it before any template, so under a guard it applies only to values of
 * the right version, and leaves the others for the guard to explain.
 */
export function valuesSchemaText(schema: Values, { guard, subcharts, declaresDraft }: ValuesSchemaOptions): string {
  const rules = toJsonSchema(schema);
  if ((rules.additionalProperties ?? true) !== true) {
    // A subchart gets `global` from its parent, and a parent gets a key for each subchart, even for a library.
    const added = ["global", ...subcharts].filter((key) => valueAt(schema, "properties", key) === undefined);
    const escaped = [...new Set(added)].map((key) => key.replace(/[$()*+.?[\\\]^{|}]/g, "\\$&"));
    const pattern = `^(${escaped.join("|")})$`;
    rules.patternProperties = { [RESERVED_KEYS]: {}, ...(added.length > 0 && { [pattern]: ADDED_BY_HELM }) };
  }
  const condition = guard && {
    properties: { _version: { const: guard.version } },
    ...(!guard.acceptsUnset && { required: ["_version"] }),
  };
  const document = condition ? { type: "object", if: condition, then: rules } : rules;
  const text = stringifyJson(
    declaresDraft && schema.$schema === undefined ? { $schema: DRAFT_7, ...document } : document,
    2,
  );
  // These escapes are Go's, so that a file from a generator written in Go comes back byte for byte.
  return `${text.replace(/[<>&\u2028\u2029]/g, unicodeEscape)}\n`;
}

/** A values.schema.json without what `valuesSchemaText` puts around the schema. */
export function unwrapValuesSchema(document: Values): Values {
  const isGuarded = valueAt(document, "if", "properties", "_version") !== undefined;
  const schema = { ...((isGuarded && mapAt(document, "then")) || document) };
  const patterns = Object.entries(mapAt(schema, "patternProperties") ?? {});
  if (patterns.every(([key, rule]) => key === RESERVED_KEYS || isEqual(rule, ADDED_BY_HELM)))
    delete schema.patternProperties;
  return schema;
}

/** Says in JSON Schema what OpenAPI says in its own way. Everything else stays as written, in its order. */
function toJsonSchema(schema: Values): Values {
  const convert = (child: Value): Value => (isMap(child) ? toJsonSchema(child) : child);
  const result = { ...schema };
  const properties = mapAt(schema, "properties");
  if (properties) {
    result.properties = Object.fromEntries(Object.entries(properties).map(([key, child]) => [key, convert(child)]));
  }
  for (const keyword of ["items", "additionalProperties", "not", "allOf", "anyOf", "oneOf"]) {
    const child = schema[keyword];
    if (child !== undefined) result[keyword] = Array.isArray(child) ? child.map(convert) : convert(child);
  }
  for (const [flag, bound] of [
    ["exclusiveMinimum", "minimum"],
    ["exclusiveMaximum", "maximum"],
  ] as const) {
    const limit = schema[bound];
    delete result[flag];
    if (schema[flag] !== true || limit === undefined) continue;
    delete result[bound];
    result[flag] = limit;
  }
  if (schema[INT_OR_STRING] === true && (schema.anyOf ?? schema.allOf) === undefined) {
    result.type = ["integer", "string"];
  }
  delete result.nullable;
  if (schema.nullable === true) {
    if (result.type !== undefined) result.type = [result.type, "null"].flat();
    if (Array.isArray(schema.enum) && !schema.enum.includes(null)) result.enum = [...schema.enum, null];
    if (schema.anyOf !== undefined) result.anyOf = [...listAt(result, "anyOf"), { type: "null" }];
  }
  return result;
}
