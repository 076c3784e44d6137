import { CozyschemaError, type FieldError, ValidationError } from "../errors/errors.js";
import { formatPath, type Path, valueAt } from "../values/path.js";
import { formatPattern } from "../values/path-pattern.js";
import { isEqual, type Values } from "../values/value.js";
import { restateForCaller } from "./restate-errors.js";
import { completeSpec } from "./chart/defaults.js";
import { findMisreadByFlux } from "./chart/flux-text.js";
import { migratedValues, writtenValues } from "./chart/store.js";
import { whyValuesFromMatters } from "./chart/values-from.js";
import { isReservedKey } from "./fields.js";
import { refuseAmbiguousEdit } from "./identity/ambiguous-edit.js";
import { pathsOfLoss } from "./losses.js";
import { type DecodedRelease, storedWith } from "./release.js";
import { RuleError } from "./rules/rule.js";
import { changesSetAside, changedFields } from "./set-aside.js";
import { stamp } from "./stamp.js";
import type { Stored, Version } from "./types.js";
import type { VersionTree } from "./version-tree.js";
import { Specs } from "./specs.js";

export interface SpecWrite {
  spec: Values;
  /** The version that `spec` is in. */
  version: Version;
  previous: DecodedRelease | undefined;
  storage: Version;
  /** The version that the release's chart expects. */
  storeAs: Version;
}

/** Admits a client's write, and works out what to store. */
export function writeSpec(tree: VersionTree, request: SpecWrite): { stored: Stored; warnings: string[]; specs: Specs } {
  const { spec, version, previous, storage } = request;
  const reserved = Object.keys(spec).find(isReservedKey);
  if (reserved !== undefined) {
    throw new CozyschemaError("reserved-key", `spec.${reserved}: top-level keys that start with "_" are reserved`);
  }
  const before = previous?.specs.get(version);
  const after = completeSpec(version, spec, before);
  if (previous && isEqual(after, before)) return { stored: unchanged(previous), warnings: [], specs: previous.specs };
  refuseIfAny(version.compiled.validate(after, before), version);

  const waitsFor = previous && whyMigrationWaits(tree, previous, request.storeAs);
  const destination = previous && waitsFor !== undefined ? previous.version : request.storeAs;
  const specs = restatingRuleErrors(version, () =>
    applyIfAllAccept(tree, request, { after, otherVersions: [storage, destination] }),
  );
  const toStore = specs.storeAs(destination);
  const hasValuesFrom = previous?.stored.valuesFrom !== undefined;
  const values = writtenValues(
    tree,
    { current: previous, sent: spec, version, hasValuesFrom },
    destination,
    toStore.values,
  );
  if (tree.isChart) assertFluxCanRead(values, request);

  const warnings = lossWarnings(tree, request, specs);
  const withoutEffect = destination === storage ? [] : changedFields(changesSetAside(toStore.overlays, [version]));
  if (withoutEffect.length > 0) {
    const until = waitsFor === undefined ? "the chart expects" : "the release stays in";
    warnings.push(`${withoutEffect.join(", ")}: kept, but without effect while ${until} ${destination.name}`);
  }
  return {
    stored: storedWith(stamp(values, destination, previous?.stored.values), toStore.overlays, previous),
    warnings,
    specs,
  };
}

/** The values stay byte for byte, unstamped if they are, since any change would make Flux upgrade the release. */
function unchanged(release: DecodedRelease): Stored {
  const overlays = release.overlays.size === 0 ? release.overlays : release.specs.storeAs(release.version).overlays;
  return storedWith(release.stored.values, overlays, release);
}

/** A tenant's write does not migrate a release that is waiting for the operator to check its `valuesFrom`. */
function whyMigrationWaits(tree: VersionTree, release: DecodedRelease, to: Version): string | undefined {
  const { valuesFrom } = release.stored;
  if (valuesFrom === undefined || valuesFrom.checkedFor === to.name || to === release.version) return undefined;
  const spec = release.specs.getIfConvertible(to);
  const added = spec === undefined ? [] : migratedValues(tree, release, to, spec).added;
  return whyValuesFromMatters(tree.steps(release.version, to), to, added);
}

/**
 * Applies the write if `otherVersions` accept it too. If they had no say, an old version would be a way round their
 * rules.
 */
function applyIfAllAccept(
  tree: VersionTree,
  request: SpecWrite,
  { after, otherVersions }: { after: Values; otherVersions: Version[] },
): Specs {
  const { version, previous } = request;
  const before = previous?.specs.get(version);
  const apply = (spec: Values): Specs => {
    const values = completeSpec(version, spec, before);
    return previous?.specs.edit(version, values).specs ?? Specs.create(tree, version, values);
  };
  const edited = previous?.specs.edit(version, after);
  if (previous && edited) refuseAmbiguousEdit(edited.ambiguousLists, { tree, specs: previous.specs, version });
  const specs = edited?.specs ?? Specs.create(tree, version, after);

  for (const otherVersion of new Set(otherVersions.filter((each) => each !== version))) {
    // A release on which the conversion fails must still be open to the write that repairs it.
    const otherBefore = previous?.specs.getIfConvertible(otherVersion);
    const otherSpec = specs.get(otherVersion);
    const errors = otherVersion.compiled.validate(otherSpec, otherBefore);
    if (errors.length === 0) continue;
    const errorsOf = (other: Values): FieldError[] =>
      otherVersion.compiled.validate(apply(other).get(otherVersion), otherBefore);
    const refusal = {
      tree,
      version,
      before: before ?? completeSpec(version, {}, undefined),
      after,
      otherVersion,
      otherSpec,
      errorsOf,
    };
    refuseIfAny(restateForCaller(errors, refusal), version);
  }
  return specs;
}

/** A value of the client's that a rule cannot convert is the client's to change. */
function restatingRuleErrors<T>(version: Version, work: () => T): T {
  try {
    return work();
  } catch (error) {
    if (!(error instanceof RuleError)) throw error;
    const field = formatPath(["spec", ...error.path]);
    const isOwn = error.version === version.name;
    const message = `Invalid value: ${error.problem}${isOwn ? "" : ` (in ${error.version}, as ${field})`}`;
    throw new ValidationError(`the ${version.name} spec is invalid`, [
      { field: isOwn ? field : "spec", reason: "FieldValueInvalid", message },
    ]);
  }
}

function assertFluxCanRead(values: Values, { spec, version }: SpecWrite): void {
  const stored = findMisreadByFlux(values);
  if (stored === undefined) return;
  const { field, problem } = findMisreadByFlux(spec) ?? { ...stored, problem: `${stored.problem} (as it is stored)` };
  refuseIfAny([{ field, reason: "FieldValueForbidden", message: `Forbidden: ${problem}` }], version);
}

function refuseIfAny(errors: readonly FieldError[], version: Version): void {
  if (errors.length > 0) throw new ValidationError(`the ${version.name} spec is invalid`, errors);
}

/** A warning for each declared loss on the way to storage at which the write sets something. */
function lossWarnings(tree: VersionTree, { spec, version, previous }: SpecWrite, specs: Specs): string[] {
  return tree.ancestry(version).flatMap((lossy) =>
    lossy.losses.flatMap((loss) => {
      const after = specs.get(lossy);
      // On create, and in a version that the client did not write, a default is nothing that the client set.
      const unset = lossy === version ? {} : completeSpec(lossy, {}, undefined);
      const before = previous ? previous.specs.getIfConvertible(lossy) : unset;
      const isSet = (path: Path): boolean => !isEqual(valueAt(after, ...path), valueAt(before, ...path));
      const path = pathsOfLoss(loss, lossy === version ? spec : after).find(isSet);
      const of = lossy === version ? "" : ` of ${lossy.name}`;
      return path === undefined ? [] : [`${formatPattern(["spec", ...path])}${of}: ${loss.reason}`];
    }),
  );
}
