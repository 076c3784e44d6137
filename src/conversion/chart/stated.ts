import type { SchemaNode } from "../../schema/types.js";
import { type Path, valueAt, withValueAt } from "../../values/path.js";
import { getOwn, isEqual, isMap, setOwn, type Value, type Values } from "../../values/value.js";
import { fieldsAt } from "../rules/field.js";
import { unlessConversionFails } from "../step.js";
import type { Mapping, Version } from "../types.js";

/** A release in two versions. */
interface Migration {
  from: { version: Version; spec: Values };
  to: { version: Version; spec: Values };
  mapping: Mapping;
}

/**
 * Takes what a release's values state to where it is in another version. The values are not converted: all that counts
 * is where something is stated, and where that is a null. So `size: 1Gi` stays pinned as `volume.size`, though 1Gi is
 * the default of both.
 */
export function moveStated(values: Values, { from, to, mapping }: Migration): Values {
  let follow: ((path: Path) => Path[]) | undefined;
  const placesOf = (path: Path): Path[] => {
    // Asking a template takes several runs, and most fields stay where they are.
    const isInPlace = isEqual(valueAt(from.spec, ...path), valueAt(to.spec, ...path));
    if (!mapping.isExact && isInPlace && fieldsAt(to.version.compiled.root, path).length > 0) return [path];
    const places = unlessConversionFails(() => {
      follow ??= mapping.places(from.spec);
      return follow(path);
    });
    return places ?? [];
  };

  let result: Values = {};
  const stateAt = (place: Path, value: Value): void => {
    // A scalar that comes from a map comes from one of its entries, which may be a default that was never stated.
    if (isMap(value) && typeof valueAt(to.spec, ...place) !== "object") return;
    const firstIndex = place.findIndex((step) => typeof step === "number");
    if (firstIndex < 0) {
      result = withValueAt(result, place, value);
      return;
    }
    // Helm takes a list as a whole, so a value that lands in one states all of it.
    const list = place.slice(0, firstIndex);
    if (valueAt(result, ...list) === undefined) result = withValueAt(result, list, []);
  };
  const visit = (value: Value, node: SchemaNode | undefined, defaults: Value | undefined, path: Path): void => {
    // An object with declared fields is followed field by field, as they may go to different places.
    const isStructure = isMap(value) && (node?.properties.size ?? 0) > 0 && Object.keys(value).length > 0;
    if (!isStructure && path.length > 0) for (const place of placesOf(path)) stateAt(place, value);
    for (const [key, item] of isMap(value) ? Object.entries(value) : []) {
      const child = node?.properties.get(key);
      const fallback = isMap(defaults) ? getOwn(defaults, key) : undefined;
      // A map may have thousands of entries. Only those of the defaults can be left out, so only those matter.
      const matters = child !== undefined || fallback !== undefined || isStructure || path.length === 0;
      if (matters) visit(item, child ?? node?.additional, fallback, [...path, key]);
    }
  };
  const { compiled, defaults } = from.version;
  visit(withoutDeletions(values, defaults), compiled.root, defaults, []);
  return result;
}

/**
 * The values without the nulls that delete a default. The spec lacks those fields, so they get a null again wherever
 * the new chart has a default. Anywhere else Helm would hand the null to the chart, whose schema may refuse it.
 */
function withoutDeletions(values: Values, defaults: Values): Values {
  const result: Values = {};
  for (const [key, value] of Object.entries(values)) {
    const fallback = getOwn(defaults, key);
    if (value === null && fallback !== undefined) continue;
    const rest = isMap(value) && isMap(fallback) ? withoutDeletions(value, fallback) : value;
    const heldOnlyDeletions = isEqual(rest, {}) && !isEqual(value, {});
    if (!heldOnlyDeletions) setOwn(result, key, rest);
  }
  return result;
}
