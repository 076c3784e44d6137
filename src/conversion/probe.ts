// A template does not say which field goes where. So it is asked: change one place in its input, and see what changes in
// its output. With `volumeSize: {{ .size }}`, another `size` gives another `volumeSize`.

import type { SchemaNode } from "../schema/types.js";
import { differences } from "../values/differences.js";
import { idsOf, type ItemId } from "../values/item-ids.js";
import { listAt, type Path, pathsIn, valueAt, withValueAt } from "../values/path.js";
import { ANY_ITEM, ANY_KEY, isWithin, nodeAtPattern, type PathPattern } from "../values/path-pattern.js";
import { clone, isEqual, isMap, type Value, type Values } from "../values/value.js";
import { identifyItems } from "./identity/identify.js";
import { normalize, type Step, unlessConversionFails } from "./step.js";
import type { Version } from "./types.js";

/** How many members of an enum are tried, in case the first ones convert to the same value. */
export const VARIATIONS = 3;

/**
 * Another value of the same type: `2` gives `3`, and `5Gi` gives `15Gi`, which is still a quantity. `turn` counts the
 * tries from 0. Only an enum has more than one value to try; anything else then comes back unchanged.
 */
export function otherThan(value: Value, node: SchemaNode | undefined, turn: number): Value {
  const members = listAt(node?.source, "enum").filter((member) => !isEqual(member, value));
  if (members.length > 0) return members[Math.floor((turn * members.length) / VARIATIONS)] ?? value;
  if (turn > 0) return value;
  if (typeof value === "boolean") return !value;
  if (typeof value === "number") return value + 1;
  if (typeof value === "bigint") return value - 1n;
  return typeof value === "string" ? `1${value}` : value;
}

/** Says where a step with a template takes each place of some normalized values. Each answer costs a few runs. */
export function probeTemplate(step: Step, original: Values): (path: Path) => Path[] {
  const values = identifyItems(clone(original), step.source.compiled.root);
  const result = step.runBare(values);
  let itemPlaces: Map<ItemId, Path[]> | undefined;

  const changesWith = (path: Path, other: Value | undefined): Path[] => {
    const changed = unlessConversionFails(() => step.runBare(withValueAt(original, path, other)));
    const places = changed === undefined ? [] : differences(result, changed);
    // An entry that appears in an empty map is a change of that map.
    const shown = places.map((place) =>
      isEqual(valueAt(result, ...place.slice(0, -1)), {}) ? place.slice(0, -1) : place,
    );
    return shown.filter((place) => place.length > 0 && valueAt(result, ...place) !== undefined);
  };
  const placesOf = (path: Path): Path[] => {
    const value = valueAt(values, ...path) ?? null;
    if (value === null) return placesOfAbsent(step, original, path);
    const parent = valueAt(values, ...path.slice(0, -1));
    const id = typeof parent === "object" && parent ? idsOf(parent)?.get(path.at(-1) ?? "") : undefined;
    if (id !== undefined) {
      itemPlaces ??= placesOfItems(result);
      const asItem = itemPlaces.get(id);
      if (asItem !== undefined) return asItem;
    }

    for (let turn = 0; turn < VARIATIONS && typeof value !== "object"; turn++) {
      const other = otherThan(value, nodeAtPattern(step.source.compiled.root, path), turn);
      const places = other === value ? [] : changesWith(path, other);
      if (places.length > 0) return places;
    }
    const isEmpty = isEqual(value, {}) || isEqual(value, []);
    const changed = changesWith(path, isEmpty ? sampleOf(nodeAtPattern(step.source.compiled.root, path)) : undefined);
    if (changed.length > 0 || !isMap(value)) return changed;
    return Object.keys(value).flatMap((key) => placesOf([...path, key]));
  };
  return placesOf;
}

function placesOfAbsent(step: Step, values: Values, path: Path): Path[] {
  const sample = withSampleAt(step.source, values, path).values;
  if ((valueAt(sample, ...path) ?? null) === null) return [];
  return unlessConversionFails(() => probeTemplate(step, sample)(path)) ?? [];
}

/** Where each item is. A template may have made several of one, and of those inside each other the outermost counts. */
function placesOfItems(values: Values): Map<ItemId, Path[]> {
  const places = new Map<ItemId, Path[]>();
  for (const [path, value] of pathsIn(values)) {
    if (typeof value !== "object" || value === null) continue;
    for (const [place, id] of idsOf(value) ?? []) {
      const known = places.get(id) ?? [];
      const item = [...path, place];
      const isInsideItself = known.some((outer) => isWithin(item, outer));
      if (valueAt(value, place) !== undefined && !isInsideItself) places.set(id, [...known, item]);
    }
  }
  return places;
}

/** Normalized values that have something at a field, and the place of that. What they have already stays. */
export function withSampleAt(version: Version, values: Values, pattern: PathPattern): { values: Values; path: Path } {
  const path = pattern.map((step) => (step === ANY_KEY ? "sample" : step === ANY_ITEM ? 0 : step));
  const { root } = version.compiled;
  let result = values;
  for (let length = 1; length <= path.length; length++) {
    const place = path.slice(0, length);
    const present = valueAt(result, ...place) ?? null;
    const isEmpty = length === path.length && (isEqual(present, {}) || isEqual(present, []));
    if (present !== null && !isEmpty) continue;
    result = withValueAt(result, place, sampleOf(nodeAtPattern(root, place)));
  }
  return { values: normalize(version, result), path };
}

/** A value with every property set, and one item in each list and map. */
function sampleOf(node: SchemaNode | undefined): Value {
  const [member] = listAt(node?.source, "enum");
  if (member !== undefined) return member;
  switch (node?.type) {
    case "object":
      if (node.properties.size === 0) return { sample: sampleOf(node.additional) };
      return Object.fromEntries([...node.properties].map(([key, child]) => [key, child.default ?? sampleOf(child)]));
    case "array":
      return [sampleOf(node.items)];
    case "boolean":
      return true;
    case "integer":
    case "number":
      return 1;
    default:
      return "1";
  }
}
