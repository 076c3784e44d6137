import { existsSync } from "node:fs";
import { join } from "node:path";
import type { OpenPackage } from "../../../definitions/package.js";
import { CozyschemaError } from "../../../values/errors.js";
import { stringAt } from "../../../values/path.js";
import { generatedFiles } from "../../build/build.js";
import { chartFiles } from "../../build/chart-files.js";
import { isStale } from "../../files/generated-file.js";
import { type Chart, readChart } from "../../chart.js";
import { readDefinition } from "../../../definitions/definition-file.js";
import { isMissing } from "../../../definitions/text-file.js";
import { compareCharts } from "../against/compare-charts.js";
import type { OldPackage } from "../against/old-package.js";
import { attempt, type CheckFinding } from "../finding.js";
import type { Sample } from "../samples.js";
import { copyChart } from "./helm.js";
import { renderSamples } from "./render-samples.js";

export interface ChartOptions {
  definition?: string | undefined;
  releaseName?: string | undefined;
  namespace: string;
  /** Files of platform values. */
  values?: readonly string[] | undefined;
}

interface ChartCheck extends ChartOptions {
  samples: readonly Sample[];
  old: OldPackage | undefined;
  scratch: string;
}

/** Holds the generated files to api/, and renders the chart as `build` would leave it. */
export function checkBuild(pkg: OpenPackage, options: ChartCheck): Promise<CheckFinding[]> {
  return attempt("package", pkg.dir, async () => {
    if (pkg.crdFile !== undefined) return staleFiles(pkg, options);
    const chart = await readChart(pkg.dir);
    if (chart === undefined) return [];
    const hasReleases = options.samples.length > 0 || options.old !== undefined;
    return [
      ...(await attempt("package", pkg.dir, () => staleFiles(pkg, options))),
      ...(hasReleases ? await attempt("render", pkg.dir, () => render(pkg, chart, options)) : []),
    ];
  });
}

/** Only a warning, so that an author can check an edit before building it. `build --check` is the gate for this. */
async function staleFiles(pkg: OpenPackage, options: ChartOptions): Promise<CheckFinding[]> {
  const stale = (await generatedFiles(pkg, options)).filter(isStale).map(({ path }) => path);
  if (stale.length === 0) return [];
  const message = "generated files are stale; run `cozyschema build`";
  return [{ severity: "warning", rule: "stale", location: { file: pkg.dir }, message, details: stale }];
}

async function render(
  pkg: OpenPackage,
  chart: Chart,
  { samples, old, scratch, ...options }: ChartCheck,
): Promise<CheckFinding[]> {
  const definition = await readDefinition(pkg, options.definition);
  const settings = {
    releaseName: options.releaseName ?? `${stringAt(definition, "spec", "release", "prefix") ?? ""}sample`,
    namespace: options.namespace,
    valuesFiles: options.values ?? [],
  };
  const absent = settings.valuesFiles.find((file) => !existsSync(file));
  if (absent !== undefined) throw new CozyschemaError("file", "no such file", { location: { file: absent } });
  const copy = { ...chart, dir: join(scratch, "chart") };
  await copyChart(chart.dir, copy.dir, (await chartFiles(pkg, {})).filter(isStale));
  try {
    return [
      ...(await renderSamples(samples, { converter: pkg.converter, chartDir: copy.dir, settings })),
      ...(old ? await compareCharts(old, { pkg, chart: copy, samples, settings, scratch }) : []),
    ];
  } catch (error) {
    if (!(error instanceof CozyschemaError && error.code === "program" && isMissing(error.cause))) throw error;
    const message = `${error.detail}, so the chart was not rendered`;
    return [{ severity: "warning", rule: "render", location: { file: chart.dir }, message }];
  }
}
