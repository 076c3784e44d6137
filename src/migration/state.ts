import type { Converter, MigrationResult } from "../conversion/types.js";
import type { Definition } from "../definitions/types.js";
import { isEarlier } from "../definitions/version-order.js";
import { type Chart, type ChartVersions, heldVersion, type Target, targetOf } from "../releases/chart-version.js";
import { isStamped, storedOf } from "../releases/stored.js";
import { CozyschemaError, redactedMessage } from "../values/errors.js";
import { stringAt, valueAt } from "../values/path.js";
import type { Values } from "../values/value.js";
import { restraintOn } from "./controls.js";
import { findOldShape } from "./other-writer.js";

export interface Move extends MigrationResult {
  to: string;
  isBack: boolean;
}

export type MigrationState =
  | { kind: "current" }
  | { kind: "pending"; move: Move; reason?: string }
  /** The definition's annotations keep it from moving. */
  | { kind: "paused"; reason: string }
  /** Its chart is not ready for the storage version, or cannot be read. */
  | { kind: "waiting"; reason: string; matchesChart: boolean }
  /** Going back would change what runs. */
  | { kind: "held"; move: Move; reason: string }
  | { kind: "blocked"; reason: string }
  /** Another writer keeps undoing its migration. */
  | { kind: "contested"; reason: string };

export const STATES = ["current", "pending", "paused", "waiting", "held", "blocked", "contested"] as const;

export interface Situation {
  definition: Definition;
  release: Values;
  chart: Chart;
  /** Lets a release go back even if some of its values must be kept aside. */
  setAside?: boolean | undefined;
}

/** With one version there is nothing to choose, so the chart is not read. */
export async function chartFor(charts: ChartVersions, definition: Definition, release: Values): Promise<Chart> {
  return definition.converter.versions.length > 1 ? charts.chartOf(definition, release) : { kind: "no-source" };
}

/** Works out what should become of a release. Reasons name fields and versions, and never hold values. */
export function assess(situation: Situation): MigrationState {
  // Flux is uninstalling it, and will not look at its values again.
  if (valueAt(situation.release, "metadata", "deletionTimestamp")) return { kind: "current" };
  try {
    return assessLive(situation);
  } catch (error) {
    if (error instanceof CozyschemaError) return { kind: "blocked", reason: redactedMessage(error) };
    throw error;
  }
}

function assessLive({ definition, release, chart, setAside }: Situation): MigrationState {
  const { converter } = definition;
  const stored = storedOf(release);
  const from = converter.storedVersion(stored);
  const oldShape = findOldShape(converter, release, from);
  if (oldShape !== undefined) return { kind: "blocked", reason: oldShape };

  const target = targetOf(definition, from, chart);
  const lacksStamp = !isStamped(release) && wantsStamp(converter, target, chart);
  if (target.version === from && !lacksStamp) {
    if (from === goalOf(definition)) return { kind: "current" };
    return { kind: "waiting", reason: target.reason, matchesChart: !target.isUndecided };
  }

  const to = target.version;
  const move = { ...converter.migrate(stored, to), to, isBack: isEarlier(converter, to, from) };
  if (move.isBack && move.setAside.length > 0 && !setAside) {
    const reason = `${to} cannot express ${move.setAside.join(", ")}; change that, or run "cozyschema migrate --set-aside"`;
    return { kind: "held", move, reason };
  }
  const restraint = restraintOn(definition, release, move);
  return restraint === undefined ? { kind: "pending", move } : { kind: "paused", reason: restraint };
}

/** Any write makes Flux upgrade the release, so a stamp alone is written only where a guard will ask for it. */
function wantsStamp(converter: Converter, { version }: Target, chart: Chart): boolean {
  if (converter.versions.length === 1) return false;
  if (chart.kind === "no-source") return converter.version(version).target === undefined;
  return chart.kind === "read" && chart.expects === version;
}

/** The version that every release of a kind is to end up in. */
export function goalOf(definition: Definition): string {
  const { converter } = definition;
  const held = heldVersion(definition);
  return held !== undefined && isEarlier(converter, held, converter.storageVersion) ? held : converter.storageVersion;
}

/** The version to count a release under. A stamp can be any text, which must not become the label of a metric. */
export function countedVersion({ versions, legacyDefault }: Converter, release: Values): string {
  const name = isStamped(release) ? stringAt(release, "spec", "values", "_version") : legacyDefault;
  return versions.find((version) => version.name === name)?.name ?? "unknown";
}
