import { join } from "node:path";
import type { OpenPackage } from "../../../definitions/package.js";
import { groupBy } from "../../../host/group-by.js";
import { isMap } from "../../../values/value.js";
import { type LocalChart, readChart, readValuesFile } from "../../chart.js";
import { editYaml } from "../../files/edit-yaml.js";
import { editedFile } from "../../files/generated-file.js";
import { adviceOn, copyChart, type HelmTemplateSettings } from "../chart/helm.js";
import type { CheckFinding } from "../finding.js";
import { PlainValues } from "../generate/plain-values.js";
import type { Progress } from "../progress.js";
import type { Sample } from "../round-trip/trip-sample.js";
import { copyMissingDependencies } from "./checkout.js";
import { ManifestProof, type ManifestSummary } from "./manifest-proof.js";
import type { OldPackage } from "./old-package.js";
import { samplesOfBoth } from "./releases.js";
import { shortened } from "./render-comparison.js";
import { checkRollback } from "./rollback.js";

/** A proof on fewer inputs gets a warning, unless the schema allows no more or fewer were asked for. */
const MIN_INPUTS = 20;

interface ChartComparison {
  pkg: OpenPackage;
  /** A copy of the present chart, with fresh generated files. */
  chart: LocalChart;
  samples: readonly Sample[];
  settings: HelmTemplateSettings;
  scratch: string;
  seed: number;
  renders: number;
  progress: Progress;
}

/** Proves that releases render as they did at the old revision once they are migrated, and that a rollback is safe. */
export async function compareCharts(
  old: OldPackage,
  present: ChartComparison,
): Promise<{ findings: CheckFinding[]; manifests?: ManifestSummary }> {
  const { pkg, chart } = present;
  const oldVersion = old.converter.version(old.converter.storageVersion);
  // A storage version that is dropped is a finding already, and leaves no way to migrate.
  if (!pkg.versions.some(({ name }) => name === oldVersion.name)) return { findings: [] };
  const oldChart = await prepareOldChart(old, present);
  if (oldChart === undefined) return { findings: [] };

  const plain = new PlainValues(oldVersion.compiled, (await readValuesFile(old.dir)).values);
  const options = { ...present, old, plain, charts: { old: oldChart, current: chart.dir } };
  const proof = new ManifestProof(options);
  const manifests = await proof.run(await samplesOfBoth(old, present));
  const findings = [
    ...proof.findings,
    ...reportTooFewInputs(proof, manifests, present),
    ...(await checkRollback(proof.inputs, options)),
  ];
  return { findings, manifests };
}

/** Says what kept the proof from comparing enough, so that a pass does not claim too much. */
function reportTooFewInputs(
  { inputs, refusals }: ManifestProof,
  { against, isExhausted }: ManifestSummary,
  { pkg, renders }: ChartComparison,
): CheckFinding[] {
  const isEnough = inputs.length >= Math.min(MIN_INPUTS, renders / 2) || isExhausted;
  if (inputs.length > 0 && isEnough) return [];
  const byReason = [...groupBy(refusals, (refusal) => refusal).values()];
  const [commonest = "no generated values were asked for"] = byReason.sort((a, b) => b.length - a.length)[0] ?? [];
  // With no input at all, the first is the release that sets nothing, whose failure is the easiest to read.
  const reason = inputs.length === 0 ? (refusals[0] ?? commonest) : commonest;
  const amount = inputs.length === 0 ? "none" : `only ${inputs.length}`;
  return [
    {
      severity: inputs.length === 0 ? "error" : "warning",
      rule: "manifests",
      location: { file: pkg.dir },
      message: `the chart at ${against} rendered ${amount} of ${inputs.length + refusals.length} inputs, so ${inputs.length === 0 ? "nothing" : "little"} was compared`,
      details: [...shortened(reason.split("\n")), adviceOn(reason)],
    },
  ];
}

/** The old chart takes the new one's version, which every release changes and many labels show. */
async function prepareOldChart(old: OldPackage, { chart, scratch }: ChartComparison): Promise<string | undefined> {
  const oldChart = await readChart(old.dir);
  if (oldChart === undefined) return undefined;
  if (oldChart.metadata.dependencies !== undefined) await copyMissingDependencies(chart.dir, old.dir);
  const { version = null } = chart.metadata;
  const metadata = await editedFile(join(old.dir, "Chart.yaml"), (text = "") =>
    editYaml(text, (document) => (isMap(document) ? { ...document, version } : document)),
  );
  const copy = join(scratch, "old-chart");
  await copyChart(old.dir, copy, [metadata]);
  return copy;
}
