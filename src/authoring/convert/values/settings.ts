import { CozyschemaError } from "../../../errors/errors.js";
import { formatPath, type Path, valueAt, withValueAt } from "../../../values/path.js";
import { isEqual, type Value, type Values } from "../../../values/value.js";
import { leafValuesOf, upToList } from "../paths.js";
import { type ValuesConversion, migrateValues } from "./migrate-values.js";

/** One value that is set on top of all layers, as with `helm --set`. */
export interface Setting {
  path: Path;
  value: Value;
}

/** The value of a setting that comes from a file or a Secret. */
export const UNKNOWN_VALUE = "${unknown}";

export function withSettings(values: Values, settings: readonly Setting[]): Values {
  return settings.reduce((result, { path, value }) => withValueAt(result, path, value), values);
}

/**
 * Converts settings, and gives the `values` that must be below them. Those have what a setting can no longer say
 * itself: `users.shop.password` becomes `users[0].password`, and the item's `name: shop` goes into the values.
 */
export function convertSettings(
  below: Values,
  settings: readonly Setting[],
  conversion: ValuesConversion,
): { values: Values; settings: Setting[] } {
  const alone = migrateValues(below, conversion);
  const whole = migrateValues(withSettings(below, settings), conversion);
  let values = whole.values;
  const converted = settings.map(({ path: written, value: old }): Setting => {
    const path = whole.moves(written);
    const value = path && valueAt(whole.values, ...path);
    if (path === undefined || value === undefined || (old === UNKNOWN_VALUE && value !== old)) {
      throw new CozyschemaError("invalid-values", `${formatPath(written)} has no one place in ${conversion.to}`);
    }
    const hidden = alone.moves(written);
    const wasSetBelow = hidden !== undefined && valueAt(below, ...written) !== undefined;
    // An item of a list is never removed, since the items after it would move up.
    if (wasSetBelow) values = withValueAt(values, path, valueAt(alone.values, ...hidden));
    else if (typeof path.at(-1) === "string") values = withoutField(values, path, alone.values);
    else if (old === UNKNOWN_VALUE) values = withValueAt(values, path, null);
    return { path, value };
  });

  const isSameWith = (lower: Values): boolean => isEqual(withSettings(lower, converted), whole.values);
  // A list that the settings build themselves is left out. It would replace one from a file that we cannot see.
  for (const list of converted.map(({ path }) => upToList(path))) {
    if (!Array.isArray(valueAt(values, ...list)) || valueAt(alone.values, ...list) !== undefined) continue;
    const without = withoutField(values, list, alone.values);
    if (isSameWith(without)) values = without;
  }

  if (isSameWith(values) && !holdsUnknown(values)) return { values, settings: converted };
  throw new CozyschemaError("invalid-values", `a value that is set by its path has no one place in ${conversion.to}`);
}

/** Also removes the maps that were there only to hold the field. */
function withoutField(values: Values, path: Path, original: Values): Values {
  const result = withValueAt(values, path, undefined);
  const parent = path.slice(0, -1);
  const isNeedless = isEqual(valueAt(result, ...parent), {}) && valueAt(original, ...parent) === undefined;
  return isNeedless && typeof parent.at(-1) === "string" ? withoutField(result, parent, original) : result;
}

function holdsUnknown(values: Values): boolean {
  return leafValuesOf(values).some(({ value }) => typeof value === "string" && value.includes(UNKNOWN_VALUE));
}
