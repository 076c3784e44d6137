import { withoutReservedKeys } from "../conversion/fields.js";
import { assertShapeOfStamp } from "../conversion/stamp.js";
import type { Converter } from "../conversion/types.js";
import type { Definition } from "../definitions/types.js";
import { compareAge, isEarlier } from "../definitions/version-order.js";
import { type Chart, goalOf, targetOf } from "../releases/chart-version.js";
import { isStamped, storedOf } from "../releases/stored.js";
import { CozyschemaError } from "../errors/errors.js";
import { stringAt, valueAt } from "../values/path.js";
import type { Values } from "../values/value.js";
import { describePause, whyControlsForbid, UPGRADES_FAILING } from "./controls.js";
import { fieldMasker, maskedMessage } from "./masked-fields.js";
import { type Disagreement, findDisagreement, hasVersion } from "./outdated.js";
import { type Move, planMove, planRedo } from "./move.js";
import { describeOtherWriter, findOldShape } from "./other-writer.js";
import { readRecord, RECORD_ANNOTATION } from "./record/record.js";
import { dueTimeOf, isStalled, readyReasonOf, type Verdict, verdictOn } from "./verdict.js";

/** Every state that a release can be in. Reasons name fields and versions, and never hold values. */
export type MigrationState =
  // It is in the version that it belongs in.
  /** Nothing is left to do. */
  | { kind: "current" }
  /** It has been written, and Flux has yet to answer. */
  | { kind: "awaiting"; dueAt: number }
  /** Flux should have answered by now. */
  | { kind: "overdue"; reason: string }
  /** Flux will not answer until the release is resumed. */
  | { kind: "suspended"; reason: string }
  /** Flux could not upgrade it. */
  | { kind: "failed"; reason: string }
  /** Flux has given up on it. */
  | { kind: "stalled"; reason: string }
  /** The conversion that it came through has been mended since. */
  | { kind: "outdated"; reason: string; canRedo: boolean }
  // It is in another version, or its chart expects another.
  /** It is written as soon as the window and the rate allow. */
  | { kind: "pending"; move: Move }
  /** The kind's controls keep it from moving. */
  | { kind: "paused"; reason: string }
  | { kind: "waiting"; reason: string; cause: WaitingCause }
  /** Going back would change what runs. */
  | { kind: "held"; move: Move; reason: string }
  /** It cannot be converted or written. With a move, the write is tried again. */
  | { kind: "blocked"; reason: string; move?: Move }
  /** Another writer keeps undoing its migration. */
  | { kind: "contested"; reason: string };

export type WaitingCause =
  /** Its chart expects an earlier version than the goal, and the release is in that version. */
  | "chart-behind"
  /** Its chart expects a later version than the definition stores, so the guard refuses the release. */
  | "chart-ahead"
  /** The same, because the kind is pinned. */
  | "pinned"
  /** Its chart cannot be read, or expects a version that there is no way to. */
  | "chart-unknown"
  /** Some of its values are where we cannot convert them, and the operator has yet to check those. */
  | "values-from";

export const STATES: readonly MigrationState["kind"][] = [
  "current",
  "awaiting",
  "overdue",
  "suspended",
  "failed",
  "stalled",
  "outdated",
  "pending",
  "paused",
  "waiting",
  "held",
  "blocked",
  "contested",
];

/** What an operator has allowed beyond the usual. */
export interface Permissions {
  /** Lets a release go back even if some of its values must be kept aside. */
  setAside?: boolean | undefined;
  /** Converts an outdated release again from its originals. */
  redo?: boolean | undefined;
}

/** What a release does not show, and only the migrator that has been following it knows. */
export interface MigratorMemory {
  /** The kind has just paused itself. */
  isHalted: boolean;
  /** The last verdict that was seen on its migration. */
  verdict: Verdict | undefined;
  /** Why its last write was refused. */
  refusal: string | undefined;
  isContested(to: string): boolean;
}

export interface AssessmentInput extends Permissions {
  definition: Definition;
  release: Values;
  chart: Chart;
  memory?: MigratorMemory | undefined;
}

/** Works out what should become of a release, without acting on it. */
export function assess(input: AssessmentInput): MigrationState {
  // Flux is uninstalling it, and will not look at its values again.
  if (valueAt(input.release, "metadata", "deletionTimestamp")) return { kind: "current" };
  try {
    return assessLive(input);
  } catch (error) {
    if (!(error instanceof CozyschemaError)) throw error;
    const values = valueAt(input.release, "spec", "values");
    return { kind: "blocked", reason: maskedMessage(error, input.definition.converter, values) };
  }
}

function assessLive(input: AssessmentInput): MigrationState {
  const { definition, release, chart } = input;
  const { converter } = definition;
  const stored = storedOf(release);
  const from = converter.storedVersion(stored);
  const oldShape = findOldShape(converter, release, from);
  if (oldShape !== undefined) return { kind: "blocked", reason: oldShape };
  assertShapeOfStamp(withoutReservedKeys(stored.values), converter.version(from));

  const { version: to, reason, isUndecided } = targetOf(definition, from, chart);
  if (to !== from || lacksStamp(input, to)) {
    return assessMove(input, planMove(definition, release, { from, to }));
  }
  const ahead = findChartAhead(definition, chart);
  if (ahead !== undefined) return ahead;
  if (from !== goalOf(definition)) {
    return { kind: "waiting", reason, cause: isUndecided ? "chart-unknown" : "chart-behind" };
  }
  if (converter.versions.length === 1) return { kind: "current" };

  const disagreement = findDisagreement(definition, release);
  return disagreement ? assessOutdated(input, disagreement, from) : assessUpgrade(input);
}

/** Any write makes Flux upgrade the release, so a stamp alone is written only in the newest version of several. */
function lacksStamp({ definition: { converter }, release, chart }: AssessmentInput, version: string): boolean {
  if (isStamped(release) || converter.versions.length === 1) return false;
  const isExpected = chart.kind === "no-source" || (chart.kind === "read" && chart.expects === version);
  return isExpected && converter.version(version).target === undefined;
}

function assessMove({ definition, release, setAside, memory }: AssessmentInput, move: Move): MigrationState {
  const { to, isBack } = move;
  if (isBack && move.setAside.length > 0 && !setAside) {
    const advice = 'change that, or run "cozyschema migrate --set-aside"';
    const fields = move.setAside.map(fieldMasker(definition.converter, valueAt(release, "spec", "values")));
    return { kind: "held", move, reason: `${to} cannot express ${fields.join(", ")}; ${advice}` };
  }
  if (move.waitsFor !== undefined) return { kind: "waiting", cause: "values-from", reason: move.waitsFor };
  const forbidden = whyControlsForbid(definition, release, move);
  if (forbidden !== undefined) return { kind: "paused", reason: forbidden };
  if (memory?.isHalted && !isBack) return { kind: "paused", reason: describePause(definition, UPGRADES_FAILING) };
  if (memory?.isContested(to)) {
    const advice = `give it values in the shape of ${to}, with _version: ${to}`;
    return { kind: "contested", reason: `${describeOtherWriter(release)} undid the migration to ${to}; ${advice}` };
  }
  return memory?.refusal === undefined ? { kind: "pending", move } : { kind: "blocked", reason: memory.refusal, move };
}

/** The state of every release whose chart expects a later version than the kind's goal. */
export function findChartAhead(
  definition: Definition,
  chart: Chart,
): Extract<MigrationState, { kind: "waiting" }> | undefined {
  const { converter } = definition;
  const expects = chart.kind === "read" ? chart.expects : undefined;
  const isLaterThan = (version: string, name: string): boolean =>
    hasVersion(converter, name) ? isEarlier(converter, version, name) : compareAge(version, name) < 0;
  const goal = goalOf(definition);
  if (expects === undefined || !isLaterThan(goal, expects)) return undefined;

  const effect = "so the chart's guard stops every upgrade";
  if (goal !== converter.storageVersion) {
    const reason = `its chart expects ${expects} and the kind is pinned at ${goal}, ${effect}`;
    return { kind: "waiting", cause: "pinned", reason };
  }
  const advice = `apply a definition that stores ${expects}, or the earlier chart`;
  const reason = `its chart expects ${expects} and is ahead of the definition, which stores ${goal}, ${effect}; ${advice}`;
  return { kind: "waiting", cause: "chart-ahead", reason };
}

const NO_ORIGINALS = {
  edited: "it has been edited since",
  written: "it was written through that conversion",
  "too-large": "its originals were too large to keep",
};

function assessOutdated(input: AssessmentInput, { fields, originals }: Disagreement, version: string): MigrationState {
  const finding = `${fields.map((field) => `spec.${field}`).join(", ")} would now be converted differently`;
  if (typeof originals === "string") {
    const advice = `put the values right, then remove its annotation ${RECORD_ANNOTATION}`;
    return { kind: "outdated", canRedo: false, reason: `${finding}, but ${NO_ORIGINALS[originals]}; ${advice}` };
  }
  if (input.redo) return assessMove(input, planRedo(input.definition, originals, version));
  return { kind: "outdated", canRedo: true, reason: `${finding}; run "cozyschema migrate --redo"` };
}

function assessUpgrade({ release, memory }: AssessmentInput): MigrationState {
  if (isStalled(release)) {
    return {
      kind: "stalled",
      reason: `Flux has given up (${readyReasonOf(release)}); run "cozyschema migrate --retry"`,
    };
  }
  const { upgrade } = readRecord(release);
  const verdict = upgrade && verdictOn(release, upgrade, memory?.verdict);
  if (upgrade === undefined || verdict === "ready" || verdict === "unreconciled") return { kind: "current" };
  if (verdict === "suspended") {
    return { kind: "suspended", reason: "it is suspended, so Flux has not tried the migrated values" };
  }
  if (verdict === "failed") {
    const excuse = upgrade.isExcused ? ", but it was failing before or has been edited since" : "";
    return { kind: "failed", reason: `Flux failed to upgrade it (${readyReasonOf(release)})${excuse}` };
  }
  const dueAt = dueTimeOf(release, upgrade);
  if (Date.now() < dueAt) return { kind: "awaiting", dueAt };
  const written = new Date(upgrade.at).toISOString();
  return {
    kind: "overdue",
    reason: `Flux has given no verdict on the write of ${written} (${readyReasonOf(release)})`,
  };
}

/** The version to count a release under. A stamp can be any text, which must not become the label of a metric. */
export function countedVersion({ versions, legacyDefault }: Converter, release: Values): string {
  const name = isStamped(release) ? stringAt(release, "spec", "values", "_version") : legacyDefault;
  return versions.find((version) => version.name === name)?.name ?? "unknown";
}
