// A chart's defaults differ from an API's. Helm merges a default map key by key, where Kubernetes uses it only if the
// whole map is missing. And a null deletes a default, where Kubernetes would put the default in its place.
//
// So the spec of a chart's application can lack a field that has a default. Such a field is called "deleted" here.
// Nothing records it: it is whatever the chart's defaults have and the spec does not.

import { compileNormalizer } from "../../schema/normalize.js";
import type { CompiledSchema, SchemaNode } from "../../schema/types.js";
import { type Path, valueAt, withValueAt } from "../../values/path.js";
import { nodeAtPattern } from "../../values/path-pattern.js";
import { getOwn, isEqual, isMap, setOwn, type Value, type Values } from "../../values/value.js";
import { withoutReservedKeys } from "../fields.js";
import { normalize } from "../step.js";
import type { Version } from "../types.js";
import { helmDifference, mergeLikeHelm } from "./merge.js";

/** The values.yaml that a schema's defaults amount to. Those inside list items and map entries are no part of it. */
export function schemaDefaults(node: SchemaNode, given: Values = {}): Values {
  const result = withoutNulls(given);
  for (const [key, child] of node.properties) {
    const value = getOwn(result, key) ?? child.default;
    if (value !== undefined) setOwn(result, key, isMap(value) ? schemaDefaults(child, value) : value);
  }
  return result;
}

/** Helm drops the nulls of a values.yaml, but not those inside its lists. */
function withoutNulls(values: Values): Values {
  const result: Values = {};
  for (const [key, value] of Object.entries(values)) {
    if (value !== null) setOwn(result, key, isMap(value) ? withoutNulls(value) : value);
  }
  return result;
}

/** The values without nulls, the platform's `_*` keys, and the keys that the schema does not know. */
function knownValues(schema: CompiledSchema, values: Values): Values {
  return withoutNulls(schema.prune(withoutReservedKeys(values)) as Values); // Pruning a map gives a map.
}

/** What a version needs as its `chartDefaults`, so that its defaults are those of a values.yaml. */
export function chartDefaultsFor(schema: CompiledSchema, valuesFile: Values): Values | undefined {
  const difference = helmDifference(knownValues(schema, schemaDefaults(schema.root)), knownValues(schema, valuesFile));
  return isEqual(difference, {}) ? undefined : difference;
}

/** A version's values.yaml, as far as its schema knows the keys. */
export function valuesFileOf(schema: CompiledSchema, chartDefaults: Values | undefined): Values {
  return knownValues(schema, mergeLikeHelm(schemaDefaults(schema.root), chartDefaults ?? {}));
}

/**
 * The chart's defaults that some values lack or have as null. Helm merges nothing into `limits: false`, so such values
 * lack `limits.cpu`.
 */
export function deletedIn(values: Values, defaults: Values, path: Path = [], found: Path[] = []): Path[] {
  for (const key in defaults) {
    const value = getOwn(values, key) ?? null;
    const fallback = defaults[key];
    if (value === null) found.push([...path, key]);
    else if (isMap(fallback)) deletedIn(isMap(value) ? value : {}, fallback, [...path, key], found);
  }
  return found;
}

/** Normalized values without some defaults. A nullable field gets a null instead, which is what its client wrote. */
export function withDeleted(version: Version, values: Values, deleted: readonly Path[]): Values {
  const blankAt = (path: Path): null | undefined =>
    nodeAtPattern(version.compiled.root, path)?.source.nullable === true ? null : undefined;
  const hasRoom = (path: Path): boolean =>
    path.every((_, length) => isMap(valueAt(values, ...path.slice(0, length)) ?? {}));
  return deleted.filter(hasRoom).reduce((result, path) => withValueAt(result, path, blankAt(path)), values);
}

/** Prunes and defaults a spec, but brings back no default that it has deleted. */
export function normalizeKeepingDeleted(version: Version, values: Values): Values {
  return withDeleted(version, normalize(version, values), deletedIn(values, version.defaults));
}

/**
 * The spec that a client asks for with what it sent. What that omits takes its default, unless it was already absent
 * from the spec `before`: a client cannot be expected to repeat what it could not read.
 */
export function completeSpec(version: Version, sent: Values, before: Values | undefined): Values {
  const pruned = version.compiled.prune(sent) as Values; // Pruning a map gives a map.
  const deleted = before === undefined ? [] : deletedIn(before, version.defaults);
  // A null that was read may be left out to get the default again, and so may a `false` in the place of a map.
  const absent = deleted.filter(
    (path) => valueAt(before, ...path) === undefined && isMap(valueAt(before, ...path.slice(0, -1))),
  );
  const defaults = absent.reduce((result, path) => withValueAt(result, path, undefined), version.defaults);
  return normalizeKeepingDeleted(version, mergeLikeHelm(defaults, pruned));
}

/** What Kubernetes puts in a field that is missing, if anything. */
export function apiDefault(node: SchemaNode | undefined): Value | undefined {
  if (node?.default === undefined) return undefined;
  if (!apiDefaults.has(node)) apiDefaults.set(node, compileNormalizer(node)(node.default));
  return apiDefaults.get(node);
}

const apiDefaults = new WeakMap<SchemaNode, Value>();
