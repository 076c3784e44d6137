import { existsSync } from "node:fs";
import { join } from "node:path";
import type { OpenPackage } from "../../../definitions/package.js";
import { CozyschemaError } from "../../../values/errors.js";
import { stringAt } from "../../../values/path.js";
import type { Values } from "../../../values/value.js";
import { generatedFiles } from "../../build/build.js";
import { chartFiles, chooseGuard } from "../../build/chart-files.js";
import { definitionFiles } from "../../build/definition-files.js";
import { isStale } from "../../files/generated-file.js";
import { type Chart, readChart } from "../../chart.js";
import { findDefinition } from "../../../definitions/definition-file.js";
import { isMissing } from "../../../definitions/text-file.js";
import { compareCharts } from "../against/compare-charts.js";
import type { OldPackage } from "../against/old-package.js";
import { type CheckFinding, findingFrom, type Rule } from "../finding.js";
import type { Sample } from "../samples.js";
import { copyChart } from "./helm.js";
import { checkOtherCharts } from "./other-charts.js";
import { renderSamples } from "./render-samples.js";
import { checkValuesFile } from "./values-file.js";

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

/** The checks that need a chart. One that cannot run is a finding, and the others still do. */
export async function checkChart(pkg: OpenPackage, options: ChartCheck): Promise<CheckFinding[]> {
  const findings: CheckFinding[] = [];
  const attempt = async <T>(rule: Rule, work: () => Promise<T>): Promise<T | undefined> => {
    try {
      return await work();
    } catch (error) {
      findings.push(findingFrom(error, rule, { file: pkg.dir }));
      return undefined;
    }
  };
  const run = async (rule: Rule, check: () => Promise<CheckFinding[]>): Promise<void> => {
    findings.push(...((await attempt(rule, check)) ?? []));
  };

  if (pkg.crdFile !== undefined) {
    await run("stale", () => staleFiles(pkg, options));
    return findings;
  }
  const chart = await attempt("package", () => readChart(pkg.dir));
  if (chart === undefined) return findings;
  const definition = (await attempt("package", () => definitionOf(pkg, options))) ?? {};
  const guard = chooseGuard(pkg);
  await run("stale", () => staleFiles(pkg, options));
  await run("values-file", () => checkValuesFile(pkg.dir, pkg.converter));
  if (guard) await run("other-chart", () => checkOtherCharts(chart, guard, definition));
  if (options.samples.length > 0 || options.old)
    await run("render", () => render(pkg, chart, { ...options, definition }));
  return findings;
}

async function definitionOf(pkg: OpenPackage, options: ChartOptions): Promise<Values> {
  const [file] = await definitionFiles(pkg, options);
  return file?.after === undefined ? {} : findDefinition(file.after, file.path, pkg.name);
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
  { samples, old, scratch, definition, ...options }: Omit<ChartCheck, "definition"> & { definition: Values },
): Promise<CheckFinding[]> {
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
