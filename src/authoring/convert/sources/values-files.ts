import { formatPath, type Path, valueAt } from "../../../values/path.js";
import { isMap, type Values } from "../../../values/value.js";
import { unlessRefused } from "../../../errors/errors.js";
import type { DraftFile, DocumentPlace } from "../draft.js";
import { fileNameOf } from "../input.js";
import type { ConvertJob } from "../job.js";
import { leafValuesOf } from "../paths.js";
import { ReleasePlan } from "../plan.js";
import type { DocumentReport } from "../report.js";
import { askForVersion, chooseVersion, mayChange } from "../values/choose-version.js";
import { convertStack } from "../values/convert-stack.js";
import { mergeLayers } from "../values/merge.js";
import { type ValuesConversion, migrateValues, ownFieldsOf } from "../values/migrate-values.js";
import { signsIn } from "../values/version-signs.js";
import type { Workspace } from "../workspace.js";
import { warnOfLayers } from "./layer-warnings.js";
import { hasOtherCharts, isNamedAfterChart } from "./other-charts.js";
import { chartBeside, dependenciesAbove, dependenciesIn, isOwnChart } from "./parent-chart.js";
import { conversionFor, layersOfFile, mergedReport, planLayers, valuesAt } from "./stack-of-places.js";

/** The chart's values in one file: all of it, or what an umbrella chart has under one key. */
interface ValuesSection {
  file: DraftFile;
  key: string | undefined;
  places: DocumentPlace[];
  /** Where an umbrella chart says which version of the chart it wants. */
  chartPin?: DocumentPlace | undefined;
}

const MAY_BE_OTHERS =
  "not converted: these may be another chart's values, since the folder seems to serve several; if not, name this file too";
const IS_OPAQUE = "not converted: sops has encrypted this as a whole; decrypt it, convert it, and encrypt it again";

/** Plans the files that hold bare values, and that no manifest has claimed. */
export function planValuesFiles(files: readonly DraftFile[], workspace: Workspace): ReleasePlan[] {
  const sections = files.flatMap((file) => sectionsIn(file, workspace));
  if (!workspace.job.isLayered) {
    const doubtful = doubtfulSections(sections, { files, workspace });
    for (const { places } of doubtful) {
      const layers = places.map(({ value }) => value).filter(isMap);
      if (mayChange(layers, workspace.job)) places[0]?.report.add("warning", [], MAY_BE_OTHERS);
      for (const place of places) workspace.claim(place);
    }
    const own = sections.filter((section) => !doubtful.includes(section));
    return own.map((section) => planSections([section], workspace, { hasSiblings: own.length > 1 }));
  }
  const keys = new Set(sections.map(({ key }) => key));
  return [...keys].map((key) => {
    const layers = sections.filter((section) => section.key === key);
    return planSections(layers, workspace, { hasSiblings: false });
  });
}

/**
 * The files that only their keys tie to the chart, in a folder that seems to hold values for others too. A chart that is
 * not standalone has none: its values say their version, or the user does.
 */
function doubtfulSections(
  sections: readonly ValuesSection[],
  { files, workspace }: { files: readonly DraftFile[]; workspace: Workspace },
): ValuesSection[] {
  const { job } = workspace;
  const isNamed = ({ input }: DraftFile): boolean => input.isFound && isNamedAfterChart(input, job.identity);
  const isOthers = (file: DraftFile): boolean =>
    fileNameOf(file.input.path).includes("values") &&
    file.filled.length > 0 &&
    !sections.some((section) => section.file === file);
  const unnamed = sections.filter(
    ({ file, key }) => file.input.isFound && key === undefined && !isNamed(file) && !chartBeside(file, workspace),
  );
  if (job.identity.form !== "standalone" || unnamed.length === 0) return [];
  const isMixed = sections.some(({ file }) => isNamed(file)) || files.some(isOthers) || hasOtherCharts(workspace);
  return isMixed ? unnamed : [];
}

function sectionsIn(file: DraftFile, workspace: Workspace): ValuesSection[] {
  const { job } = workspace;
  const tops = layersOfFile(file);
  const values = mergeLayers(tops.map(({ value }) => value).filter(isMap));
  if (isEncryptedWhole(values)) {
    for (const top of tops) {
      top.report.add("warning", [], IS_OPAQUE);
      workspace.claim(top);
    }
    return [];
  }
  const parent = chartBeside(file, workspace);
  const dependencies = dependenciesAbove(file, workspace);
  const keys = umbrellaKeys(values, dependencies, job);
  if (keys.length > 0) {
    const placesOf = (key: string): DocumentPlace[] =>
      tops.map((top) => top.at(key)).filter(({ value }) => value !== undefined);
    return keys.map((key) => ({ file, key, places: placesOf(key), chartPin: dependencies.get(key)?.at("version") }));
  }
  if (parent !== undefined && !isOwnChart(parent, job)) {
    // These are another chart's values, even if its keys are like ours.
    if (file.input.isFound || dependenciesIn(parent, job).size > 0) {
      for (const top of tops) workspace.claim(top);
      return [];
    }
  }
  return file.input.isFound && !looksLikeValues(values, job) ? [] : [{ file, key: undefined, places: tops }];
}

/** What sops makes of a file that it takes as binary. */
function isEncryptedWhole({ sops, data, ...rest }: Values): boolean {
  return valueAt(sops, "mac") !== undefined && typeof data === "string" && Object.keys(rest).length === 0;
}

/** The keys under which a file has values for the chart as a subchart. */
function umbrellaKeys(values: Values, dependencies: ReadonlyMap<string, DocumentPlace>, job: ConvertJob): string[] {
  const keys =
    dependencies.size > 0 ? [...dependencies.keys()] : job.identity.names.filter((name) => !isField(name, job));
  return keys.filter((key) => isMap(valueAt(values, key)));
}

export function isField(key: string, { converter }: ConvertJob): boolean {
  return converter.versions.some(({ compiled }) => compiled.root.properties.has(key));
}

/** Whether at least half of the keys are fields of the package. */
export function looksLikeValues(values: Values, job: ConvertJob): boolean {
  const keys = Object.keys(ownFieldsOf(values, job));
  if (keys.length === 0) return values._version !== undefined;
  return keys.filter((key) => isField(key, job)).length * 2 >= keys.length;
}

function planSections(
  sections: readonly ValuesSection[],
  workspace: Workspace,
  { hasSiblings }: { hasSiblings: boolean },
): ReleasePlan {
  const places = sections.flatMap((section) => section.places);
  const [owner] = places;
  if (owner === undefined) throw new Error("values are in at least one place");
  const plan = new ReleasePlan(workspace, owner);
  plan.chartPin = sections[0]?.chartPin;
  for (const place of places) plan.include(place);
  const layers = valuesAt(places);
  if (layers === undefined) return plan;

  const { job } = workspace;
  const report = mergedReport(places, plan);
  const isSubchart = sections[0]?.key !== undefined;
  if (!job.isSparse && !job.isLayered && !isSubchart) {
    planWithDefaults(layers, plan, report);
    return plan;
  }
  const found = conversionFor(layers, plan, report);
  if (found === undefined) return plan;
  // The parent's `condition` is usually this key, which the subchart need not know.
  const subcharts = [...job.identity.subcharts, ...(isSubchart ? ["enabled"] : [])];
  const conversion = { ...found, identity: { ...job.identity, subcharts } };
  const converted = convertStack({ layers }, conversion, { report, mayBePartial: !job.isLayered });
  if (converted === undefined) return plan;

  planLayers(plan, places, converted.layers);
  if (isSubchart) warnOfGlobals(sections, conversion);
  const top = converted.layers.at(-1);
  if (!job.isLayered && top) warnOfLayers(mergeLayers(layers), top, { report, hasSiblings });
  return plan;
}

/** What is printed without `--sparse`: one document, with every default. */
function planWithDefaults(layers: readonly Values[], plan: ReleasePlan, report: DocumentReport): void {
  const { job } = plan.workspace;
  const choice = chooseVersion(layers, job, report);
  if (choice.kind === "open" && !plan.owner.input.isFound) askForVersion(choice.reason, plan.owner.input.path);
  if (choice.kind === "open") plan.holdBack(plan.owner, choice.reason);
  if (choice.kind !== "known") return;

  const conversion = { ...job, from: choice.version };
  const values = mergeLayers(layers);
  const [result] = convertStack({ layers: [values] }, conversion, { report })?.layers ?? [];
  if (result === undefined) return;
  for (const place of plan.parts) plan.change(place, place === plan.owner ? result.values : null);

  const sparse = unlessRefused(() => migrateValues(values, { ...conversion, isSparse: true }).values) ?? {};
  const isRestored = ({ path, value }: { path: Path; value: unknown }): boolean =>
    value === null && (valueAt(result.values, ...path) ?? null) !== null;
  const restored = leafValuesOf(sparse)
    .filter(isRestored)
    .map(({ path }) => formatPath(path));
  if (restored.length > 0) {
    report.add("warning", [], `a null has given way to the default of ${restored.join(", ")}; --sparse keeps it`);
  }
}

/** A subchart also reads its parent's `global`, which other subcharts share. */
function warnOfGlobals(sections: readonly ValuesSection[], conversion: ValuesConversion): void {
  for (const top of sections.flatMap(({ file }) => file.filled)) {
    const global = valueAt(top.value, "global");
    for (const path of global === undefined ? [] : signsIn({ global }, conversion.converter, conversion)) {
      const advice = `other subcharts may read it too, so add what ${conversion.to} needs yourself`;
      top.report.add("warning", path, `not converted: ${formatPath(path)} changes in ${conversion.to}, but ${advice}`);
    }
  }
}
