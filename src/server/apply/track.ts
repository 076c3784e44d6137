import { compare, type Comparison } from "../../conversion/ownership/compare.js";
import { difference, union } from "../../conversion/ownership/field-set.js";
import { formatTime } from "../../kube/time.js";
import { applicationMetadata } from "../../releases/application-metadata.js";
import { unlessRefused } from "../../values/errors.js";
import { canonicalJson, parseJson } from "../../values/json.js";
import { listAt, mapAt, stringAt, valueAt } from "../../values/path.js";
import { isEqual, isMap, type Value, type Values } from "../../values/value.js";
import type { Change } from "../resource/commit.js";
import { MAX_MANAGER_LENGTH } from "../resource/options.js";
import type { Scope } from "../types.js";
import { byVersion, entriesOf, type Manager, managersOf } from "./managers.js";
import { type Entry, isEntry, MAX_ENTRIES, readRecord, withoutRecord, withRecord } from "./record.js";
import { applicationNode, ownable, Snapshot } from "./snapshot.js";

/** The release that a change leaves, with its record of who owns what. Times alone are not worth a write. */
export function withOwnership(scope: Scope, change: Change, release: Values): Values {
  const recorded = readRecord(change.release);
  const isSame = change.previous !== undefined && isEqual(release, change.release);
  const rewritten = rewrittenEntries(scope, change);
  if (isSame && change.managers === undefined && rewritten === undefined) return release;

  const entries = entriesOf(change.managers ?? afterUpdate(scope, { change, release, entries: rewritten ?? recorded }));
  // Like Kubernetes, this gives up the record sooner than refuse the write.
  const fitting = [entries, entries.filter(({ operation }) => operation === "Apply")];
  for (const kept of fitting) {
    const result = isSame && haveSameOwners(kept, recorded) ? release : withRecord(release, kept);
    if (result !== undefined) return result;
    scope.call.warnings.add("metadata.managedFields is too large to store in full: some fields have lost their owners");
  }
  return withoutRecord(release);
}

/** A manager that owns everything in an application, as its creator does. */
export function soleOwner(scope: Scope, name: string, application: Values): Manager {
  return updater(scope, name, compare({ metadata: {} }, ownable(application), applicationNode(scope.version)));
}

/** A write that is not an apply takes what it changes from every other owner. */
function afterUpdate(scope: Scope, write: { change: Change; release: Values; entries: Entry[] }): Manager[] {
  const { change, release, entries } = write;
  const { previous, options } = change;
  const managers = managersOf(scope, entries);
  // An application that has no record gets one with its first apply.
  if (previous !== undefined && managers.length === 0) return [];

  const metadata = applicationMetadata(release, scope.definition.prefix);
  const after = Snapshot.of(scope, { ...(previous ?? { spec: {} }), metadata }, release);
  const before = previous && Snapshot.of(scope, previous, change.release);
  const changesIn = (version: string): Comparison =>
    before?.changesTo(after, version) ?? compare({ metadata: {} }, after.view(version), after.node(version));
  const others = byVersion(managers).flatMap(([version, group]) => {
    const { added, modified, removed } = changesIn(version);
    const changed = [added, modified].reduce(union, removed);
    return group.map((manager) => ({ ...manager, fields: difference(manager.fields, changed) }));
  });
  return [...others, updater(scope, options.manager, changesIn(scope.version.name))];
}

function updater(scope: Scope, name: string, { added, modified }: Comparison): Manager {
  const time = formatTime(new Date());
  return { name, operation: "Update", version: scope.version.name, time, fields: union(added, modified) };
}

/** The entries that a client has put in the place of those it was shown. `[{}]` asks for none; nonsense is ignored. */
function rewrittenEntries(scope: Scope, { previous, application }: Change): Entry[] | undefined {
  const given = listAt(application, "metadata", "managedFields");
  if (given.length === 0 || isEqual(given, valueAt(previous, "metadata", "managedFields"))) return undefined;
  if (isEqual(given, [{}])) return [];
  if (given.length > MAX_ENTRIES) return undefined;
  // An entry from the backup of a custom resource may be about a subresource, and we have none.
  const entries = given.filter((entry) => !stringAt(entry, "subresource")).map((entry) => toEntry(scope, entry));
  return entries.every(isEntry) ? entries : undefined;
}

function toEntry({ backend }: Scope, given: Value): Value {
  const [manager, apiVersion] = [stringAt(given, "manager") ?? "", stringAt(given, "apiVersion")];
  if (!apiVersion || stringAt(given, "fieldsType") !== "FieldsV1") return null;
  if (Buffer.byteLength(manager) > MAX_MANAGER_LENGTH || /\p{C}/u.test(manager)) return null;
  const [time, fields] = [stringAt(given, "time"), mapAt(given, "fieldsV1") ?? {}];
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

function haveSameOwners(left: readonly Entry[], right: readonly Entry[]): boolean {
  const timeless = (entries: readonly Entry[]): string[] =>
    entries.map((entry) => canonicalJson({ ...entry, time: "" })).sort();
  return isEqual(timeless(left), timeless(right));
}
