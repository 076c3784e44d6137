import { generationOf } from "../apimachinery/metadata.js";
import { parseNanoseconds } from "../go/duration.js";
import { listAt, stringAt, valueAt } from "../values/path.js";
import { isMap, type Values } from "../values/value.js";
import type { UpgradeRecord } from "./record/record.js";

// The conditions and their reasons are those of helm-controller:
// https://github.com/fluxcd/helm-controller/blob/v1.5.0/docs/spec/v2/helmreleases.md#conditions

/** Flux gave up before it ran Helm, which leaves `lastAttemptedGeneration` behind. */
const EARLY_FAILURES = [
  "ValuesError",
  "ChartMutateError",
  "RESTClientError",
  "ResourceManagerError",
  "AccessDenied",
  "InvalidCELExpression",
];
/** Flux is waiting for something that has nothing to do with the values. */
const DELAYS = ["DependencyNotReady", "SourceNotReady", "ArtifactFailed", "HealthCheckCanceled", "Progressing"];
const GUARD_MESSAGE = /expects _version=/;

const DEFAULT_TIMEOUT = "5m";
/** For a release's turn in Flux's queue. */
const GRACE_MS = 2 * 60_000;

/** With the same new value in both, Flux forgets a release's failures and tries it again. */
export const RESET_ANNOTATION = "reconcile.fluxcd.io/resetAt";
export const REQUEST_ANNOTATION = "reconcile.fluxcd.io/requestedAt";

/** What Flux has made of a write. It never answers for a release that is suspended, or that it does not look after. */
export type Verdict = "awaiting" | "ready" | "failed" | "suspended" | "unreconciled";

/** `earlier` is a verdict that was seen, and may not be in the record yet. */
export function verdictOn(release: Values, upgrade: UpgradeRecord, earlier?: Verdict): Verdict {
  const reported = verdictInStatus(release, upgrade);
  const known = [upgrade.verdict, earlier, reported];
  if (known.includes("ready")) return "ready";
  if (known.includes("failed")) return "failed";
  if (isSuspended(release)) return "suspended";
  return isReconciled(release) ? "awaiting" : "unreconciled";
}

/**
 * Flux stamps a condition with the latest generation, even if it is about an earlier one: the guard's refusal of the
 * values before our write then looks like a failure of ours. Only `lastAttemptedGeneration` tells what it has tried.
 */
function verdictInStatus(release: Values, upgrade: UpgradeRecord): "ready" | "failed" | undefined {
  const ready = conditionOf(release, "Ready");
  if (ready === undefined || isResetPending(release)) return undefined;
  // Generations start again when a release is restored from a backup.
  const generation = Math.min(upgrade.generation, generationOf(release));
  const observed = Number(ready.observedGeneration ?? valueAt(release, "status", "observedGeneration"));
  const attempted = Number(valueAt(release, "status", "lastAttemptedGeneration") ?? observed);
  const reason = stringAt(ready, "reason") ?? "";

  if (ready.status === "False" && EARLY_FAILURES.includes(reason)) return observed >= generation ? "failed" : undefined;
  if (!(attempted >= generation)) return undefined;
  if (ready.status === "True") return "ready";
  // On the way back the values come first, and the guard of the newer chart refuses them until the older one arrives.
  const isChartOutstanding = upgrade.cause === "back" && GUARD_MESSAGE.test(stringAt(ready, "message") ?? "");
  return ready.status === "False" && !DELAYS.includes(reason) && !isChartOutstanding ? "failed" : undefined;
}

/** Whether a release will not be upgraded again until someone changes it, or its chart, or resets it. */
export function isStalled(release: Values): boolean {
  const stalled = conditionOf(release, "Stalled");
  if (stalled?.status !== "True" || isResetPending(release)) return false;
  const isEarly = EARLY_FAILURES.includes(stringAt(stalled, "reason") ?? "");
  const tried = isEarly ? undefined : valueAt(release, "status", "lastAttemptedGeneration");
  return Number(tried ?? stalled.observedGeneration ?? Infinity) >= generationOf(release);
}

/** Whether a release was in trouble of its own before we wrote it. The guard's refusals leave no history. */
export function wasFailing(release: Values): boolean {
  const reason = stringAt(conditionOf(release, "Ready"), "reason") ?? "";
  return stringAt(release, "status", "history", 0, "status") === "failed" || EARLY_FAILURES.includes(reason);
}

/** Whether Flux can be expected to answer for a write. */
export function getsVerdicts(release: Values): boolean {
  return isReconciled(release) && !isSuspended(release);
}

export function isSuspended(release: Values): boolean {
  return valueAt(release, "spec", "suspend") === true;
}

/** The time after which Flux should have answered: a workload that never gets ready fails only at the timeout. */
export function dueTimeOf(release: Values, upgrade: UpgradeRecord): number {
  const timeout = stringAt(release, "spec", "upgrade", "timeout") ?? stringAt(release, "spec", "timeout");
  const nanoseconds = parseNanoseconds(timeout ?? DEFAULT_TIMEOUT) ?? 0n;
  return upgrade.at + Number(nanoseconds / 1_000_000n) + GRACE_MS;
}

/** Flux's word for how a release is doing. Its message is left out, since Helm's errors may quote values. */
export function readyReasonOf(release: Values): string {
  return stringAt(conditionOf(release, "Ready"), "reason") ?? "no reason";
}

function conditionOf(release: Values, type: string): Values | undefined {
  const conditions = listAt(release, "status", "conditions").filter(isMap);
  return conditions.find((condition) => condition.type === type);
}

/** Whether Flux looks after a release, and goes on doing so. */
function isReconciled(release: Values): boolean {
  const isDeleted = valueAt(release, "metadata", "deletionTimestamp") !== undefined;
  return !isDeleted && listAt(release, "status", "conditions").length > 0;
}

function isResetPending(release: Values): boolean {
  const [reset, request] = [RESET_ANNOTATION, REQUEST_ANNOTATION].map((key) => {
    return stringAt(release, "metadata", "annotations", key);
  });
  return reset !== undefined && reset === request && reset !== stringAt(release, "status", "lastHandledResetAt");
}
