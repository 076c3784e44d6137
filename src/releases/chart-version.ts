import type { Converter } from "../conversion/types.js";
import { controlsOf } from "../definitions/rollout.js";
import type { Definition } from "../definitions/types.js";
import { isEarlier } from "../definitions/version-order.js";
import { unlessRefused } from "../errors/errors.js";
import { stringAt } from "../values/path.js";
import type { Values } from "../values/value.js";
import { isStamped, storedOf } from "./stored.js";

/** In a Chart.yaml: the version that the chart's values must be in. */
export const EXPECTS_ANNOTATION = "cozystack.io/expectsVersion";
/** A control of a kind: no release is stored in a later version than this one. `migrate --to` sets it. */
export const PIN_ANNOTATION = "cozystack.io/hold-version";

/** What the source of a release's chart offers. */
export type Chart =
  /** The cluster does not have that kind of source at all, so no chart can render the release. */
  | { kind: "no-source" }
  /** The source is not there, as while it is renamed or restored. It may come back with any chart. */
  | { kind: "missing"; reason: string }
  | { kind: "unreadable"; reason: string }
  | { kind: "read"; digest: string; expects: string | undefined };

export interface ChartVersions {
  /** Cheap enough to call for every write. It never fails: a chart that cannot be read says so. */
  chartOf(definition: Definition, release: Values): Promise<Chart>;
  /**
   * The version that a tenant's write must store. `release` is the release as it is stored now, or the one about to be
   * created, which needs only its namespace, name and `spec.chartRef`. Going back takes a trial conversion: a caller
   * that wants it done on another thread passes its own way to call `wouldSetAside`.
   */
  versionToStore(
    definition: Definition,
    release: Values,
    setsAside?: (version: string) => Promise<boolean>,
  ): Promise<string>;
}

export interface TargetVersion {
  version: string;
  /** For messages: what makes it this version. */
  reason: string;
  /** Set when the chart gave no usable answer, so that the release stays as it is. */
  isUndecided?: boolean;
}

export function createChartVersions(chartOf: ChartVersions["chartOf"]): ChartVersions {
  return {
    chartOf,
    async versionToStore(definition, release, setsAside) {
      const { converter } = definition;
      if (converter.versions.length === 1) return converter.storageVersion;
      const own = ownVersion(converter, release);
      const chart = await chartOf(definition, release);
      const isNew = stringAt(release, "metadata", "uid") === undefined;
      const { version } = targetOf(definition, own, isNew && chart.kind === "missing" ? { kind: "no-source" } : chart);
      if (!isEarlier(converter, version, own)) return version;
      const mustStay = setsAside ? await setsAside(version) : wouldSetAside(converter, release, version);
      return mustStay ? own : version;
    },
  };
}

/** For a store with no charts behind it, as in `dev`: every release goes to the storage version. */
export function storageChartVersions(): ChartVersions {
  return createChartVersions(() => Promise.resolve({ kind: "no-source" }));
}

/** The version that a release is in, or would start in if nothing is known about its chart. */
function ownVersion(converter: Converter, release: Values): string {
  return stringAt(release, "spec", "values", "_version") ?? converter.legacyDefault ?? converter.storageVersion;
}

/** The version that the operator has pinned a kind at. One that the definition does not have pins nothing. */
export function pinnedVersion(definition: Definition): string | undefined {
  const pinned = controlsOf(definition)[PIN_ANNOTATION];
  return definition.converter.versions.find(({ name }) => name === pinned)?.name;
}

/** The version that every release of a kind is to end up in: the storage version, or an earlier one that is pinned. */
export function goalOf(definition: Definition): string {
  const { converter } = definition;
  const pinned = pinnedVersion(definition);
  const isPinned = pinned !== undefined && isEarlier(converter, pinned, converter.storageVersion);
  return isPinned ? pinned : converter.storageVersion;
}

/**
 * Where a release that is in version `own` belongs: in the earlier of the kind's goal and what its chart expects.
 * So a definition that is rolled back takes its releases along at once, while the newer chart's guard holds them still,
 * and the versions of a withdrawn revision never lead forward.
 */
export function targetOf(definition: Definition, own: string, chart: Chart): TargetVersion {
  const { converter } = definition;
  const target = chartTarget(converter, own, chart);
  const goal = goalOf(definition);
  if (!isEarlier(converter, goal, target.version)) return target;
  const reason = goal === converter.storageVersion ? `the definition stores ${goal}` : `the kind is pinned at ${goal}`;
  return { version: goal, reason };
}

function chartTarget(converter: Converter, own: string, chart: Chart): TargetVersion {
  if (chart.kind === "no-source") return { version: converter.storageVersion, reason: "its chart has no source" };
  const stay = (reason: string): TargetVersion => ({ version: own, reason, isUndecided: true });
  if (chart.kind !== "read") return stay(chart.reason);
  const version = chart.expects ?? converter.legacyDefault;
  if (version === undefined) return stay("its chart names no version, and the definition has no legacyDefault");
  if (converter.versions.some(({ name }) => name === version)) {
    return { version, reason: `its chart expects ${version}` };
  }
  return stay(`its chart expects ${version}, which the definition does not have`);
}

/** Going back would change what such a release runs. That is the operator's call, so a tenant's edit must not make it. */
export function wouldSetAside(converter: Converter, release: Values, version: string): boolean {
  if (!isStamped(release)) return false;
  return unlessRefused(() => converter.migrate(storedOf(release), version).setAside.length > 0) ?? true;
}
