import { setTimeout as delay } from "node:timers/promises";
import type { Definition } from "../../definitions/types.js";
import type { Chart, ChartVersions } from "../../releases/chart-version.js";
import { AnswerCache } from "../../releases/charts/cache.js";
import { describeSource, sourceOf } from "../../releases/charts/source.js";
import type { RolloutHooks } from "../../releases/rollout-hooks.js";
import { valueAt } from "../../values/path.js";
import { isEqual, type Values } from "../../values/value.js";
import { migratedCondition } from "./condition.js";
import { describeUndeployed, isAboutToMatchChart } from "./deployment.js";
import { withEditRecorded } from "./edit.js";

/** A read is not worth holding up for a chart, nor worth a request to the cluster each time. */
const CHART_WAIT_MS = 250;
const CHART_LIFETIME_MS = 1000;
const UNKNOWN_CHART: Chart = { kind: "unreadable", reason: "its chart has not been read yet" };

export function createRolloutHooks(charts: ChartVersions): RolloutHooks {
  const recent = new AnswerCache<Chart>(CHART_LIFETIME_MS);

  function recentChart(definition: Definition, release: Values): Promise<Chart> {
    // With `spec.chart` every release has a source of its own, and a list would ask for each.
    if (valueAt(release, "spec", "chart") !== undefined) return Promise.resolve(UNKNOWN_CHART);
    return recent.get(describeSource(sourceOf(definition, release)), () => {
      const fallback = delay(CHART_WAIT_MS, UNKNOWN_CHART, { ref: false });
      return Promise.race([charts.chartOf(definition, release), fallback]);
    });
  }

  return {
    async noteWrite(write, fitsMainThread) {
      const { definition, before, after } = write;
      const release = withEditRecorded(write);
      if (isEqual(valueAt(before, "spec"), valueAt(after, "spec"))) return { release, warnings: [] };
      // Choosing the version to store has just read the chart of a kind with several.
      const isRead = definition.converter.versions.length > 1;
      const chart = await (isRead ? charts.chartOf(definition, release) : recentChart(definition, release));
      const obstacle = describeUndeployed(definition, release, chart);
      if (obstacle === undefined) return { release, warnings: [] };
      const isCleared = fitsMainThread(release) && isAboutToMatchChart({ definition, release, chart });
      return { release, warnings: isCleared ? [] : [`this edit is stored, but ${obstacle}`] };
    },
    conditionOf: async (definition, release, fitsMainThread) =>
      migratedCondition({ definition, release, chart: await recentChart(definition, release) }, fitsMainThread),
  };
}
