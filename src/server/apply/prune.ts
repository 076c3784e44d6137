import { type Abandoned, abandonedParts, removesOwned } from "../../conversion/ownership/abandoned.js";
import { compareFields } from "../../conversion/ownership/compare.js";
import {
  fieldsUnder,
  difference,
  type FieldSet,
  intersection,
  hasNoFields,
  NO_FIELDS,
  union,
  withMembers,
} from "../../conversion/ownership/field-set.js";
import { replaceFields } from "../../conversion/ownership/merge.js";
import { unlessRefused } from "../../errors/errors.js";
import { mapAt } from "../../values/path.js";
import type { Values } from "../../values/value.js";
import { tooLarge } from "../http/body.js";
import type { WorkScope } from "../types.js";
import { byVersion, type Manager, ownedBy } from "./managers.js";
import type { Snapshot } from "./snapshot.js";
import { halves, trialBudget } from "./trials.js";

interface Pruning {
  live: Snapshot;
  /** The live application with the configuration merged in, in the caller's version. */
  merged: Values;
  configuration: Values;
  /** What the manager had applied before: one entry for each version. */
  last: readonly Manager[];
  /** The other managers, and this one with what it applies now. */
  owners: readonly Manager[];
}

/**
 * Removes what a manager has stopped applying, unless someone else owns it. What the manager applied in another
 * version, and the caller's version cannot express, cannot be removed through this one: that is `kept`, and stays the
 * manager's. Say it applied `volume.class` through v1 and now applies through v1alpha1, which has no such field. The
 * class stays, and so does the manager's v1 entry for it.
 */
export function prune(scope: WorkScope, pruning: Pruning): { application: Values; kept: Manager[] } {
  const { live, merged, configuration, last, owners } = pruning;
  const version = scope.version.name;
  const here = ownedBy(last.filter((entry) => entry.version === version));
  let application = withoutAbandoned(merged, { version, last: here, owners, base: live, safe: NO_FIELDS });

  const prunedElsewhere = last
    .filter((entry) => entry.version !== version)
    .map((entry) => {
      const base = live.edit(version, application);
      const there = base.application(entry.version);
      const safe = stillApplied(scope, configuration, { base, version: entry.version });
      const pruned = withoutAbandoned(there, { version: entry.version, last: entry.fields, owners, base, safe });
      const afterPruning = there.spec === undefined ? undefined : base.edit(entry.version, pruned);
      application = { ...application, ...afterPruning?.application(version), metadata: pruned.metadata ?? {} };
      return { entry, afterPruning };
    });

  const kept = prunedElsewhere.map(({ entry, afterPruning }) => {
    const inSpec = fieldsUnder("spec", entry.fields);
    if (afterPruning?.application(version).spec === undefined) return { ...entry, fields: inSpec };
    const { added, modified } = afterPruning.changesTo(live.edit(version, application), entry.version);
    return { ...entry, fields: intersection(inSpec, union(added, modified)) };
  });
  return { application, kept };
}

interface Removal {
  version: string;
  last: FieldSet;
  owners: readonly Manager[];
  /** What edits of the application are tried on. */
  base: Snapshot;
  /** Fields that are known to stay. */
  safe: FieldSet;
}

/** Owners in the same version say by their fields what must stay. For the others, each removal is tried. */
function withoutAbandoned(application: Values, { version, last, owners, base, safe }: Removal): Values {
  const node = base.node(version);
  // The metadata always stays, and the spec while anyone has a field in it.
  const roots = withMembers([["f:metadata"], ...[...ownedBy(owners).children.keys()].map((step) => [step])]);
  const owned = [safe, roots].reduce(union, ownedBy(owners.filter((owner) => owner.version === version)));
  const abandoned = abandonedParts(application, node, { last, owned });
  if (abandoned.length === 0) return application;
  const without = (parts: readonly Abandoned[]): Values => {
    const fields = withMembers(parts.map(({ steps }) => steps));
    return mapAt(replaceFields(application, { fields }, node)) ?? {};
  };
  const otherVersions = byVersion(owners)
    .filter(([other]) => other !== version)
    .map(([other, group]) => ({ version: other, owned: ownedBy(group) }));
  if (otherVersions.length === 0) return without(abandoned);

  const whole = base.edit(version, application);
  const mayTry = trialBudget(application, "pruning");
  let removable: Abandoned[] = [];
  // A bisection: remove all the parts if that disturbs no owner, else try each half, and at last what is inside a part.
  const consider = (parts: Abandoned[]): void => {
    if (parts.length === 0) return;
    if (!mayTry()) throw tooLarge("too many dropped fields have owners in other versions; drop fewer at a time");
    const candidates = [...removable, ...parts];
    if (!disturbs(otherVersions, whole, base.edit(version, without(candidates)))) removable = candidates;
    else if (parts.length > 1) halves(parts).forEach(consider);
    else consider(parts.flatMap(({ inner }) => inner()));
  };
  consider(abandoned);
  return without(removable);
}

function disturbs(owners: readonly { version: string; owned: FieldSet }[], before: Snapshot, after: Snapshot): boolean {
  return owners.some(({ version, owned }) => {
    const { modified, removed } = before.changesTo(after, version);
    if (!hasNoFields(intersection(owned, modified))) return true;
    return removesOwned(before.application(version), before.node(version), { owned, removed });
  });
}

/** Fields of another version that the configuration alone gives their present values. This saves trying them. */
function stillApplied(
  scope: WorkScope,
  { spec }: Values,
  { base, version }: { base: Snapshot; version: string },
): FieldSet {
  const route = { from: scope.version.name, to: version };
  const [blank, alone] = [{}, mapAt(spec) ?? {}].map((values) =>
    unlessRefused(() => ({ spec: scope.definition.converter.project(values, route) })),
  );
  if (blank === undefined || alone === undefined) return NO_FIELDS;
  const node = base.node(version);
  const { added, modified } = compareFields(blank, alone, node);
  return difference(union(added, modified), compareFields(alone, base.application(version), node).modified);
}
