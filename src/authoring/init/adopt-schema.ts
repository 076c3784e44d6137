import { INT_OR_STRING, LIST_TYPE, PRESERVE_UNKNOWN } from "../../schema/keywords.js";
import { CozyschemaError } from "../../errors/errors.js";
import { parseJson } from "../../values/json.js";
import { listAt, mapAt, type Path, stringAt, valueAt } from "../../values/path.js";
import { clone, isMap, type Value, type Values } from "../../values/value.js";
import { unwrapValuesSchema } from "../build/values-schema.js";
import { readTextFile } from "../../definitions/text-file.js";
import { dropRefused, nameSchemaPath } from "./drop-refused.js";
import { Flattener } from "./flatten.js";
import { asHelmReads, isEarlyDraft } from "./helm-reading.js";
import { withOpenObjects } from "./open-objects.js";
import { foldAlternatives, settleType } from "./settle-type.js";

export interface Adoption {
  schema: Values;
  /** What could not be kept, each with its place in the schema. */
  notes: string[];
}

export interface AdoptionOptions {
  /**
   * Whether only Helm has judged values by this schema so far. Objects then take keys that they do not name, for
   * example. Otherwise it is the schema of an API, and means what it means to Kubernetes.
   */
  takesWhatHelmTook?: boolean;
}

/** Keywords that say nothing about values. */
const SILENT = ["$schema", "$id", "$anchor", "$comment", "id", "definitions", "$defs"];
const KEPT = new Set(
  `title description type format default example enum nullable properties additionalProperties required items pattern
  minimum maximum exclusiveMinimum exclusiveMaximum multipleOf minLength maxLength minItems maxItems minProperties
  maxProperties allOf anyOf oneOf not externalDocs`.split(/\s+/),
);
const JUNCTORS = ["allOf", "anyOf", "oneOf", "not"];

/** Reads a values.schema.json, if there is one. */
export async function readJsonSchema(file: string): Promise<Values | undefined> {
  const text = (await readTextFile(file))?.text;
  if (text === undefined) return undefined;
  const document = parseJson(text, file);
  if (isMap(document)) return document;
  throw new CozyschemaError("invalid-schema", "a schema for values must be a JSON object", { location: { file } });
}

/**
 * Turns a chart's JSON Schema into a structural one. A rule that cannot be kept is dropped, so the result accepts
 * more, never less. A schema that is structural already comes back as it is, in the same order.
 */
export function adoptSchema(document: Values, options: AdoptionOptions = {}): Adoption {
  const notes = new Set<string>();
  const root = unwrapValuesSchema(document);
  const flattener = new Flattener(root, {
    ignoresBesideRef: options.takesWhatHelmTook === true && isEarlyDraft(document),
  });

  const adopt = (written: Value | undefined, path: Path, outerTrail: readonly Value[]): Values => {
    const note = (text: string): void => void notes.add(`${nameSchemaPath(path)}: ${text}`);
    let { schema, trail } = flattener.flatten(written, outerTrail, note);
    for (const keyword of schema[INT_OR_STRING] === true ? [] : ["anyOf", "oneOf"]) {
      const branches = listAt(schema, keyword).map((branch) => flattener.flatten(branch, trail, note));
      if (branches.length === 0) continue;
      schema = foldAlternatives(
        schema,
        keyword,
        branches.map((branch) => branch.schema),
      );
      trail = [...trail, ...branches.flatMap((branch) => branch.trail.slice(trail.length))];
    }
    if (path.length === 0 && schema.type !== "object") schema = { ...schema, type: "object" };
    schema = withOtherKeys(schema, note);
    if (options.takesWhatHelmTook) schema = asHelmReads(schema, document, note);
    schema = settleType(schema, note);
    schema = translate(schema, note);
    schema = keepKnown(schema, note);

    const properties = Object.entries(mapAt(schema, "properties") ?? {}).flatMap(([name, child]): [string, Value][] => {
      if (child !== false) return [[name, adopt(child, [...path, "properties", name], trail)]];
      note(`${name} is forbidden, and is now dropped instead`);
      return [];
    });
    if (schema.properties !== undefined) schema.properties = Object.fromEntries(properties);
    if (isMap(schema.additionalProperties)) {
      schema.additionalProperties = adopt(schema.additionalProperties, [...path, "additionalProperties"], trail);
    }
    if (schema.items !== undefined) schema.items = adopt(schema.items, [...path, "items"], trail);
    return schema;
  };

  const adopted = adopt(root, [], [root]);
  // Objects are opened first, since a default may have keys that only an open object takes.
  const schema = options.takesWhatHelmTook ? withOpenObjects(adopted) : clone(adopted);
  return { schema, notes: [...notes, ...dropRefused(schema, { dialect: "helm" })] };
}

/** An object has named properties or is a map. With both, the other keys are kept but not checked. */
function withOtherKeys(written: Values, note: (text: string) => void): Values {
  const { patternProperties, ...schema } = written;
  const patterned = Object.values(mapAt(patternProperties) ?? {});
  const others = [...patterned, schema.additionalProperties].filter((other) => other !== undefined && other !== false);
  if (others.length === 0) return schema;
  if (patterned.length > 0) note("the patterns of patternProperties are not kept, so any key is accepted");
  const [only] = others;
  if (others.length === 1 && isMap(only) && Object.keys(mapAt(schema, "properties") ?? {}).length === 0) {
    return { ...schema, additionalProperties: only };
  }
  if (others.some((other) => isMap(other) && Object.keys(other).length > 0)) {
    note("keys other than its properties are kept, but their values are not checked");
  }
  delete schema.additionalProperties;
  return { ...schema, [PRESERVE_UNKNOWN]: true };
}

/** Says in OpenAPI's words what later drafts of JSON Schema say in their own. */
function translate(written: Values, note: (text: string) => void): Values {
  const { const: constant, examples, uniqueItems, prefixItems, ...schema } = written;
  if (constant !== undefined) schema.enum = [constant];
  const example = valueAt(examples, 0);
  if (example !== undefined) schema.example ??= example;
  for (const [flag, bound] of [
    ["exclusiveMinimum", "minimum"],
    ["exclusiveMaximum", "maximum"],
  ] as const) {
    const limit = schema[flag];
    if (typeof limit === "number") Object.assign(schema, { [bound]: limit, [flag]: true });
  }
  if (Array.isArray(schema.items) || prefixItems !== undefined) {
    note("items are described by position, so any items are accepted");
    delete schema.items;
  }
  if (schema.type === "array") schema.items ??= {};
  if (uniqueItems === true) {
    const holdsScalars = ["string", "integer", "number", "boolean"].includes(stringAt(schema, "items", "type") ?? "");
    if (holdsScalars) schema[LIST_TYPE] = "set";
    else note("uniqueItems is kept only for lists of scalars");
  }
  return schema;
}

function keepKnown(schema: Values, note: (text: string) => void): Values {
  const isKept = ([keyword, value]: [string, Value]): boolean => {
    if (KEPT.has(keyword) && !(JUNCTORS.includes(keyword) && hasUnknownKeyword(value))) return true;
    if (keyword.startsWith("x-")) return true;
    if (!SILENT.includes(keyword)) note(`${keyword} is not kept`);
    return false;
  };
  return Object.fromEntries(Object.entries(schema).filter(isKept));
}

/** To drop one keyword inside `oneOf` or `not` could refuse more values, so such a rule goes as a whole. */
function hasUnknownKeyword(rule: Value): boolean {
  if (Array.isArray(rule)) return rule.some(hasUnknownKeyword);
  if (!isMap(rule)) return true;
  return Object.entries(rule).some(([keyword, value]) => {
    if (keyword === "properties") return hasUnknownKeyword(Object.values(mapAt(value) ?? {}));
    return [...JUNCTORS, "items"].includes(keyword) ? hasUnknownKeyword(value) : !KEPT.has(keyword);
  });
}
