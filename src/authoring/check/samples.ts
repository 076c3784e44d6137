import { join } from "node:path";
import { withoutReservedKeys } from "../../conversion/fields.js";
import type { Converter, Version } from "../../conversion/types.js";
import type { Location } from "../../values/errors.js";
import type { Path } from "../../values/path.js";
import { didYouMean } from "../../values/suggest.js";
import type { Values } from "../../values/value.js";
import { parseValues } from "../../values/yaml/index.js";
import { listFolder } from "../files/list-folder.js";
import { readTextFile } from "../../definitions/text-file.js";
import { invalidFields, unknownFields } from "../value-faults.js";
import { type CheckFinding, findingFrom } from "./finding.js";
import { locatorOf } from "../files/locator.js";
import type { DeclaredLosses } from "./round-trip/declared-losses.js";
import { describeFault } from "./round-trip/describe.js";
import { severityOf } from "./round-trip/routes.js";
import { makeTrip, type Route } from "./round-trip/trip.js";

export interface Sample {
  file: string;
  version: string;
  /** As written, with any platform keys. */
  values: Values;
  locate: (path: Path) => Location;
}

/** The valid samples in api/samples, and what is wrong with the others. */
export async function readSamples(
  dir: string,
  converter: Converter,
): Promise<{ samples: Sample[]; findings: CheckFinding[] }> {
  const folder = join(dir, "api", "samples");
  const names = await listFolder(folder);
  const samples: Sample[] = [];
  const findings: CheckFinding[] = [];
  for (const name of names.filter((path) => /(^|\/)[^./][^/]*\.(ya?ml|json)$/.test(path))) {
    const file = join(folder, name);
    const [folderName = ""] = name.split("/");
    const version = converter.versions.find((candidate) => candidate.name === folderName);
    if (version === undefined) {
      const hint = didYouMean(
        folderName,
        converter.versions.map((known) => known.name),
      );
      findings.push(sampleError({ file }, `a sample belongs in the folder of a version, api/samples/VERSION${hint}`));
      continue;
    }
    try {
      const text = (await readTextFile(file))?.text ?? "";
      const sample = {
        file,
        version: version.name,
        values: parseValues(text, file),
        locate: locatorOf({ text, file }),
      };
      const faults = admitSample(sample, version, converter);
      if (faults.length === 0) samples.push(sample);
      findings.push(...faults);
    } catch (error) {
      findings.push(findingFrom(error, "sample", { file }));
    }
  }
  return { samples, findings };
}

function admitSample({ values, locate }: Sample, version: Version, converter: Converter): CheckFinding[] {
  const spec = withoutReservedKeys(values);
  const { value, errors } = version.compiled.admit(spec);
  const faults = [...unknownFields(spec, version, converter), ...invalidFields(errors, value, version)];
  if ((values._version ?? version.name) !== version.name) {
    faults.unshift({ path: ["_version"], detail: `_version must be ${version.name}, as the folder says, or absent` });
  }
  return faults.map(({ path, detail }) => sampleError(locate(path), detail));
}

/** Takes a sample round every conversion, in the form that it has where that conversion starts. */
export function tripSample(
  sample: Sample,
  { converter, routes, losses }: { converter: Converter; routes: readonly Route[]; losses: DeclaredLosses },
): CheckFinding[] {
  const reached = new Map([[sample.version, withoutReservedKeys(sample.values)]]);
  const findings: CheckFinding[] = [];
  for (const [version, values] of reached) {
    for (const route of routes) {
      if (route.start.name !== version || reached.has(route.via.name)) continue;
      const trip = makeTrip(converter, route, values);
      for (const fault of trip.faults) {
        const severity = severityOf(route, fault);
        if (losses.covers(route, fault) || severity === undefined) continue;
        const { message } = describeFault(route, trip, fault);
        const location = sample.locate("path" in fault && version === sample.version ? fault.path : []);
        const details = fault.kind === "invalid" ? [`${fault.error.field}: ${fault.error.message}`] : [];
        findings.push({
          severity,
          rule: "sample",
          location,
          message,
          ...(fault.field !== "" && { field: fault.field }),
          details,
        });
      }
      if (trip.faults.some(({ kind }) => kind === "failed" || kind === "invalid")) continue;
      reached.set(route.via.name, converter.project(values, { from: version, to: route.via.name }));
    }
  }
  return findings;
}

/** The Helm values that a release has once it is stored in, or migrated to, the storage version. */
export function storageForm(converter: Converter, { version, values }: Pick<Sample, "version" | "values">): Values {
  return converter.migrate({ values: { ...values, _version: version } }, converter.storageVersion).stored.values;
}

function sampleError(location: Location, message: string): CheckFinding {
  return { severity: "error", rule: "sample", location, message };
}
