import type { Condition } from "../definitions/status.js";
import { goalOf } from "../releases/chart-version.js";
import type { Values } from "../values/value.js";
import { describePause, hasPauseOfOldRevision, pauseOf, UPGRADES_FAILING } from "./controls.js";
import type { KindMigrator } from "./kind-migrator.js";
import { describeCounts, type Standing, summarize } from "./summary.js";
import type { TrackedRelease } from "./tracked-release.js";

const MAX_LISTED = 20;

const inState =
  (...states: Standing["state"][]) =>
  ({ state }: Standing): boolean =>
    states.includes(state);

/** The reason of the `Migrated` condition is the first of these that is true of any release. */
const REASONS: [reason: string, isTrueOf: (standing: Standing) => boolean][] = [
  ["ChartAheadOfDefinition", ({ cause }) => cause === "chart-ahead"],
  ["VerdictOverdue", inState("overdue")],
  ["Migrating", inState("pending")],
  ["Paused", inState("paused")],
  ["UpgradesFailing", inState("failed", "stalled")],
  ["ManualMigrationRequired", (standing) => inState("blocked", "held")(standing) || standing.cause === "values-from"],
  ["ConversionChanged", inState("outdated")],
  ["MigrationReverted", inState("contested")],
  ["WaitingForChart", inState("waiting")],
  ["AwaitingFlux", inState("awaiting")],
];

/** Why a kind is not migrated, or `Migrated`. */
export function migratedReasonOf(standings: readonly Standing[]): string {
  return REASONS.find(([, isTrueOf]) => standings.some(isTrueOf))?.[0] ?? "Migrated";
}

/**
 * What the status of a kind says about its releases. A release that has not had its turn yet counts as current if it has
 * the right stamp, though it may prove outdated or failed. So until all have had one, the only thing to say is that some
 * are still to be migrated.
 */
export function progressOf(migrator: KindMigrator): { condition: Condition; fields: Values } | undefined {
  const { definition, releases, standings } = migrator;
  const reason = migratedReasonOf(standings);
  const isTrue = reason === "Migrated";
  const hasSeenAll = releases.every(({ chart }) => chart !== undefined);
  if (!migrator.isSynced || !(hasSeenAll || standings.some(inState("pending")))) return undefined;

  const summary = summarize(definition, standings);
  const pause = migrator.isHalted ? UPGRADES_FAILING : pauseOf(definition);
  const ahead = standings.find(({ cause }) => cause === "chart-ahead");
  const message = [
    `Releases on their way to ${goalOf(definition)}: ${describeCounts(summary.states)}`,
    ...(Object.values(summary.upgrades).some(Boolean) ? [`Flux's verdicts: ${describeCounts(summary.upgrades)}`] : []),
    ...(ahead === undefined ? [] : [`for ${ahead.namespace}/${ahead.name}, ${ahead.reason}`]),
    ...(pause === undefined ? [] : [describePause(definition, pause)]),
  ].join("; ");
  const contested = standings
    .filter(inState("contested"))
    .slice(0, MAX_LISTED)
    .map(({ namespace, name, reason = "" }) => ({ namespace, name, reason }));
  return {
    condition: { type: "Migrated", isTrue, reason, message },
    fields: { releases: { ...summary, goal: goalOf(definition), contested }, charts: chartsInUse(releases) },
  };
}

/** What each artifact expects, for a terminal that cannot reach Flux's file server. */
function chartsInUse(releases: readonly TrackedRelease[]): Values[] {
  const charts = new Map<string, Values>();
  for (const { chart } of releases) {
    if (chart?.kind !== "read" || charts.size === MAX_LISTED) continue;
    charts.set(chart.digest, { digest: chart.digest, ...(chart.expects && { expectsVersion: chart.expects }) });
  }
  return [...charts.values()];
}

/**
 * Whether an automatic pause has outlived its cause: its revision has been replaced, or no release is failing or kept
 * waiting any more, as after the chart alone was rolled back.
 */
export function isPauseObsolete(migrator: KindMigrator): boolean {
  const { definition, releases } = migrator;
  if (hasPauseOfOldRevision(definition)) return true;
  if (pauseOf(definition) !== UPGRADES_FAILING || !migrator.isSettled) return false;
  return releases.every(({ standing, upgrade }) => {
    const isFailing = upgrade?.cause === "forward" && upgrade.verdict === "failed";
    return !isFailing && standing.state !== "paused" && standing.cause !== "chart-unknown";
  });
}
