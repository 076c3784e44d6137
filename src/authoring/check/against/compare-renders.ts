import { canonicalJson } from "../../../values/json.js";
import { type Path, stringAt, valueAt } from "../../../values/path.js";
import { isEqual, isMap, setOwn, type Value, type Values } from "../../../values/value.js";
import { parseYamlDocuments } from "../../../values/yaml/index.js";

/** What each of several renders of one chart has at some place. */
type Seen = readonly (Value | undefined)[];

export interface RenderDifference {
  /** Starts with the object, as `Kind/name`. */
  path: Path;
  /** False if it also differs between renders of the same input. */
  isReal: boolean;
}

/** Helm's output as a map of objects by `Kind/name`, so that neither file names nor order count. */
export function objectsOf(manifests: string): Values {
  const objects: Values = {};
  for (const object of parseYamlDocuments(manifests).filter(isMap)) {
    const parts = [["kind"], ["metadata", "namespace"], ["metadata", "name"]].map((path) => stringAt(object, ...path));
    let id = parts.filter(Boolean).join("/");
    while (Object.hasOwn(objects, id)) id += "'";
    setOwn(objects, id, object);
  }
  return objects;
}

/** Where renders of the old chart differ from renders of the new one. More renders tell chance from change better. */
export function compareRenders(old: Seen, current: Seen, path: Path = []): RenderDifference[] {
  const all = [...old, ...current];
  if (isSteady(all)) return [];
  const inParts = (steps: Iterable<string | number>): RenderDifference[] =>
    [...steps].flatMap((step) => {
      const part = (seen: Seen): Seen => seen.map((value) => valueAt(value, step));
      return compareRenders(part(old), part(current), [...path, step]);
    });
  if (all.every(isMap)) return inParts(new Set(all.flatMap(Object.keys)));

  const length = commonLength(all);
  if (isSteady(old) && isSteady(current))
    return length === undefined ? [{ path, isReal: true }] : inParts(Array(length).keys());

  // What is only shuffled, as by an unsorted `keys`, has the same characters each time.
  const [oldLetters, newLetters] = [old.map(lettersOf), current.map(lettersOf)];
  if (isSteady(oldLetters) && isSteady(newLetters)) return [{ path, isReal: oldLetters[0] !== newLetters[0] }];
  if (length !== undefined) return inParts(Array(length).keys());
  const isPresent = (seen: Seen): boolean[] => seen.map((value) => value !== undefined);
  const comesOrGoes = isSteady(isPresent(old)) && isSteady(isPresent(current)) && !isSteady(isPresent(all));
  return [{ path, isReal: comesOrGoes || hasRealChangeInText(old, current) }];
}

/** A text with a random part may have changed elsewhere, so it is compared line by line, then word by word, then at its ends. */
function hasRealChangeInText(old: Seen, current: Seen): boolean {
  for (const separator of [/\n/, /[\s:@,;"']+/, /[-_.?&]/]) {
    const split = (seen: Seen): Seen => seen.map((text) => (typeof text === "string" ? text.split(separator) : []));
    const [oldParts, newParts] = [split(old), split(current)];
    const lengths = [commonLength(oldParts), commonLength(newParts)];
    if (lengths.includes(undefined) || lengths.every((length = 0) => length <= 1)) continue;
    return lengths[0] !== lengths[1] || compareRenders(oldParts, newParts).some(({ isReal }) => isReal);
  }
  const forwards = (seen: Seen): string[][] => seen.map((text) => (typeof text === "string" ? [...text] : []));
  const backwards = (seen: Seen): string[][] => forwards(seen).map((text) => text.reverse());
  return [forwards, backwards].some((read) => startDifferently(read(old), read(current)));
}

/** Whether the texts disagree before chance sets in on either side. */
function startDifferently(old: string[][], current: string[][]): boolean {
  for (let index = 0; ; index++) {
    const [before, after] = [old.map((text) => text[index]), current.map((text) => text[index])];
    if (!isSteady(before) || !isSteady(after)) return false;
    if (before[0] !== after[0] || before[0] === undefined) return before[0] !== after[0];
  }
}

function isSteady(seen: Seen): boolean {
  return seen.every((value) => isEqual(value, seen[0]));
}

/** The length that all have, if all are lists. */
function commonLength(seen: Seen): number | undefined {
  const lengths = seen.map((value) => (Array.isArray(value) ? value.length : undefined));
  return isSteady(lengths) ? lengths[0] : undefined;
}

function lettersOf(value: Value | undefined): string {
  return value === undefined ? "" : [...canonicalJson(value)].sort().join("");
}
