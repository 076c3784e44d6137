import { join } from "node:path";
import type { Converter } from "../../conversion/types.js";
import type { Location } from "../../errors/errors.js";
import { formatPath } from "../../values/path.js";
import { didYouMean } from "../../errors/did-you-mean.js";
import { filterKeys, type Values } from "../../values/value.js";
import { parseValues } from "../../values/yaml/index.js";
import { readChart, subchartKeys } from "../chart.js";
import { type KeyOwner, ownFieldsOf } from "../convert/values/migrate-values.js";
import { signsAgainst } from "../convert/values/version-signs.js";
import { listFolder } from "../files/list-folder.js";
import { readTextFile } from "../../definitions/text-file.js";
import { describeInvalidFields, describeUnknownFields } from "../value-faults.js";
import { type CheckFinding, findingFrom } from "./finding.js";
import { locatorOf } from "../files/locator.js";
import type { Sample } from "./round-trip/trip-sample.js";

const SAMPLE_NAME = /(^|\/)[^./][^/]*\.(ya?ml|json)$/;
const CI_VALUES_NAME = /^[^./][^/]*\.ya?ml$/;

/** The valid samples in api/samples and in a chart's ci/ folder, and what is wrong with the others. */
export async function readSamples(
  dir: string,
  converter: Converter,
): Promise<{ samples: Sample[]; findings: CheckFinding[] }> {
  const samples: Sample[] = [];
  const findings: CheckFinding[] = [];
  // Another check reports a Chart.yaml that cannot be read.
  const chart = await readChart(dir).catch(() => undefined);
  const owner: KeyOwner = {
    converter,
    identity: { form: chart ? "application" : "crd", subcharts: chart ? await subchartKeys(chart) : [] },
  };
  const add = async (file: string, versionOf: (sample: Omit<Sample, "version">) => string): Promise<void> => {
    try {
      const text = (await readTextFile(file))?.text ?? "";
      const written = { file, values: parseValues(text, file), locate: locatorOf({ text, file }) };
      const sample = { ...written, version: versionOf(written) };
      const faults = admitSample(sample, owner);
      if (faults.length === 0) samples.push(sample);
      findings.push(...faults);
    } catch (error) {
      findings.push(findingFrom(error, "sample", { file }));
    }
  };

  const folder = join(dir, "api", "samples");
  const versions = converter.versions.map(({ name }) => name);
  for (const name of (await listFolder(folder)).filter((path) => SAMPLE_NAME.test(path))) {
    const file = join(folder, name);
    const [version = ""] = name.split("/");
    const advice = `a sample belongs in the folder of a version, api/samples/VERSION${didYouMean(version, versions)}`;
    if (versions.includes(version)) await add(file, () => version);
    else findings.push(sampleError({ file }, advice));
  }
  for (const name of chart ? await listFolder(join(dir, "ci")) : []) {
    if (CI_VALUES_NAME.test(name)) await add(join(dir, "ci", name), (file) => ciVersion(file, converter, findings));
  }
  return { samples, findings };
}

/** chart-testing installs the chart with each file in ci/, so one that still has an old shape gets a warning. */
function ciVersion(
  { values, locate }: Omit<Sample, "version">,
  converter: Converter,
  findings: CheckFinding[],
): string {
  if (typeof values._version === "string") return converter.version(values._version).name;
  const [sign] = signsAgainst(values, converter, converter.storageVersion);
  if (sign === undefined) return converter.storageVersion;
  const message = `${formatPath(sign.path)} is written as in ${sign.owner}; convert this file with --in-place`;
  findings.push({ severity: "warning", rule: "sample", location: locate(sign.path), message });
  return sign.owner;
}

function admitSample({ values, locate, version: name }: Sample, owner: KeyOwner): CheckFinding[] {
  const { converter } = owner;
  const version = converter.version(name);
  const spec = ownFieldsOf(values, owner);
  const { value, errors } = version.compiled.admit(spec);
  const faults = [...describeUnknownFields(spec, version, converter), ...describeInvalidFields(errors, value, version)];
  if ((values._version ?? version.name) !== version.name) {
    faults.unshift({ path: ["_version"], detail: `_version must be ${version.name}, as the folder says, or absent` });
  }
  return faults.map(({ path, detail }) => sampleError(locate(path), detail));
}

/** The Helm values that a release has once it is stored in, or migrated to, the storage version. */
export function storageForm(converter: Converter, { version, values }: Pick<Sample, "version" | "values">): Values {
  return converter.migrate({ values: { ...values, _version: version } }, converter.storageVersion).stored.values;
}

export function withoutStamp(values: Values): Values {
  return filterKeys(values, (key) => key !== "_version");
}

function sampleError(location: Location, message: string): CheckFinding {
  return { severity: "error", rule: "sample", location, message };
}
