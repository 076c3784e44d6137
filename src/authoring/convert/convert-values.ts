import { isReservedKey, withoutReservedKeys } from "../../conversion/fields.js";
import { CozyschemaError } from "../../values/errors.js";
import { filterKeys, type Values } from "../../values/value.js";
import { convertSpec } from "./convert-spec.js";
import { sourceVersion, type Job } from "./job.js";
import type { Report } from "./report.js";

/** Converts a values file. Its `_*` keys stay, and `_version` is brought up to date if it is there. */
export function convertValues(values: Values, job: Job, report: Report, file: string): Values | undefined {
  const stamp = values._version ?? undefined;
  const stated = typeof stamp === "string" || stamp === undefined ? stamp : "(not a string)";
  const from = stated === undefined ? job.from : sourceVersion(stated, job, report.at("_version"));
  if (stated === undefined && from === undefined) {
    const names = job.converter.versions.map(({ name }) => name).join(", ");
    const detail = `these values have no _version, so say which version they are in with --from (${names})`;
    throw new CozyschemaError("usage", detail, { location: { file } });
  }
  const result = from === undefined ? undefined : convertSpec(withoutReservedKeys(values), { ...job, from }, report);
  if (result === undefined) return undefined;
  const reserved = filterKeys(values, isReservedKey);
  return { ...reserved, ...(stated !== undefined && { _version: job.to }), ...result };
}

/** Whether a file that was found in a folder holds values to convert. One that only may is left with a warning. */
export function isValuesToConvert(values: Values, { converter, from }: Job, report: Report): boolean {
  const keys = Object.keys(withoutReservedKeys(values));
  const known = keys.filter((key) => converter.versions.some(({ compiled }) => compiled.root.properties.has(key)));
  if (keys.length === 0) return values._version !== undefined;
  const [isFamiliar, hasVersion] = [known.length * 2 >= keys.length, (values._version ?? from) !== undefined];
  if (isFamiliar && !hasVersion)
    report.add("warning", [], "left alone: if these are values, give their version with --from");
  if (!isFamiliar && hasVersion)
    report.add("warning", [], "left alone: most of its keys are not fields of this package");
  return isFamiliar && hasVersion;
}
