import type { Condition } from "../definitions/status.js";
import type { Values } from "../values/value.js";
import { describePause, pauseOf, UPGRADES_FAILING } from "./controls.js";
import type { KindMigrator } from "./kind-migrator.js";
import { goalOf } from "./state.js";
import { describeCounts } from "./summary.js";

const MAX_CONTESTED = 20;

/** The reason of the `Migrated` condition is that of the first of these states that any release is in. */
const REASONS = [
  ["pending", "Migrating"],
  ["paused", "Paused"],
  ["blocked", "ManualMigrationRequired"],
  ["held", "ManualMigrationRequired"],
  ["contested", "MigrationReverted"],
  ["waiting", "WaitingForChart"],
] as const;

/** What the status of a definition says about its releases. */
export function progressOf(migrator: KindMigrator): { condition: Condition; fields: Values } {
  const { definition, standings } = migrator;
  const summary = standings.summary();
  const reason = REASONS.find(([state]) => summary.states[state])?.[1];
  const pause = migrator.isHalted ? UPGRADES_FAILING : pauseOf(definition);
  const counts = `Releases on their way to ${goalOf(definition)}: ${describeCounts(summary.states)}`;
  const message = pause === undefined ? counts : `${counts}; ${describePause(definition, pause)}`;

  const contested = (summary.states.contested ? standings.all() : [])
    .filter(({ state }) => state === "contested")
    .slice(0, MAX_CONTESTED)
    .map(({ namespace, name, reason = "" }) => ({ namespace, name, reason }));
  return {
    condition: { type: "Migrated", isTrue: reason === undefined, reason: reason ?? "Migrated", message },
    fields: { releases: { ...summary, goal: goalOf(definition), contested }, charts: migrator.charts.published() },
  };
}
