import { isReservedKey } from "../../conversion/fields.js";
import { INT_OR_STRING, PRESERVE_UNKNOWN } from "../../schema/keywords.js";
import { formatPath, listAt, mapAt, type Path } from "../../values/path.js";
import { getOwn, isMap, setOwn, type Value, type Values } from "../../values/value.js";
import { typeOfValue } from "./settle-type.js";
import { type KeyText, keyTextsIn } from "./values-text.js";

/** Users write a quantity as `2` as readily as `500m`. */
const QUANTITY = /^\d+(\.\d+)?(m|[KMGTPE]i)$/;
const QUANTITY_KEYS = ["cpu", "memory"];

interface ValuesFile {
  file: string;
  text: string;
  values: Values;
}

/** The schema that a values.yaml implies: its keys, their types, its values as defaults and its comments. */
export function inferSchema(file: ValuesFile): Values {
  const schema = { type: "object", properties: {} };
  completeSchema(schema, file);
  return schema;
}

/**
 * Adds to a schema what only values.yaml says. Helm checks values after it has merged values.yaml into them and keeps
 * every key, whereas an API checks a spec alone and drops the keys that its schema lacks. Returns what it added.
 */
export function completeSchema(schema: Values, file: ValuesFile): string[] {
  const notes: string[] = [];
  addMissing(schema, file.values, { path: [], textAt: keyTextsIn(file), notes });
  return notes;
}

interface Place {
  path: Path;
  textAt: (path: Path) => KeyText;
  notes: string[];
}

function addMissing(schema: Values, values: Values, place: Place): void {
  const properties = mapAt(schema, "properties");
  if (properties === undefined || isMap(schema.additionalProperties)) return;
  for (const [key, value] of Object.entries(values)) {
    const inner = { ...place, path: [...place.path, key] };
    const known = getOwn(properties, key);
    if (isMap(known)) {
      if (isMap(value)) addMissing(known, value, inner);
      if (known.default !== undefined || value === null || !listAt(schema, "required").includes(key)) continue;
      known.default = value;
      place.notes.push(`${formatPath(inner.path)} is required, and takes its default from values.yaml`);
    } else if (schema[PRESERVE_UNKNOWN] !== true && !(place.path.length === 0 && isReservedKey(key))) {
      setOwn(properties, key, fieldSchema(value, inner));
      place.notes.push(`${formatPath(inner.path)} is only in values.yaml, and is added from there`);
    }
  }
}

function fieldSchema(value: Value, place: Place): Values {
  const { description, hasDecimalPoint } = place.textAt(place.path);
  const isQuantity =
    QUANTITY_KEYS.includes(String(place.path.at(-1))) && (Number.isInteger(value) || typeof value === "string");
  const shape = isQuantity
    ? { [INT_OR_STRING]: true }
    : hasDecimalPoint && typeof value === "number"
      ? { type: "number" }
      : shapeOf([value]);
  const schema: Values = { ...(description !== "" && { description }), ...shape };
  if (value === null) return schema;
  if (!isMap(value) || Object.keys(value).length === 0) return { ...schema, default: value };
  const object = { ...(description !== "" && { description }), type: "object", default: {}, properties: {} };
  addMissing(object, value, { ...place, notes: [] });
  return object;
}

/** What some values have in common. */
function shapeOf(examples: readonly Value[]): Values {
  const types = new Set(examples.map(typeOfValue));
  if (types.has("number")) types.delete("integer");
  const [type, other] = types;
  if (type === undefined || type === "null" || other !== undefined) return { [PRESERVE_UNKNOWN]: true };
  if (type === "array") return { type, items: shapeOf(examples.flat()) };
  if (type === "object") return { type, [PRESERVE_UNKNOWN]: true };
  const isQuantity = examples.every((example) => typeof example === "string" && QUANTITY.test(example));
  return isQuantity ? { [INT_OR_STRING]: true } : { type };
}
