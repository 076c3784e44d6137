import { compareFields, type Comparison } from "../../conversion/ownership/compare.js";
import { difference, union } from "../../conversion/ownership/field-set.js";
import { formatTime } from "../../kube/time.js";
import { applicationMetadata } from "../../releases/application-metadata.js";
import { unlessRefused } from "../../errors/errors.js";
import { canonicalJson, parseJson } from "../../values/json.js";
import { listAt, mapAt, stringAt, valueAt } from "../../values/path.js";
import { isEqual, isMap, type Value, type Values } from "../../values/value.js";
import { MAX_MANAGER_LENGTH } from "../resource/options.js";
import type { WorkScope } from "../types.js";
import type { ProposedWrite } from "../write/change.js";
import { byVersion, managedFieldsOf, type Manager, managersOf } from "./managers.js";
import {
  type ManagedFieldsEntry,
  isManagedFieldsEntry,
  MAX_ENTRIES,
  readManagedFields,
  withoutStoredManagedFields,
  withStoredManagedFields,
} from "./managed-fields.js";
import { applicationNode, ownable, Snapshot } from "./snapshot.js";

/** The release that a change leaves, with its record of who owns what. Times alone are not worth a write. */
export function withOwnership(scope: WorkScope, change: ProposedWrite, release: Values): Values {
  const recorded = readManagedFields(change.release);
  const isSame = change.previous !== undefined && isEqual(release, change.release);
  const rewritten = rewrittenEntries(scope, change);
  if (isSame && change.managers === undefined && rewritten === undefined) return release;

  const entries = managedFieldsOf(
    change.managers ?? afterUpdate(scope, { change, release, entries: rewritten ?? recorded }),
  );
  // Like Kubernetes, this gives up the record sooner than refuse the write.
  const fitting = [entries, entries.filter(({ operation }) => operation === "Apply")];
  for (const kept of fitting) {
    const result = isSame && haveSameOwners(kept, recorded) ? release : withStoredManagedFields(release, kept);
    if (result !== undefined) return result;
    scope.call.warnings.add("metadata.managedFields is too large to store in full: some fields have lost their owners");
  }
  return withoutStoredManagedFields(release);
}

/** A manager that owns everything in an application, as its creator does. */
export function soleOwner(scope: WorkScope, name: string, application: Values): Manager {
  return updater(scope, name, compareFields({ metadata: {} }, ownable(application), applicationNode(scope.version)));
}

/** A write that is not an apply takes what it changes from every other owner. */
function afterUpdate(
  scope: WorkScope,
  write: { change: ProposedWrite; release: Values; entries: ManagedFieldsEntry[] },
): Manager[] {
  const { change, release, entries } = write;
  const { previous, options } = change;
  const managers = managersOf(scope, entries);
  // An application that has no record gets one with its first apply.
  if (previous !== undefined && managers.length === 0) return [];

  const metadata = applicationMetadata(release, scope.definition.prefix);
  const after = Snapshot.of(scope, { ...(previous ?? { spec: {} }), metadata }, release);
  const before = previous && Snapshot.of(scope, previous, change.release);
  const changesIn = (version: string): Comparison =>
    before?.changesTo(after, version) ??
    compareFields({ metadata: {} }, after.application(version), after.node(version));
  const others = byVersion(managers).flatMap(([version, group]) => {
    const { added, modified, removed } = changesIn(version);
    const changed = [added, modified].reduce(union, removed);
    return group.map((manager) => ({ ...manager, fields: difference(manager.fields, changed) }));
  });
  return [...others, updater(scope, options.manager, changesIn(scope.version.name))];
}

function updater(scope: WorkScope, name: string, { added, modified }: Comparison): Manager {
  const time = formatTime(new Date());
  return { name, operation: "Update", version: scope.version.name, time, fields: union(added, modified) };
}

/**
 * The entries that a client has put in the place of those it was shown. `[{}]` asks for none; nonsense is ignored. See
 * `isResetManagedFields` in
 * https://github.com/kubernetes/apimachinery/blob/v0.35.0/pkg/util/managedfields/internal/fieldmanager.go
 */
function rewrittenEntries(
  scope: WorkScope,
  { previous, application }: ProposedWrite,
): ManagedFieldsEntry[] | undefined {
  const given = listAt(application, "metadata", "managedFields");
  if (given.length === 0 || isEqual(given, valueAt(previous, "metadata", "managedFields"))) return undefined;
  if (isEqual(given, [{}])) return [];
  if (given.length > MAX_ENTRIES) return undefined;
  // An entry from the backup of a custom resource may be about a subresource, and we have none.
  const entries = given.filter((entry) => !stringAt(entry, "subresource")).map((entry) => toEntry(scope, entry));
  return entries.every(isManagedFieldsEntry) ? entries : undefined;
}

function toEntry({ backend }: WorkScope, given: Value): Value {
  const manager = stringAt(given, "manager") ?? "";
  const apiVersion = stringAt(given, "apiVersion");
  if (!apiVersion || stringAt(given, "fieldsType") !== "FieldsV1") return null;
  if (Buffer.byteLength(manager) > MAX_MANAGER_LENGTH || /\p{C}/u.test(manager)) return null;
  const time = stringAt(given, "time");
  const fields = mapAt(given, "fieldsV1") ?? {};
  if (!isFieldSet(fields)) return null;
  return {
    manager,
    operation: stringAt(given, "operation") ?? "",
    version: apiVersion.startsWith(`${backend.group}/`) ? apiVersion.slice(backend.group.length + 1) : "",
    ...(time !== undefined && { time: formatTime(new Date(time)) }),
    fields,
  };
}

function isFieldSet(fields: Value): boolean {
  return isMap(fields) && Object.entries(fields).every(([step, inner]) => isStep(step) && isFieldSet(inner));
}

function isStep(step: string): boolean {
  if (step === "." || step.startsWith("f:")) return true;
  const key = unlessRefused(() => parseJson(step.slice(2)));
  return step.startsWith("k:") ? isMap(key) : step.startsWith("v:") && key !== undefined;
}

function haveSameOwners(left: readonly ManagedFieldsEntry[], right: readonly ManagedFieldsEntry[]): boolean {
  const timeless = (entries: readonly ManagedFieldsEntry[]): string[] =>
    entries.map((entry) => canonicalJson({ ...entry, time: "" })).sort();
  return isEqual(timeless(left), timeless(right));
}
