import { fitToSchema } from "../../conversion/ownership/compare.js";
import {
  fieldsUnder,
  type FieldSet,
  formatFieldSet,
  hasNoFields,
  NO_FIELDS,
  parseFieldSet,
  union,
} from "../../conversion/ownership/field-set.js";
import { compareStrings } from "../../values/value.js";
import type { WorkScope } from "../types.js";
import type { ManagedFieldsEntry } from "./managed-fields.js";
import { applicationNode } from "./snapshot.js";

/**
 * As in Kubernetes, the oldest updates beyond this many are gathered under one name.
 * https://github.com/kubernetes/apimachinery/blob/v0.35.0/pkg/util/managedfields/internal/capmanagers.go
 */
const MAX_UPDATERS = 10;
const ANCIENT_CHANGES = "ancient-changes";

/** What one manager owns through one operation in one version. */
export interface Manager {
  name: string;
  operation: ManagedFieldsEntry["operation"];
  version: string;
  time: string | undefined;
  fields: FieldSet;
}

/** The spec of a retired version means nothing any more. Its manager keeps the metadata, which is the same in all. */
export function managersOf(scope: WorkScope, entries: readonly ManagedFieldsEntry[]): Manager[] {
  return entries.map(({ manager: name, operation, version, time, fields }) => {
    const owned = parseFieldSet(fields);
    const known = scope.definition.converter.versions.find((each) => each.name === version);
    if (known) return { name, operation, version, time, fields: fitToSchema(owned, applicationNode(known)) };
    const metadata = fieldsUnder("metadata", owned);
    return { name, operation, version: scope.version.name, time, fields: metadata };
  });
}

export function byVersion(managers: readonly Manager[]): [string, Manager[]][] {
  const versions = new Set(managers.map(({ version }) => version));
  return [...versions].map((version) => [version, managers.filter((manager) => manager.version === version)]);
}

export function ownedBy(managers: readonly Manager[]): FieldSet {
  return managers.map(({ fields }) => fields).reduce(union, NO_FIELDS);
}

/**
 * The entries to record, in Kubernetes's order. Clients take the first entry of a manager that applies for all that it
 * has, so those that it has in other versions stay behind that one.
 */
export function managedFieldsOf(managers: readonly Manager[]): ManagedFieldsEntry[] {
  const all = combine(managers);
  const appliers = all.filter(({ operation }) => operation === "Apply");
  const current = appliers.filter((each) => appliers.find(({ name }) => name === each.name) === each);
  const earlier = appliers.filter((each) => !current.includes(each));
  const updaters = capped(all.filter(({ operation }) => operation === "Update").sort(byAge));
  return [current, earlier, updaters]
    .flatMap((group) => group.sort(byAge))
    .map(({ name, operation, version, time, fields }) => ({
      manager: name,
      operation,
      version,
      ...(time !== undefined && { time }),
      fields: formatFieldSet(fields),
    }));
}

/** Joins those that have the same name, operation and version, under the later one's time. Drops those that own nothing. */
function combine(managers: readonly Manager[]): Manager[] {
  const combined = new Map<string, Manager>();
  for (const manager of managers.filter(({ fields }) => !hasNoFields(fields))) {
    const key = JSON.stringify([manager.name, manager.operation, manager.version]);
    combined.set(key, { ...manager, fields: union(combined.get(key)?.fields ?? NO_FIELDS, manager.fields) });
  }
  return [...combined.values()];
}

/**
 * Renames the oldest updaters so that they merge. Only those of one version can, so 12 updaters through v1 become the 9
 * latest and one `ancient-changes`.
 */
function capped(oldestFirst: Manager[]): Manager[] {
  const renamed = new Set<Manager>();
  const oldest = new Map<string, Manager>();
  let excess = oldestFirst.length - MAX_UPDATERS;
  for (const manager of oldestFirst) {
    const first = oldest.get(manager.version);
    if (first === undefined) oldest.set(manager.version, manager);
    else if (excess-- > 0) renamed.add(first).add(manager);
  }
  return combine(oldestFirst.map((each) => (renamed.has(each) ? { ...each, name: ANCIENT_CHANGES } : each)));
}

function byAge(left: Manager, right: Manager): number {
  return (
    compareStrings(left.time ?? "", right.time ?? "") ||
    compareStrings(left.name, right.name) ||
    compareStrings(left.version, right.version)
  );
}
