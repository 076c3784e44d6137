import { isReservedKey } from "../../conversion/fields.js";
import { INT_OR_STRING, PRESERVE_UNKNOWN } from "../../schema/keywords.js";
import { formatPath, listAt, mapAt, type Path } from "../../values/path.js";
import { getOwn, isMap, setOwn, type Value, type Values } from "../../values/value.js";
import { locatePath, parseYamlNodes } from "../../values/yaml/index.js";
import { typeOfValue } from "./settle-type.js";

/** Users write a quantity as `2` as readily as `500m`. */
const QUANTITY = /^\d+(\.\d+)?(m|[KMGTPE]i)$/;

interface ValuesFile {
  text: string;
  values: Values;
}

/** The schema that a values.yaml implies: its keys, their types, its values as defaults and its comments. */
export function inferSchema(file: ValuesFile): Values {
  const schema = { type: "object", properties: {} };
  addMissing(schema, file.values, { path: [], describe: descriptionsIn(file.text), notes: [] });
  return schema;
}

/**
 * Adds to a schema what only values.yaml says. Helm checks values after it has merged values.yaml into them and keeps
 * every key, whereas an API checks a spec alone and drops the keys that its schema lacks. Returns what it added.
 */
export function completeSchema(schema: Values, file: ValuesFile): string[] {
  const notes: string[] = [];
  addMissing(schema, file.values, { path: [], describe: descriptionsIn(file.text), notes });
  return notes;
}

interface Place {
  path: Path;
  describe: (path: Path) => string;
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
  const description = place.describe(place.path);
  const schema: Values = { ...(description !== "" && { description }), ...shapeOf([value]) };
  if (value === null) return schema;
  if (!isMap(value) || Object.keys(value).length === 0) return { ...schema, default: value };
  const object = { ...(description !== "" && { description }), type: "object", default: {}, properties: {} };
  addMissing(object, value, { ...place, notes: [] });
  return object;
}

/** What some values have in common. */
function shapeOf(examples: readonly Value[]): Values {
  const [type, other] = new Set(examples.map(typeOfValue));
  if (type === undefined || type === "null" || other !== undefined) return { [PRESERVE_UNKNOWN]: true };
  if (type === "array") return { type, items: shapeOf(examples.flat()) };
  if (type === "object") return { type, [PRESERVE_UNKNOWN]: true };
  const isQuantity = examples.every((example) => typeof example === "string" && QUANTITY.test(example));
  return isQuantity ? { [INT_OR_STRING]: true } : { type };
}

/** The prose in the comment right above a key. */
function descriptionsIn(text: string): (path: Path) => string {
  const [root] = parseYamlNodes(text);
  const lines = text.split(/\r?\n/);
  return (path) => {
    const { line = 1, column = 1 } = root ? locatePath(root, path, { text }) : {};
    const comment: string[] = [];
    for (let index = line - 2; lines[index]?.search(/\S/) === column - 1; index--) {
      const prose = /^\s*#+ ?(?:-- )?(.*)/.exec(lines[index] ?? "")?.[1];
      // An example that is commented out, or an annotation for some generator.
      if (prose === undefined || /^(\s|- |@|[\w.-]+:( \S*)?$)/.test(prose)) break;
      comment.unshift(prose);
    }
    return comment.join(" ").trim();
  };
}
