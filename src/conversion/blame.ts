import { RULES_NOT_CHECKED } from "../schema/validation/validator.js";
import { differences } from "../values/differences.js";
import { type FieldError, unlessRefused } from "../values/errors.js";
import { formatPath, type Path, valueAt } from "../values/path.js";
import { isEqual, isMap, type Value, type Values } from "../values/value.js";
import { fewestChanges } from "./edits/fewest-changes.js";
import type { Version } from "./types.js";

/** Finding a cause takes several conversions, so only the first few errors get one. */
const MAX_TRACED = 5;

export interface Refusal {
  /** The caller's version, and its spec before and after the write. */
  version: Version;
  before: Values;
  after: Values;
  /** The version whose rules refuse the write, and the spec as that version sees it. */
  judge: Version;
  judged: Values;
  /** The errors that `judge` has for a spec of the caller's. */
  errorsOf: (spec: Values) => FieldError[];
}

/** Restates another version's errors for the caller: at the caller's own field, where that can be known. */
export function blameCaller(errors: readonly FieldError[], refusal: Refusal): FieldError[] {
  const written = fieldsOf(refusal.after);
  const judged = fieldsOf(refusal.judged);
  const faults = errors.filter(({ message }) => message !== RULES_NOT_CHECKED);
  return faults.map((error, index) => {
    const value = judged.get(plainField(error.field));
    const isShared = value !== undefined && isEqual(value, written.get(plainField(error.field)));
    const cause = isShared || index >= MAX_TRACED ? undefined : trace(error, value, refusal);
    const where = cause === undefined ? "" : `, as ${error.field}`;
    const field = cause === undefined ? error.field : formatPath(["spec", ...cause]);
    return { ...error, field, message: `${error.message} (in ${refusal.judge.name}${where})` };
  });
}

/** Undoes parts of the write until the error goes away. */
function trace(
  error: FieldError,
  value: Value | undefined,
  { version, before, after, errorsOf }: Refusal,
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
  return alike.length === 1 ? alike[0]?.[0] : causes.length === 1 ? causes[0] : undefined;
}

/** Rules write a map's key in brackets and schemas write it after a dot. */
function plainField(field: string): string {
  return field.replace(/\[([^\]]*)\]/g, ".$1");
}

function fieldsOf(spec: Values): Map<string, Value> {
  return new Map([...pathsIn(spec, ["spec"])].map(([path, value]) => [path.join("."), value]));
}

function* pathsIn(value: Value | undefined, path: Path): Generator<[Path, Value]> {
  if (value === undefined) return;
  yield [path, value];
  const children = Array.isArray(value) ? value.entries() : isMap(value) ? Object.entries(value) : [];
  for (const [step, child] of children) yield* pathsIn(child, [...path, step]);
}
