// In a conversion, a value can be missing in three guises: `undefined`, the string that `upper` and its like make of
// that, and the map that `omit` and its like make of it. `isNothing` knows them all. `isAbsent` takes a null too.

import { isNil, Text, type GoMap, type GoValue } from "../go/value.js";

/**
 * What Go prints for nil. Helm takes it out of the finished output:
 * https://github.com/helm/helm/blob/v4.1.1/pkg/engine/engine.go
 */
export const NO_VALUE = "<no value>";

const STAND_IN = Symbol("stands in for a missing map");

/** What `omit` and its like make of a missing map: one that `set` can fill, and that counts as missing while empty. */
export function standInMap(): GoMap {
  return { [STAND_IN]: true };
}

export const isStandIn = (value: object): boolean => STAND_IN in value && Object.keys(value).length === 0;

/** Whether a function in a conversion takes this for an argument that is not there, as it does a null. */
export function isAbsent(value: GoValue): boolean {
  return isNil(value) || (typeof value === "object" && (value instanceof Text ? value.isNothing : isStandIn(value)));
}

/** Whether this is left out of a result. A null is not. */
export const isNothing = (value: GoValue): boolean => value !== null && isAbsent(value);
