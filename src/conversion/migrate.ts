import { ValidationError } from "../errors/errors.js";
import type { Values } from "../values/value.js";
import { findMisreadByFlux } from "./chart/flux-text.js";
import { migratedValues } from "./chart/store.js";
import { whyValuesFromMatters } from "./chart/values-from.js";
import { type DecodedRelease, storedWith } from "./release.js";
import { changesSetAside, changedFields, isOnlyRetyped } from "./set-aside.js";
import { refuseAsBlocked, stamp } from "./stamp.js";
import type { MigrationResult, Version } from "./types.js";
import type { VersionTree } from "./version-tree.js";

/** Stores the same application in another version. */
export function migrate(
  tree: VersionTree,
  release: DecodedRelease,
  to: Version,
  { validate = true } = {},
): MigrationResult {
  const { version: from, specs, stored } = release;
  if (validate) assertValid(specs.get(to), to);
  const toStore = specs.storeAs(to);
  const changes = changesSetAside(toStore.overlays, tree.route(from, to));
  // What a template does with invalid values is an accident, and a default in their place would change what runs.
  if (validate && !changes.every(isOnlyRetyped)) assertValid(specs.get(from), from);

  const { values, added } = migratedValues(tree, release, to, toStore.values);
  const misread = tree.isChart ? (findMisreadByFlux(release.values) ?? findMisreadByFlux(values)) : undefined;
  if (misread) refuseAsBlocked(`${misread.field} ${misread.problem}; remove that`);
  const isUnchecked = stored.valuesFrom !== undefined && stored.valuesFrom.checkedFor !== to.name;
  const waitsFor = isUnchecked ? whyValuesFromMatters(tree.steps(from, to), to, added) : undefined;
  return {
    stored: storedWith(stamp(values, to, stored.values), toStore.overlays, release),
    setAside: changedFields(changes),
    ...(waitsFor !== undefined && { waitsFor }),
  };
}

export function assertValid(values: Values, version: Version): Values {
  const errors = version.compiled.validate(values);
  if (errors.length > 0) throw new ValidationError(`the values are invalid in ${version.name}`, errors);
  return values;
}
