import { claimedFields } from "../../conversion/ownership/compare.js";
import { difference, hasNoFields, withMembers } from "../../conversion/ownership/field-set.js";
import { mergeApplied } from "../../conversion/ownership/merge.js";
import { formatTime } from "../../kube/time.js";
import { mapAt } from "../../values/path.js";
import { isEqual, type Values } from "../../values/value.js";
import type { WorkScope } from "../types.js";
import { conflictFailure, type Effect, effectsOn } from "./conflicts.js";
import { appliedClientSide, KUBECTL } from "./last-applied.js";
import { type Manager, managersOf } from "./managers.js";
import { prune } from "./prune.js";
import { readManagedFields } from "./managed-fields.js";
import { applicationNode, ownable, Snapshot } from "./snapshot.js";
import { soleOwner } from "./track.js";

export interface ApplyRequest {
  manager: string;
  configuration: Values;
  force: boolean;
}

/**
 * The owner of everything that an application had when it was first applied to.
 * https://github.com/kubernetes/apimachinery/blob/v0.35.0/pkg/util/managedfields/internal/skipnonapplied.go
 */
const BEFORE_FIRST_APPLY = "before-first-apply";

/** The manager of a request, owning what it applies and no defaults. */
export function applier(scope: WorkScope, { manager, configuration }: ApplyRequest): Manager {
  const claimed = claimedFields(ownable(configuration), applicationNode(scope.version));
  const fields = difference(claimed, withMembers([["f:metadata"]]));
  return { name: manager, operation: "Apply", version: scope.version.name, time: formatTime(new Date()), fields };
}

/** Works out what an apply makes of the ownable part of an application, and who then owns what. Throws on a conflict. */
export function planApply(
  scope: WorkScope,
  request: ApplyRequest,
  { release, previous }: { release: Values; previous: Values },
): { result: Values; managers: Manager[] } {
  const version = scope.version.name;
  const entries = readManagedFields(release);
  const managers = entries.length > 0 ? managersOf(scope, entries) : [soleOwner(scope, BEFORE_FIRST_APPLY, previous)];
  const last = managers.filter(({ name, operation }) => name === request.manager && operation === "Apply");
  const others = managers.filter((manager) => !last.includes(manager));
  const self = applier(scope, request);

  const live = Snapshot.of(scope, previous, release);
  const configuration = ownable(request.configuration);
  const merged = mapAt(mergeApplied(ownable(previous), configuration, live.node(version))) ?? {};
  const { application: result, kept } = prune(scope, { live, merged, configuration, last, owners: [self, ...others] });

  const stages = { live, merged, result };
  const effects = effectsOn(scope, others, stages);
  const excused = (effect: Effect): Effect => ({
    ...effect,
    contested: difference(effect.contested, appliedClientSide(scope, live, effect.manager.version)),
  });
  const conflicts = (self.name === KUBECTL ? effects.map(excused) : effects).filter(
    ({ contested }) => !hasNoFields(contested),
  );
  if (conflicts.length > 0 && !request.force) throw conflictFailure(scope, conflicts, stages);

  const time = isEqual(result, ownable(previous)) ? last[0]?.time : self.time;
  const remaining = effects.map(({ manager, remaining: fields }) => ({ ...manager, fields }));
  return { result, managers: [{ ...self, time }, ...kept, ...remaining] };
}
