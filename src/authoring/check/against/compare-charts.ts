import { existsSync } from "node:fs";
import { join } from "node:path";
import { withoutReservedKeys } from "../../../conversion/fields.js";
import type { Converter } from "../../../conversion/types.js";
import type { OpenPackage } from "../../../definitions/package.js";
import { isEqual, isMap, type Values } from "../../../values/value.js";
import { editedFile } from "../../files/generated-file.js";
import { GUARD_FILE } from "../../build/guard.js";
import { type Chart, readChart } from "../../chart.js";
import { editYaml } from "../../files/edit-yaml.js";
import { copyChart, type ReleaseSettings, renderChart } from "../chart/helm.js";
import { type CheckFinding, findingFrom } from "../finding.js";
import { readSamples, type Sample, storageForm } from "../samples.js";
import { lendDependencies } from "./checkout.js";
import { ManifestComparison, type Release } from "./manifests.js";
import type { OldPackage } from "./old-package.js";

interface ChartComparison {
  pkg: OpenPackage;
  /** A copy of the present chart, with fresh generated files. */
  chart: Chart;
  samples: readonly Sample[];
  settings: ReleaseSettings;
  scratch: string;
}

/** Renders the old chart with old values and the new chart with the migrated ones. */
export async function compareCharts(old: OldPackage, present: ChartComparison): Promise<CheckFinding[]> {
  const { pkg, chart, settings } = present;
  const oldChart = await prepareOldChart(old, present);
  if (oldChart === undefined) return [];
  const comparison = new ManifestComparison({ old: oldChart, current: chart.dir }, settings, old.ref);
  const findings: CheckFinding[] = [];
  let rollsBackBlindly = false;
  const [from, to] = [old.converter.storageVersion, pkg.converter.storageVersion];
  for (const sample of await samplesOfBoth(old, present)) {
    let release: Release;
    try {
      release = releaseOf(sample, old, pkg.converter);
    } catch (error) {
      const finding = findingFrom(error, "manifests", {});
      findings.push({
        ...finding,
        location: { file: sample.file },
        message: `${sample.label} does not migrate: ${finding.message}`,
      });
      continue;
    }
    findings.push(...(await comparison.compare(release)));
    if (from !== to && !rollsBackBlindly) {
      rollsBackBlindly = "manifests" in (await renderChart(oldChart, release.newValues, settings));
    }
  }
  if (rollsBackBlindly) {
    const message =
      `the chart at ${old.ref} accepts ${to} values, and would misread them; ` +
      `a rollback needs \`cozyschema migrate --to ${from}\` first`;
    findings.push({
      severity: "warning",
      rule: "rollback",
      location: pkg.converter.version(to).locate(["storage"]),
      message,
    });
  }
  return findings;
}

/** The old chart takes the new one's version, which every release changes and many labels show. */
async function prepareOldChart(old: OldPackage, { chart, scratch }: ChartComparison): Promise<string | undefined> {
  const oldChart = await readChart(old.dir);
  if (oldChart === undefined) return undefined;
  if (oldChart.metadata.dependencies !== undefined) await lendDependencies(chart.dir, old.dir);
  const { version = null } = chart.metadata;
  const metadata = await editedFile(join(old.dir, "Chart.yaml"), (text = "") =>
    editYaml(text, (document) => (isMap(document) ? { ...document, version } : document)),
  );
  const copy = join(scratch, "old-chart");
  await copyChart(old.dir, copy, [metadata]);
  return copy;
}

type NamedSample = Pick<Sample, "file" | "version" | "values"> & { label: string };

/** What could have been stored at the old revision: its samples, today's that it accepts, and a release of defaults. */
async function samplesOfBoth(old: OldPackage, { pkg, samples }: ChartComparison): Promise<NamedSample[]> {
  const oldSamples = (await readSamples(old.dir, old.converter)).samples.map((sample) => ({
    ...sample,
    file: join(pkg.dir, sample.file.slice(old.dir.length)),
    label: `this sample as it was at ${old.ref}`,
  }));
  const defaults = { file: join(pkg.dir, "values.yaml"), version: old.converter.storageVersion, values: {} };
  const all = [
    ...samples.map((sample) => ({ ...sample, label: "this sample" })),
    ...oldSamples,
    { ...defaults, label: "a release that sets nothing" },
  ];
  const isKnown = (name: string): boolean => pkg.versions.some((version) => version.name === name);
  return all.filter(({ version, values }, index) => {
    const schema = old.converter.versions.find(({ name }) => name === version)?.compiled;
    const spec = withoutReservedKeys(values);
    const wasValid = schema?.admit(spec).errors.length === 0 && schema.unknownFields(spec).length === 0;
    const isFirst = all.findIndex((other) => other.version === version && isEqual(other.values, values)) === index;
    return wasValid && isFirst && isKnown(old.converter.storageVersion);
  });
}

function releaseOf({ file, label, ...sample }: NamedSample, old: OldPackage, converter: Converter): Release {
  const version = old.converter.storageVersion;
  const values =
    sample.version === version ? { ...sample.values, _version: version } : storageForm(old.converter, sample);
  const oldValues: Values = { ...values };
  // A chart from before there were versions may refuse keys that it does not know.
  if (!existsSync(join(old.dir, GUARD_FILE))) delete oldValues._version;
  return { file, label, oldValues, newValues: storageForm(converter, { version, values }) };
}
