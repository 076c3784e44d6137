import { withIdsOf } from "../../values/item-ids.js";
import { getOwn, isEqual, isMap, setOwn, type Values } from "../../values/value.js";

/**
 * What Helm gives a chart: the values over its defaults, key by key. A list replaces, and a null deletes.
 * https://helm.sh/docs/chart_template_guide/values_files/#deleting-a-default-key
 *
 * A null with no default to delete stays, as in Helm 4.2. The result shares parts with both arguments.
 */
export function mergeLikeHelm(defaults: Values, values: Values): Values {
  const result: Values = {};
  for (const key in values) {
    const value = values[key] ?? null;
    const fallback = getOwn(defaults, key);
    if (value === null && fallback !== undefined) continue;
    setOwn(result, key, isMap(value) && isMap(fallback) ? mergeLikeHelm(fallback, value) : value);
  }
  for (const key in defaults) if (!Object.hasOwn(values, key)) setOwn(result, key, defaults[key] ?? null);
  return withIdsOf(values, result);
}

/** The fewest values that Helm would merge over `defaults` to give `wanted`. */
export function helmDifference(defaults: Values, wanted: Values): Values {
  const result: Values = {};
  for (const [key, value] of Object.entries(wanted)) {
    const fallback = getOwn(defaults, key);
    if (isEqual(value, fallback)) continue;
    setOwn(result, key, isMap(value) && isMap(fallback) ? helmDifference(fallback, value) : value);
  }
  for (const key in defaults) if (!Object.hasOwn(wanted, key)) setOwn(result, key, null);
  return result;
}
