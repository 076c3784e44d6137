import { RULES_NOT_CHECKED } from "../schema/validation/validator.js";
import { differences } from "../values/differences.js";
import { type FieldError, unlessRefused } from "../errors/errors.js";
import { formatPath, type Path, pathsIn, valueAt } from "../values/path.js";
import { isEqual, isMap, type Value, type Values } from "../values/value.js";
import { fewestChanges } from "./edits/fewest-changes.js";
import { matchProjected } from "./edits/match-items.js";
import { mappingOf } from "./mapping.js";
import type { Version } from "./types.js";
import type { VersionTree } from "./version-tree.js";

/** Finding a cause takes several conversions, so only the first few errors get one. */
const MAX_TRACED = 5;

export interface RefusedWrite {
  tree: VersionTree;
  /** The caller's version, and its spec before and after the write. */
  version: Version;
  before: Values;
  after: Values;
  /** The version whose rules refuse the write, and the spec as that version sees it. */
  otherVersion: Version;
  otherSpec: Values;
  /** The errors that `otherVersion` has for a spec of the caller's. */
  errorsOf: (spec: Values) => FieldError[];
}

/**
 * Restates another version's errors for the caller: at the caller's own field, where that can be known.
 * If v1 refuses `spec.volume.size` and the caller wrote v1alpha1, the error is at `spec.size`, and its message ends
 * "(in v1, as spec.volume.size)".
 */
export function restateForCaller(errors: readonly FieldError[], refusal: RefusedWrite): FieldError[] {
  const written = fieldsByName(refusal.after);
  const otherFields = fieldsByName(refusal.otherSpec);
  const findCause = (error: FieldError): Path | undefined => {
    const name = plainField(error.field);
    const { path, value } = otherFields.get(name) ?? missingField(error.field, otherFields);
    const mapped = path && callersPlace(path, refusal);
    if (mapped !== undefined) return mapped;
    // The caller wrote this very value under this name, so the error is at the right field already.
    const isShared = value !== undefined && isEqual(value, written.get(name)?.value);
    return isShared ? undefined : findCauseByUndoing(error, value, refusal);
  };

  const faults = errors.filter(({ message }) => message !== RULES_NOT_CHECKED);
  return faults.map((error, index) => {
    const cause = index < MAX_TRACED ? findCause(error) : undefined;
    const field = cause === undefined ? error.field : formatPath(["spec", ...cause]);
    const where = field === error.field ? "" : `, as ${error.field}`;
    return { ...error, field, message: `${error.message} (in ${refusal.otherVersion.name}${where})` };
  });
}

/** A field that is required is not in the values, but its parent is. */
function missingField(field: string, fields: Fields): { path?: Path; value?: Value } {
  const cut = plainField(field).lastIndexOf(".");
  const parent = fields.get(plainField(field).slice(0, cut))?.path;
  return parent ? { path: [...parent, plainField(field).slice(cut + 1)] } : {};
}

/**
 * The one field of the caller's that a scalar or an item of the other version's spec goes to, by the steps' mapping.
 */
function callersPlace(path: Path, { tree, version, after, otherVersion, otherSpec }: RefusedWrite): Path | undefined {
  // A rule on a whole object may be about any field in it.
  if (isMap(valueAt(otherSpec, ...path)) && typeof path.at(-1) !== "number") return undefined;
  return unlessRefused(() => {
    const [place, ...others] = mappingOf(tree.steps(otherVersion, version)).places(otherSpec)(path);
    return place && others.length === 0
      ? samePlace(place, tree.project(otherSpec, otherVersion, version), after)
      : undefined;
  });
}

/**
 * A path in `projected`, as a path in what the caller wrote. The two may have the items of a list in different orders.
 */
function samePlace([step, ...rest]: Path, projected: Value | undefined, written: Value | undefined): Path | undefined {
  if (step === undefined) return [];
  const isInList = typeof step === "number" && Array.isArray(projected) && Array.isArray(written);
  const own = isInList ? matchProjected(projected, written)[step] : step;
  const inner = own === undefined ? undefined : samePlace(rest, valueAt(projected, step), valueAt(written, own));
  return own !== undefined && inner ? [own, ...inner] : undefined;
}

/** Undoes parts of the write until the error goes away. */
function findCauseByUndoing(
  error: FieldError,
  value: Value | undefined,
  { version, before, after, errorsOf }: RefusedWrite,
): Path | undefined {
  const faultsOf = (spec: Values): string[] =>
    errorsOf(spec).flatMap(({ field, reason }) => (field === error.field && reason === error.reason ? [field] : []));
  const undo = (): Values | undefined =>
    faultsOf(before).length > 0
      ? undefined
      : fewestChanges({ from: after, toward: before, node: version.compiled.root, faultsOf }).values;
  const undone = unlessRefused(undo);
  if (undone === undefined) return undefined;
  const causes = differences(after, undone);
  const leaves = causes.flatMap((cause) => [...pathsIn(valueAt(after, ...cause), cause)]);
  const alike = leaves.filter(
    ([, leaf]) => typeof leaf !== "object" && typeof value !== "object" && String(leaf) === String(value),
  );
  if (alike.length === 1) return alike[0]?.[0];
  return causes.length === 1 ? causes[0] : undefined;
}

/** Rules write a map's key in brackets and schemas write it after a dot. */
function plainField(field: string): string {
  return field.replace(/\[([^\]]*)\]/g, ".$1");
}

/** All that a spec holds, by the text that an error would name it with. */
type Fields = Map<string, { path: Path; value: Value }>;

function fieldsByName(spec: Values): Fields {
  return new Map([...pathsIn(spec)].map(([path, value]) => [["spec", ...path].join("."), { path, value }]));
}
