import { isReservedKey } from "../../conversion/fields.js";
import { childSchemas, PRESERVE_UNKNOWN } from "../../schema/keywords.js";
import { formatPath, listAt, mapAt, type Path, valueAt } from "../../values/path.js";
import { getOwn, isEqual, isMap, setOwn, type Value, type Values } from "../../values/value.js";
import { locatorOf } from "../files/locator.js";

interface ValuesFile {
  file: string;
  text: string;
  values: Values;
}

/**
 * The schema that a values.yaml implies: its keys, its values as defaults and its comments. It has no types, since a
 * default does not show what else the chart takes: `minAvailable: 1` may be set to `50%`, and `tag: ""` to `7`.
 */
export function inferSchema(file: ValuesFile): Values {
  const schema = { type: "object", [PRESERVE_UNKNOWN]: true, properties: {} };
  completeSchema(schema, file);
  return schema;
}

/**
 * Adds to a schema what only values.yaml says: the keys that it does not name, and a default for each required field.
 * Helm checks values after it has merged values.yaml into them, whereas an API checks a spec alone. Returns a note on
 * each addition.
 */
export function completeSchema(schema: Values, file: ValuesFile): string[] {
  const notes: string[] = [];
  addMissing(schema, file.values, { path: [], describe: descriptionsIn(file), notes });
  return notes;
}

interface ValuesPlace {
  path: Path;
  describe: (path: Path) => string;
  notes: string[];
}

function addMissing(schema: Values, values: Values, place: ValuesPlace): void {
  // A free-form map is the user's to fill, unless it is the top level or requires a key that values.yaml gives it.
  const isOwnField = (key: string): boolean => place.path.length === 0 || listAt(schema, "required").includes(key);
  if ((schema.properties ?? schema.additionalProperties) === undefined && Object.keys(values).some(isOwnField)) {
    Object.assign(schema, { [PRESERVE_UNKNOWN]: true, properties: {} });
  }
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
    } else if (place.path.length > 0 || !isReservedKey(key)) {
      setOwn(properties, key, fieldSchema(value, inner));
      place.notes.push(`${formatPath(inner.path)} is only in values.yaml, and is added from there`);
    }
  }
}

function fieldSchema(value: Value, place: ValuesPlace): Values {
  const description = place.describe(place.path);
  const schema: Values = { ...(description !== "" && { description }), [PRESERVE_UNKNOWN]: true };
  if (value === null) return schema;
  if (!isMap(value) || Object.keys(value).length === 0) return { ...schema, default: value };
  const object = { ...schema, default: {}, properties: {} };
  addMissing(object, value, { ...place, notes: [] });
  return object;
}

/**
 * Helm ignores the defaults of a schema, so a chart can go for years with wrong ones. This puts those of values.yaml
 * in their place, and takes out the ones that the chart never got. Returns a note on each change.
 */
export function correctDefaults(schema: Values, values: Value | undefined, path: Path = []): string[] {
  const notes: string[] = [];
  if (schema.default !== undefined && !isEqual(schema.default, values)) {
    const isBareObject = isEqual(schema.default, {}) && isMap(values) && schema.properties !== undefined;
    if (values === undefined || values === null) {
      delete schema.default;
      const reason = path.includes("*")
        ? "since Helm gives none to the items and entries that users write"
        : "which values.yaml does not have";
      notes.push(`${formatPath(path)} loses its default, ${reason}`);
    } else if (!isBareObject) {
      schema.default = values;
      notes.push(`${formatPath(path)} takes its default from values.yaml, which has another`);
    }
  }
  for (const { schema: child, steps } of childSchemas(schema)) {
    const [, key] = steps;
    const childValue = key === undefined ? undefined : valueAt(values, key);
    notes.push(...correctDefaults(child, childValue, [...path, key ?? "*"]));
  }
  return notes;
}

/** A comment that is an example, or an annotation for some generator. */
const NOT_PROSE = /^(\s|- |@|[\w.-]+:( \S*)?$)/;

/** Finds the prose in the comment right above a key of a values.yaml. It is empty if there is none. */
function descriptionsIn(source: { file: string; text: string }): (path: Path) => string {
  const locate = locatorOf(source);
  const lines = source.text.split(/\r\n?|\n/);
  return (path) => {
    const { line = 1, column = 1 } = locate(path);
    const comment: string[] = [];
    for (let index = line - 2; lines[index]?.search(/\S/) === column - 1; index--) {
      const prose = /^\s*#+ ?(?:-- )?(.*)/.exec(lines[index] ?? "")?.[1];
      if (prose === undefined || NOT_PROSE.test(prose)) break;
      comment.unshift(prose);
    }
    return comment.join(" ").trim();
  };
}
