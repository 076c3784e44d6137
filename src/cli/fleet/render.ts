import pLimit from "p-limit";
import { type Render, RenderComparison, type RenderVerdict } from "../../authoring/check/against/render-comparison.js";
import { renderChart } from "../../authoring/check/chart/helm.js";
import type { Definition } from "../../definitions/types.js";
import { objectKey } from "../../kube/informer.js";
import type { KubeClient } from "../../kube/types.js";
import { createValuesReader } from "../../releases/charts/values.js";
import { keyOf } from "../../releases/identity.js";
import { CozyschemaError } from "../../errors/errors.js";
import { stringAt, valueAt } from "../../values/path.js";
import { isEqual, type Values } from "../../values/value.js";
import type { ChartFolders } from "./chart-folders.js";
import { createProgressBar } from "./progress-bar.js";
import type { RenderGroup, RenderReport } from "./render-report.js";

const RELEASES_AT_ONCE = 4;

/** A live release, and what it would be after its migration. */
interface ReleasePair {
  before: Values;
  after: Values;
}

export interface Renderer {
  compare(definition: Definition, pairs: readonly ReleasePair[]): Promise<RenderReport>;
}

/** Renders live releases with the `helm` on PATH, with the values that Flux would give their charts. */
export function createRenderer(
  client: KubeClient,
  { folders, needsGuard }: { folders: ChartFolders; needsGuard: boolean },
): Renderer {
  const valuesOf = createValuesReader(client);

  function renderOf(chart: string, release: Values): Render {
    const { namespace, name } = keyOf(release);
    const target = stringAt(release, "spec", "targetNamespace");
    // Flux's default for `releaseName` is `[targetNamespace-]name`.
    const releaseName = stringAt(release, "spec", "releaseName") ?? (target ? `${target}-${name}` : name);
    return async () => {
      const values = await valuesOf(release);
      if (values instanceof CozyschemaError) return { failure: values.message };
      return renderChart(chart, values, { releaseName, namespace: target ?? namespace, valuesFiles: [] });
    };
  }

  return {
    async compare(definition, pairs) {
      const comparison = new RenderComparison();
      // Gives the old chart the converted values, as a rollback of the chart alone would. A guard refuses them.
      const guardProbe = new RenderComparison();
      const bar = createProgressBar(definition.kind);
      let done = 0;
      let unguarded: string | undefined;

      async function compareRelease({ before, after }: ReleasePair): Promise<RenderVerdict> {
        const charts = await folders.chartsOf(definition, before);
        const verdict = await comparison.compare(renderOf(charts.old, before), renderOf(charts.new, after));
        const isConverted = !isEqual(valueAt(before, "spec", "values"), valueAt(after, "spec", "values"));
        if (isConverted && unguarded === undefined && verdict.kind !== "old-fails") {
          const { kind } = await guardProbe.compare(renderOf(charts.old, before), renderOf(charts.old, after));
          if (kind === "different") unguarded ??= objectKey(before);
        }
        done++;
        bar.update({ done, total: pairs.length });
        return verdict;
      }

      const limit = pLimit(RELEASES_AT_ONCE);
      const comparing = pairs.map(async (pair) => ({
        release: pair.before,
        verdict: await limit(compareRelease, pair),
      }));
      const verdicts = await Promise.all(comparing).finally(() => {
        limit.clearQueue();
        bar.stop();
      });
      const severity = needsGuard ? "error" : "warning";
      return { ...groupVerdicts(verdicts), ...(unguarded && { unguarded: { release: unguarded, severity } }) };
    },
  };
}

function groupVerdicts(verdicts: readonly { release: Values; verdict: RenderVerdict }[]): RenderReport {
  const groups = new Map<string, RenderGroup>();
  const random = new Set<string>();
  let same = 0;
  for (const { release, verdict } of verdicts) {
    const { namespace, name } = keyOf(release);
    // Without their own names, releases that differ in the same way fall into one group.
    const withoutNames = (text: string): string =>
      text.replaceAll(`/${namespace}/`, "/NAMESPACE/").replaceAll(name, "RELEASE");
    if ("random" in verdict) for (const place of verdict.random) random.add(withoutNames(place));
    if (verdict.kind === "same") {
      same++;
      continue;
    }
    const places = verdict.kind === "different" ? verdict.places.map(withoutNames) : [];
    const details = verdict.kind === "different" ? verdict.details : verdict.failure.split("\n");
    const id = JSON.stringify([verdict.kind, places, "failure" in verdict && withoutNames(verdict.failure)]);
    const group = groups.get(id) ?? { outcome: verdict.kind, releases: [], places, details };
    group.releases.push(objectKey(release));
    groups.set(id, group);
  }
  return { same, groups: [...groups.values()], random: [...random] };
}
