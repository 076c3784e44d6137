import { compareFields, type Comparison } from "../../conversion/ownership/compare.js";
import {
  difference,
  type FieldSet,
  formatSteps,
  intersection,
  hasNoFields,
  membersOf,
  outermost,
  union,
  withMembers,
} from "../../conversion/ownership/field-set.js";
import { replaceFields } from "../../conversion/ownership/merge.js";
import { kubeError, type KubeError } from "../../kube/errors.js";
import { mapAt } from "../../values/path.js";
import { compareStrings, type Values } from "../../values/value.js";
import type { WorkScope } from "../types.js";
import { byVersion, type Manager } from "./managers.js";
import type { Snapshot } from "./snapshot.js";
import { halves, trialBudget } from "./trials.js";

/** How many changes are named together, when no single one can be blamed for a conflict. */
const MAX_NAMED_CHANGES = 20;

/** One apply. `merged` and `result` are in the caller's version, before and after pruning. */
export interface ApplyStages {
  live: Snapshot;
  merged: Values;
  result: Values;
}

/** What an apply does to another manager, in that manager's version. */
export interface Effect {
  manager: Manager;
  /** What only force may take from it. */
  contested: FieldSet;
  /** What it owns afterwards. */
  remaining: FieldSet;
}

export function effectsOn(
  scope: WorkScope,
  managers: readonly Manager[],
  { live, merged, result }: ApplyStages,
): Effect[] {
  const own = scope.version.name;
  return byVersion(managers).flatMap(([version, group]) => {
    const changesBy = (application: Values): Comparison =>
      version === own
        ? compareFields(live.application(own), application, live.node(own))
        : live.changesTo(live.edit(own, application), version);
    const { added, modified, removed } = changesBy(result);
    // Setting a field can remove one in another version, as when a whole list leaves out an entry of a map.
    const displaced = version === own || hasNoFields(removed) ? [] : [intersection(removed, changesBy(merged).removed)];
    const changed = [modified, ...displaced].reduce(union, added);
    return group.map((manager) => ({
      manager,
      contested: intersection(manager.fields, changed),
      remaining: [changed, removed].reduce(difference, manager.fields),
    }));
  });
}

/**
 * The 409 for effects that are all contested. It is worded as Kubernetes's, and its paths are the caller's.
 * https://github.com/kubernetes/apimachinery/blob/v0.35.0/pkg/util/managedfields/internal/conflict.go
 */
export function conflictFailure(scope: WorkScope, effects: readonly Effect[], stages: ApplyStages): KubeError {
  const mayTry = trialBudget(stages.result, "conflicts");
  const groups = effects
    .map((effect) => {
      const isOwnVersion = effect.manager.version === scope.version.name;
      const members = isOwnVersion
        ? membersOf(effect.contested)
        : conflictingChanges(scope, effect, { ...stages, mayTry });
      return { who: describeManager(scope, effect.manager), paths: members.map(formatSteps) };
    })
    .sort((left, right) => compareStrings(left.who, right.who));
  const causes = groups.flatMap(({ who, paths }) =>
    paths.map((field) => ({ reason: "FieldManagerConflict", message: `conflict with ${who}`, field })),
  );
  const lines = groups.flatMap(({ who, paths }) => [`conflicts with ${who}:`, ...paths.map((path) => `- ${path}`)]);
  const [first] = causes;
  const message =
    first !== undefined && causes.length === 1
      ? `Apply failed with 1 conflict: ${first.message}: ${first.field}`
      : `Apply failed with ${causes.length} conflicts: ${lines.join("\n")}`;
  return kubeError({ code: 409, reason: "Conflict", message, details: { causes } });
}

function describeManager({ backend }: WorkScope, { name, operation, version }: Manager): string {
  return JSON.stringify(name) + (operation === "Update" ? ` using ${backend.group}/${version}` : "");
}

/** The caller's changes that reach what a manager owns in another version. Where none does alone, several are named. */
function conflictingChanges(
  scope: WorkScope,
  { manager, contested }: Effect,
  search: ApplyStages & { mayTry: () => boolean },
): string[][] {
  const { live, result, mayTry } = search;
  const own = scope.version.name;
  const before = live.application(own);
  const node = live.node(own);
  const reaches = (changes: string[][]): boolean => {
    const trial = mapAt(replaceFields(before, { fields: withMembers(changes), source: result }, node)) ?? {};
    const effects = Object.values(live.changesTo(live.edit(own, trial), manager.version));
    return effects.some((fields) => !hasNoFields(intersection(fields, contested)));
  };
  const narrow = (changes: string[][]): string[][] => {
    const conflicting = changes.length > 1 && mayTry() ? halves(changes).filter(reaches) : [];
    return conflicting.length === 0 ? changes.slice(0, MAX_NAMED_CHANGES) : conflicting.flatMap(narrow);
  };
  const { added, modified, removed } = compareFields(before, result, node);
  return narrow(membersOf(outermost([added, modified].reduce(union, removed))));
}
