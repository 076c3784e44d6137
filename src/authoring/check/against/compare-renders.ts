import { canonicalJson } from "../../../values/json.js";
import { mapAt, type Path, stringAt, valueAt } from "../../../values/path.js";
import { filterKeys, isEqual, isMap, setOwn, type Value, type Values } from "../../../values/value.js";
import { parseYamlDocuments } from "../../../values/yaml/index.js";
import { hasChanged } from "./compare-texts.js";

/** What each of several renders of one chart has at some place. */
export type RenderedValues = readonly (Value | undefined)[];

export interface RenderDifference {
  /** Starts with the object, as `Kind/name`. It is empty for the objects whose names are random. */
  path: Path;
  /** False if it is down to chance. */
  isReal: boolean;
}

/** Helm's output as a map of objects by `Kind/name`, so that neither file names nor order count. */
export function renderedObjects(manifests: string): Values {
  const objects: Values = {};
  for (const object of parseYamlDocuments(manifests).filter(isMap)) {
    const parts = [["kind"], ["metadata", "namespace"], ["metadata", "name"]].map((path) => stringAt(object, ...path));
    let id = parts.filter(Boolean).join("/");
    while (Object.hasOwn(objects, id)) id += "'";
    setOwn(objects, id, object.kind === "Secret" ? withDataDecoded(object) : object);
  }
  return objects;
}

/** In base64, a random password would shift and so hide the fixed text around it. */
function withDataDecoded(secret: Values): Values {
  const entries = Object.entries(mapAt(secret, "data") ?? {}).map(([key, value]): [string, Value] => {
    const bytes = Buffer.from(typeof value === "string" ? value : "", "base64");
    return [key, bytes.toString("base64") === value ? `base64 of\n${bytes.toString("latin1")}` : value];
  });
  return entries.length === 0 ? secret : { ...secret, data: Object.fromEntries(entries) };
}

/** Where renders of the old chart differ from renders of the new one. More renders tell chance from change better. */
export function compareRenders(old: RenderedValues, current: RenderedValues, path: Path = []): RenderDifference[] {
  const all = [...old, ...current];
  if (areAllEqual(all)) return [];
  const inParts = (steps: readonly (string | number)[]): RenderDifference[] =>
    steps.flatMap((step) => {
      const part = (seen: RenderedValues): RenderedValues => seen.map((value) => valueAt(value, step));
      return compareRenders(part(old), part(current), [...path, step]);
    });
  const asText = (select: (value: Value | undefined) => Value | undefined): RenderDifference => {
    const texts = (seen: RenderedValues): string[] => seen.map((value) => comparableText(select(value)));
    return { path, isReal: hasChanged(texts(old), texts(current)) };
  };

  if (all.every(isMap)) {
    const keys = [...new Set(all.flatMap(Object.keys))];
    const isAlwaysOrNever = (seen: RenderedValues, key: string): boolean =>
      areAllEqual(seen.map((value) => valueAt(value, key) !== undefined));
    const fixedKeys = keys.filter((key) => isAlwaysOrNever(old, key) && isAlwaysOrNever(current, key));
    if (fixedKeys.length === keys.length) return inParts(keys);
    // Entries with random keys, such as a Job with a random name, cannot be paired, so they are compared together.
    const randomEntries = asText((value) =>
      Object.entries(filterKeys(mapAt(value), (key) => !fixedKeys.includes(key))),
    );
    return [...inParts(fixedKeys), randomEntries];
  }
  if (all.every(Array.isArray) && areAllEqual(all.map((list) => list.length))) {
    const byPosition = inParts([...(all[0]?.keys() ?? [])]);
    if (byPosition.some(({ isReal }) => isReal)) return byPosition;
    // In a shuffled list every position varies, but what belongs together in an item does not.
    const together = asText((list) => list);
    return together.isReal ? [together] : byPosition;
  }
  return [areAllEqual(old) && areAllEqual(current) ? { path, isReal: true } : asText((value) => value)];
}

/** A list has a line for each item. The first line keeps a string apart from a number that reads the same. */
function comparableText(value: Value | undefined): string {
  if (value === undefined) return "";
  if (typeof value === "string") return `string\n${value}`;
  return Array.isArray(value) ? ["list", ...value.map(canonicalJson)].join("\n") : canonicalJson(value);
}

function areAllEqual(seen: RenderedValues): boolean {
  return seen.every((value) => isEqual(value, seen[0]));
}
