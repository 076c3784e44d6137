import type { Converter } from "../conversion/types.js";
import type { Definition } from "../definitions/types.js";
import { isEarlier } from "../definitions/version-order.js";
import { unlessRefused } from "../values/errors.js";
import { stringAt } from "../values/path.js";
import type { Values } from "../values/value.js";
import { isStamped, storedOf } from "./stored.js";

/** In a Chart.yaml: the version that the chart's values must be in. */
export const EXPECTS_ANNOTATION = "cozystack.io/expectsVersion";
/** On a definition: no release is stored in a later version than this one. `migrate --to` sets it. */
export const HOLD_ANNOTATION = "cozystack.io/hold-version";

/** What the source of a release's chart offers. */
export type Chart =
  | { kind: "no-source" }
  | { kind: "unreadable"; reason: string }
  | { kind: "read"; digest: string; expects: string | undefined };

export interface ChartVersions {
  /** Cheap enough to call for every write. It never fails: a chart that cannot be read says so. */
  chartOf(definition: Definition, release: Values): Promise<Chart>;
  /**
   * The version that a tenant's write must store. `release` is the release as it is stored now, or the one about to be
   * created, which needs only its namespace, name and `spec.chartRef`.
   */
  versionToStore(definition: Definition, release: Values): Promise<string>;
}

export interface Target {
  version: string;
  /** For messages: what makes it this version. */
  reason: string;
  /** Set when the chart gave no usable answer, so that the release stays as it is. */
  isUndecided?: boolean;
}

export function createChartVersions(chartOf: ChartVersions["chartOf"]): ChartVersions {
  return {
    chartOf,
    async versionToStore(definition, release) {
      const { converter } = definition;
      if (converter.versions.length === 1) return converter.storageVersion;
      const own = ownVersion(converter, release);
      const { version } = targetOf(definition, own, await chartOf(definition, release));
      return isEarlier(converter, version, own) && wouldSetAside(converter, release, version) ? own : version;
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

/** The version that the operator holds a kind at. One that the definition does not have holds nothing. */
export function heldVersion({ object, converter }: Definition): string | undefined {
  const held = stringAt(object, "metadata", "annotations", HOLD_ANNOTATION);
  return converter.versions.find(({ name }) => name === held)?.name;
}

/** Where a release that is in version `own` belongs. A hold only ever keeps it behind its chart, never ahead. */
export function targetOf(definition: Definition, own: string, chart: Chart): Target {
  const target = chartTarget(definition.converter, own, chart);
  const held = heldVersion(definition);
  if (held === undefined || !isEarlier(definition.converter, held, target.version)) return target;
  return { version: held, reason: `the kind is held at ${held}` };
}

function chartTarget(converter: Converter, own: string, chart: Chart): Target {
  if (chart.kind === "no-source") return { version: converter.storageVersion, reason: "its chart has no source" };
  const stay = (reason: string): Target => ({ version: own, reason, isUndecided: true });
  if (chart.kind === "unreadable") return stay(chart.reason);
  const version = chart.expects ?? converter.legacyDefault;
  if (version === undefined) return stay("its chart names no version, and the definition has no legacyDefault");
  if (converter.versions.some(({ name }) => name === version)) {
    return { version, reason: `its chart expects ${version}` };
  }
  return stay(`its chart expects ${version}, which the definition does not have`);
}

/** Going back would change what such a release runs. That is the operator's call, so a tenant's edit must not make it. */
function wouldSetAside(converter: Converter, release: Values, version: string): boolean {
  if (!isStamped(release)) return false;
  return unlessRefused(() => converter.migrate(storedOf(release), version).setAside.length > 0) ?? true;
}
