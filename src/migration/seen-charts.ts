import type { Definition } from "../definitions/types.js";
import type { Chart } from "../releases/chart-version.js";
import { describeSource, sourceOf } from "../releases/charts/source.js";
import type { Values } from "../values/value.js";

const MAX_PUBLISHED = 20;

/** Which chart each release was last judged against, so that a change of chart finds the releases that it concerns. */
export class SeenCharts {
  readonly #seen = new Map<string, { source: string; chart: Chart; answer: string }>();

  record(key: string, { definition, release, chart }: { definition: Definition; release: Values; chart: Chart }): void {
    this.#seen.set(key, { source: describeSource(sourceOf(definition, release)), chart, answer: answerOf(chart) });
  }

  forget(key: string): void {
    this.#seen.delete(key);
  }

  /** Asks once for each source, and gives the keys of the releases whose chart is no longer the same. */
  async findChanged(
    chartOf: (key: string) => Promise<Chart | undefined>,
  ): Promise<{ keys: string[]; sources: number }> {
    const answers = new Map<string, string>();
    const keys: string[] = [];
    for (const [key, { source, answer }] of [...this.#seen]) {
      if (!answers.has(source)) answers.set(source, answerOf(await chartOf(key)));
      if (answers.get(source) !== answer) keys.push(key);
    }
    return { keys, sources: answers.size };
  }

  /** For the definition's status: what the artifacts in use expect. */
  published(): Values[] {
    const charts = new Map<string, Values>();
    for (const { chart } of this.#seen.values()) {
      if (chart.kind !== "read" || charts.size === MAX_PUBLISHED) continue;
      charts.set(chart.digest, { digest: chart.digest, ...(chart.expects && { expectsVersion: chart.expects }) });
    }
    return [...charts.values()];
  }
}

function answerOf(chart: Chart | undefined): string {
  return JSON.stringify(chart ?? null);
}
