import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { OpenPackage } from "../../../definitions/package.js";
import { CozyschemaError } from "../../../errors/errors.js";
import { stringAt } from "../../../values/path.js";
import type { Values } from "../../../values/value.js";
import { writeYaml } from "../../../values/yaml/index.js";
import { generatedFiles } from "../../build/build.js";
import { chartFiles } from "../../build/chart-files.js";
import { isStale } from "../../files/generated-file.js";
import { type LocalChart, readChart } from "../../chart.js";
import { readDefinition } from "../../../definitions/definition-file.js";
import { isMissing } from "../../../definitions/text-file.js";
import { compareCharts } from "../against/compare-charts.js";
import type { ManifestSummary } from "../against/manifest-proof.js";
import type { OldPackage } from "../against/old-package.js";
import { runCheck, type CheckFinding, findingFrom } from "../finding.js";
import type { Progress } from "../progress.js";
import type { Sample } from "../round-trip/trip-sample.js";
import { copyChart } from "./helm.js";
import { renderSamples } from "./render-samples.js";

const DEFAULT_RENDERS = 160;

export interface RenderOptions {
  definition?: string | undefined;
  releaseName?: string | undefined;
  namespace: string;
  /** Platform values, each a file or the values themselves. */
  values?: readonly (string | Values)[] | undefined;
  /** The most generated inputs to try on the charts. */
  renders?: number | undefined;
}

interface ChartCheck extends RenderOptions {
  samples: readonly Sample[];
  old: OldPackage | undefined;
  scratch: string;
  seed: number;
  progress: Progress;
}

interface BuildReport {
  findings: CheckFinding[];
  manifests?: ManifestSummary;
}

/** Holds the generated files to api/, and renders the chart as `build` would leave it. */
export async function checkBuild(pkg: OpenPackage, options: ChartCheck): Promise<BuildReport> {
  // A Chart.yaml that cannot be read is a finding of `checkChartFiles`.
  const chart = pkg.crdFile === undefined ? await readChart(pkg.dir).catch(() => undefined) : undefined;
  if (chart === undefined && pkg.crdFile === undefined) return { findings: [] };
  const stale = await runCheck("package", pkg.dir, () => staleFiles(pkg, options));
  if (chart === undefined || (options.samples.length === 0 && options.old === undefined)) return { findings: stale };
  try {
    const { findings, manifests } = await render(pkg, chart, options);
    return { findings: [...stale, ...findings], ...(manifests && { manifests }) };
  } catch (error) {
    const finding = findingFrom(error, "render", { file: pkg.dir });
    const lacksHelm = error instanceof CozyschemaError && error.code === "program" && isMissing(error.cause);
    if (!lacksHelm) return { findings: [...stale, finding] };
    // A comparison that was asked for and not made must not pass.
    const severity = options.old === undefined ? "warning" : "error";
    return {
      findings: [...stale, { ...finding, severity, message: `${finding.message}, so the chart was not rendered` }],
    };
  }
}

/** Only a warning, so that an author can check an edit before building it. `build --check` is the gate for this. */
async function staleFiles(pkg: OpenPackage, options: RenderOptions): Promise<CheckFinding[]> {
  const stale = (await generatedFiles(pkg, options)).filter(isStale).map(({ path }) => path);
  if (stale.length === 0) return [];
  const message = "generated files are stale; run `cozyschema build`";
  return [{ severity: "warning", rule: "stale", location: { file: pkg.dir }, message, details: stale }];
}

async function render(pkg: OpenPackage, chart: LocalChart, options: ChartCheck): Promise<BuildReport> {
  const { samples, old, scratch, seed, progress, renders = DEFAULT_RENDERS } = options;
  const definition = await readDefinition(pkg, options.definition);
  const settings = {
    releaseName: options.releaseName ?? `${stringAt(definition, "spec", "release", "prefix") ?? ""}sample`,
    namespace: options.namespace,
    valuesFiles: await Promise.all(
      (options.values ?? []).map((source, index) => asFile(source, join(scratch, `platform-${index}.yaml`))),
    ),
  };
  const copy = { ...chart, dir: join(scratch, "chart") };
  await copyChart(chart.dir, copy.dir, (await chartFiles(pkg, {})).filter(isStale));
  const rendered = await renderSamples(samples, { pkg, chartDir: copy.dir, settings });
  if (old === undefined) return { findings: rendered };
  const compared = await compareCharts(old, { pkg, chart: copy, samples, settings, scratch, seed, renders, progress });
  return { ...compared, findings: [...rendered, ...compared.findings] };
}

async function asFile(source: string | Values, scratchFile: string): Promise<string> {
  if (typeof source === "string") return source;
  await writeFile(scratchFile, writeYaml(source));
  return scratchFile;
}
