import { mkdtemp, readdir, readFile, stat, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { Unpack } from "tar/unpack";
import { type LocalChart, readChart } from "../../authoring/chart.js";
import { copyChart } from "../../authoring/check/chart/helm.js";
import type { Definition } from "../../definitions/types.js";
import type { KubeClient } from "../../kube/types.js";
import { downloadArtifact, unpackArchive } from "../../releases/charts/artifact.js";
import { describeSource, readSource, sourceOf } from "../../releases/charts/source.js";
import { CozyschemaError, messageOf } from "../../errors/errors.js";
import { stringAt } from "../../values/path.js";
import type { Values } from "../../values/value.js";
import { writeYaml } from "../../values/yaml/index.js";

/** The folders of the two charts that a release is rendered with. */
export interface ChartFolders {
  chartsOf(definition: Definition, release: Values): Promise<{ old: string; new: string }>;
}

/** The chart in a folder, or in a packaged chart, which is unpacked under `scratch`. */
export async function openLocalChart(path: string, scratch: string): Promise<LocalChart> {
  const refuse = (detail: string, cause?: unknown): never => {
    throw new CozyschemaError("file", detail, { location: { file: path }, cause });
  };
  const found = await stat(path).catch(() => refuse("no such file or folder"));
  if (found.isDirectory()) return (await readChart(path)) ?? refuse("is not a chart: it has no Chart.yaml");
  return unpackChart(await readFile(path), scratch).catch((error: unknown) => {
    return refuse(`is not a packaged chart: ${messageOf(error)}`, error);
  });
}

async function unpackChart(archive: Buffer, scratch: string): Promise<LocalChart> {
  const tar = await unpackArchive(archive);
  const cwd = await mkdtemp(join(scratch, "chart-"));
  await new Promise((resolve, reject) => {
    // Helm follows links, and a link in an archive could lead anywhere.
    const unpack = new Unpack({ cwd, strict: true, filter: (_, entry) => "type" in entry && entry.type === "File" });
    unpack.on("error", reject).on("close", resolve).end(tar);
  });
  for (const folder of [".", ...(await readdir(cwd))]) {
    const chart = await readChart(join(cwd, folder));
    if (chart !== undefined) return chart;
  }
  throw new CozyschemaError("invalid-package", "it has no Chart.yaml");
}

interface ChartChoice {
  scratch: string;
  /** Without one of the two, it is what a release's source offers. */
  old: LocalChart | undefined;
  new: LocalChart | undefined;
}

export function createChartFolders(client: KubeClient, choice: ChartChoice): ChartFolders {
  const { scratch } = choice;
  const bySource = new Map<string, ReturnType<ChartFolders["chartsOf"]>>();

  async function download(definition: Definition, release: Values): Promise<LocalChart> {
    const source = sourceOf(definition, release);
    try {
      const object = await readSource(client, source);
      const [url, digest] = ["url", "digest"].map((field) => stringAt(object, "status", "artifact", field));
      if (url === undefined || digest === undefined) throw new Error("it offers none");
      return await unpackChart(await downloadArtifact({ url, digest }), scratch);
    } catch (cause) {
      const why = messageOf(cause instanceof Error ? (cause.cause ?? cause) : cause);
      const flag = choice.old === undefined ? "--old-chart" : "--chart";
      const detail = `cannot get the chart of ${describeSource(source)}: ${why}; name a copy of it with ${flag}`;
      throw new CozyschemaError("cluster", detail, { cause });
    }
  }

  /** The old chart gets the new one's version, so that a label which names it does not count as a change. */
  async function prepare(definition: Definition, release: Values): ReturnType<ChartFolders["chartsOf"]> {
    const oldChart = choice.old ?? (await download(definition, release));
    const newChart = choice.new ?? (await download(definition, release));
    const copy = await mkdtemp(join(scratch, "old-"));
    await copyChart(oldChart.dir, copy, []);
    const metadata = { ...oldChart.metadata, version: newChart.metadata.version ?? null };
    await writeFile(join(copy, "Chart.yaml"), writeYaml(metadata));
    return { old: copy, new: newChart.dir };
  }

  return {
    chartsOf(definition, release) {
      const key = choice.old && choice.new ? "" : describeSource(sourceOf(definition, release));
      const charts = bySource.get(key) ?? prepare(definition, release);
      bySource.set(key, charts);
      return charts;
    },
  };
}
