import { differences } from "../../values/differences.js";
import { valueAt } from "../../values/path.js";
import { clone, isMap, setOwn, type Value, type Values } from "../../values/value.js";

/**
 * Sets the value at each path, or removes what is there if the entry has no value. Unlike a merge patch, it can set
 * null, which to Helm is not the same as no value.
 */
export type OriginalsPatch = { path: (string | number)[]; value?: Value }[];

export function makeOriginalsPatch(from: Values, to: Values): OriginalsPatch {
  return differences(from, to).map((path) => {
    const value = valueAt(to, ...path);
    return { path: [...path], ...(value !== undefined && { value }) };
  });
}

/** Gives nothing if the patch was not made for these values. */
export function applyOriginalsPatch(values: Values, patch: OriginalsPatch): Values | undefined {
  const patched = clone(values);
  for (const { path, value } of patch) {
    const parent = valueAt(patched, ...path.slice(0, -1));
    const last = path.at(-1);
    if (isMap(parent) && typeof last === "string") {
      if (value === undefined) delete parent[last];
      else setOwn(parent, last, value);
    } else if (Array.isArray(parent) && typeof last === "number" && last in parent && value !== undefined) {
      parent[last] = value;
    } else return undefined;
  }
  return patched;
}

export function isOriginalsPatch(value: Value | undefined): value is OriginalsPatch {
  const isStep = (step: Value): boolean => typeof step === "string" || typeof step === "number";
  const isEntry = (entry: Value): boolean => isMap(entry) && Array.isArray(entry.path) && entry.path.every(isStep);
  return Array.isArray(value) && value.every(isEntry);
}
