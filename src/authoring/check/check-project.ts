import { availableParallelism } from "node:os";
import pLimit from "p-limit";
import { openPackage, type OpenPackage } from "../../definitions/package.js";
import { readTextFile } from "../../definitions/text-file.js";
import { CozyschemaError } from "../../errors/errors.js";
import { parseValues } from "../../values/yaml/index.js";
import { type ProjectSettings, readProjectSettings } from "../project/project-file.js";
import { isPackageUnchanged } from "./against/changed.js";
import { checkChartFiles } from "./chart/check-files.js";
import { OtherCharts } from "./chart/other-charts.js";
import { type CheckOptions, checkPackage, type CheckReport } from "./check.js";
import { type CheckFinding, findingFrom } from "./finding.js";
import { Progress } from "./progress.js";

const DEFAULT_NAMESPACE = "tenant-sample";

/** A setting that is given here outranks that of cozyschema.yaml. Platform values add to those of the file. */
export interface ProjectOptions extends Omit<CheckOptions, "namespace" | "progress"> {
  namespace?: string | undefined;
  /** Whether to skip the packages that are as they were at `against`. */
  changed?: boolean | undefined;
  /** More checks of a package that loads. */
  checkMore?: ((pkg: OpenPackage, settings: ProjectSettings) => Promise<CheckFinding[]>) | undefined;
  onProgress?: (progress: { done: number; total: number }) => void;
}

export interface PackageReport extends CheckReport {
  dir: string;
  isSkipped: boolean;
}

/** Checks packages side by side, each with its settings. The reports are in the order of `dirs`. */
export function checkProject(dirs: readonly string[], options: ProjectOptions): Promise<PackageReport[]> {
  // The bar counts the steps of one package, or else whole packages.
  const progress = new Progress(options.onProgress);
  const isSeveral = dirs.length > 1;
  if (isSeveral) progress.expect(dirs.length);
  const otherCharts = new OtherCharts();
  const inTurn = pLimit(availableParallelism() + 1);
  const check = async (dir: string): Promise<PackageReport> => {
    const report = await checkOne(dir, { ...options, otherCharts }, isSeveral ? new Progress() : progress);
    if (isSeveral) progress.advance(1);
    return report;
  };
  return Promise.all(dirs.map((dir) => inTurn(check, dir)));
}

async function checkOne(dir: string, options: ProjectOptions, progress: Progress): Promise<PackageReport> {
  const empty = { dir, isSkipped: false, findings: [], roundTrips: [], samples: 0, pkg: undefined };
  try {
    const settings = await readProjectSettings(dir);
    const values = [...settings.values, ...(options.values ?? [])];
    // A package with no samples renders nothing, and would pass whatever these files hold.
    for (const file of values.filter((source) => typeof source === "string")) parseValues(await namedFile(file), file);
    if (options.definition !== undefined) await namedFile(options.definition);
    const files = [settings.file, options.definition, ...values].filter((file) => typeof file === "string");
    if (options.changed && options.against !== undefined && (await isPackageUnchanged(dir, options.against, files))) {
      // Another chart may have changed how it installs this one.
      const findings = await checkChartFiles(await openPackage(dir), options);
      return { ...empty, isSkipped: true, findings: findings.filter(({ rule }) => rule === "other-chart") };
    }
    const report = await checkPackage(dir, {
      ...options,
      values,
      releaseName: options.releaseName ?? settings.releaseName,
      namespace: options.namespace ?? settings.namespace ?? DEFAULT_NAMESPACE,
      progress,
    });
    if (report.pkg && options.checkMore) report.findings.push(...(await options.checkMore(report.pkg, settings)));
    return { ...report, dir, isSkipped: false };
  } catch (error) {
    return { ...empty, findings: [findingFrom(error, "package", { file: dir })] };
  }
}

async function namedFile(file: string): Promise<string> {
  const text = (await readTextFile(file))?.text;
  if (text === undefined) throw new CozyschemaError("file", "no such file", { location: { file } });
  return text;
}
