import type { SchemaNode } from "../../schema/types.js";
import { withIdsOf } from "../../values/item-ids.js";
import { mapAt, type Path, valueAt, withValueAt } from "../../values/path.js";
import { expandPattern, nodeAtPattern, type PathPattern } from "../../values/path-pattern.js";
import { copyMap, getOwn, isMap, setOwn, type Value, type Values } from "../../values/value.js";
import { mappingOf } from "../mapping.js";
import { normalize, type Step, unlessConversionFails } from "../step.js";
import type { Version } from "../types.js";
import { deletedIn, schemaDefaults, withDeleted } from "./defaults.js";

/**
 * Converts the spec of a chart's application to the next version. It differs from converting an API object in two
 * ways: a deleted default stays deleted wherever it goes, and a new field takes its default from values.yaml too.
 *
 * Such a default has one of two sources, and they go in on either side of the schema's own defaults:
 *
 * 1. `chartDefaults`. These outrank the schema, so they go in before it. They replace a null and make missing parents.
 * 2. The schema's default for an object around the field. It goes in last, where the field is still missing and its
 *    parent is there: a parent made any earlier would keep the schema from giving that parent its own default.
 */
export function specProjector(step: Step, stepBack: Step): (values: Values) => Values {
  const { source, result } = step;
  const { root } = result.compiled;
  // Worked out on first use, as that may run templates.
  let chartDefaults: Values | undefined;
  let defaultedByParent: Path[] | undefined;
  return (values) => {
    const output = step.run(values);
    chartDefaults ??= chartDefaultsOfNewFields(stepBack, result.chartDefaults ?? {}, root, []);
    defaultedByParent ??= newFieldsDefaultedByParent(stepBack, schemaDefaults(root), root, []);
    const normalized = normalize(result, withChartDefaults(output, chartDefaults));
    const spec = withParentDefaults(result, normalized, defaultedByParent);

    const deleted = deletedIn(values, source.defaults);
    const stillDeleted = deleted.length === 0 ? [] : followDeleted(step, { values, output, deleted });
    return withDeleted(result, spec, [...stillDeleted, ...deletedIn(spec, result.defaults)]);
  };
}

/**
 * Whether a field takes its default from `chartDefaults`. One that the other version lacks does. One that it has, and
 * that a release left unset, does not: that would change what runs.
 *
 * But a version with no `chartDefaults` may well have had the same default in its own values.yaml. Nothing is deleted
 * on such a guess, so there the default applies, as one in the schema would.
 */
function takesChartDefault(stepBack: Step, place: Path, node: SchemaNode): boolean {
  const other = stepBack.result;
  const mayHaveHadIt = (field: PathPattern): boolean =>
    other.chartDefaults === undefined &&
    expandPattern(field, other.defaults).length === 0 &&
    nodeAtPattern(other.compiled.root, field)?.type === node.type;
  // A field that goes nowhere in the other version is new, too: `every` holds for no fields.
  return mappingOf([stepBack]).fields(place).every(mayHaveHadIt);
}

/** What only values.yaml says of the fields that take it. Maps stay, even if empty, because a chart looks into them. */
function chartDefaultsOfNewFields(stepBack: Step, chartDefaults: Values, node: SchemaNode, path: Path): Values {
  const result: Values = {};
  for (const [key, value] of Object.entries(chartDefaults)) {
    const place = [...path, key];
    const child = node.properties.get(key);
    const whole = valueAt(stepBack.source.defaults, ...place);
    if (whole === undefined || (child === undefined && node.properties.size === 0)) continue;
    if (child === undefined || takesChartDefault(stepBack, place, child)) setOwn(result, key, whole);
    else if (isMap(value)) setOwn(result, key, chartDefaultsOfNewFields(stepBack, value, child, place));
  }
  return result;
}

/** The values, with the defaults wherever they have nothing or a null. They are copied only if that changes them. */
function withChartDefaults(values: Values, defaults: Values): Values {
  let result = values;
  for (const key in defaults) {
    const value = getOwn(values, key) ?? null;
    const fallback = defaults[key] ?? null;
    const filled = isMap(value) && isMap(fallback) ? withChartDefaults(value, fallback) : (value ?? fallback);
    if (filled === value) continue;
    if (result === values) result = withIdsOf(values, copyMap(values));
    setOwn(result, key, filled);
  }
  return result;
}

/**
 * The new fields whose only default is part of an object's, such as `volume.class` if `volume` has the default
 * `{class: fast}`. Kubernetes ignores that default once a step has put anything in `volume`, but Helm merges it in.
 */
function newFieldsDefaultedByParent(stepBack: Step, defaults: Values, node: SchemaNode, path: Path): Path[] {
  return [...node.properties].flatMap(([key, child]) => {
    const place = [...path, key];
    const value = getOwn(defaults, key);
    if (value === undefined) return [];
    const inner = isMap(value) ? newFieldsDefaultedByParent(stepBack, value, child, place) : [];
    const isNew = child.default === undefined && mappingOf([stepBack]).fields(place).length === 0;
    return isNew ? [place, ...inner] : inner;
  });
}

/** A normalized spec, with values.yaml's default in each of those fields that is missing from an object that it has. */
function withParentDefaults(version: Version, spec: Values, places: readonly Path[]): Values {
  const filled = places.reduce((result, place) => {
    const isMissing = valueAt(result, ...place) === undefined && isMap(valueAt(result, ...place.slice(0, -1)));
    return isMissing ? withValueAt(result, place, valueAt(version.defaults, ...place)) : result;
  }, spec);
  return filled === spec ? spec : normalize(version, filled);
}

/**
 * Finds where deleted defaults go by putting them back: what the step then gives, and does not give now, is deleted in
 * the result. With `limits` moved to `ceilings`, a deleted `limits.cpu` gives a deleted `ceilings.cpu`.
 */
function followDeleted(
  step: Step,
  { values, output, deleted }: { values: Values; output: Values; deleted: Path[] },
): Path[] {
  const convertWith = (pick: (fallback: Value | undefined) => Value | undefined): Values | undefined => {
    const put = (result: Values, path: Path): Values =>
      withValueAt(result, path, pick(valueAt(step.source.defaults, ...path)));
    return unlessConversionFails(() => step.run(deleted.reduce(put, values)));
  };
  const restored = convertWith((fallback) => fallback);
  // A deleted `size` deletes `volume.size` and leaves `volume`. A deleted `limits` deletes all of `ceilings`.
  const hasDeletedMap = deleted.some((path) => isMap(valueAt(step.source.defaults, ...path)));
  const emptied = hasDeletedMap ? convertWith((fallback) => (isMap(fallback) ? {} : undefined)) : undefined;

  const found: Path[] = [];
  const visit = (defaults: Values, node: SchemaNode | undefined, path: Path): void => {
    for (const key in defaults) {
      const place = [...path, key];
      if ((valueAt(restored, ...place) ?? null) === null) continue;
      const inner = mapAt(defaults, key);
      const child = node?.properties.get(key);
      const isThere = (valueAt(output, ...place) ?? null) !== null;
      const isOnlyParent = (child?.properties.size ?? 0) > 0 && valueAt(emptied, ...place) === undefined;
      if (inner !== undefined && (isThere || isOnlyParent)) visit(inner, child, place);
      else if (!isThere) found.push(place);
    }
  };
  visit(step.result.defaults, step.result.compiled.root, []);
  return found;
}
