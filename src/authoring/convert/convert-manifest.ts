import { withoutReservedKeys } from "../../conversion/fields.js";
import { storedOf, withStored } from "../../releases/stored.js";
import { ValidationError } from "../../values/errors.js";
import { splitApiVersion } from "../../values/names.js";
import { stringAt, valueAt } from "../../values/path.js";
import { didYouMean } from "../../values/suggest.js";
import { isEqual, isMap, type Value, type Values } from "../../values/value.js";
import { invalidFields, unknownFields } from "../value-faults.js";
import { convertSpec } from "./convert-spec.js";
import { roleOf } from "./identity.js";
import { sourceVersion, type Job } from "./job.js";
import type { Report } from "./report.js";
import { sparsify } from "./sparse.js";

const HEADER_FIELDS = ["apiVersion", "kind", "metadata"];
const MANIFEST_FIELDS = [...HEADER_FIELDS, "spec", "status", "appVersion"];

/** The new form of a Kubernetes object, or nothing if it is not the package's. One with an error comes back as it is. */
export function convertManifest(object: Value, job: Job, report: Report): Values | undefined {
  if (!isMap(object)) return undefined;
  const role = roleOf(object, job.identity);
  switch (role.kind) {
    case "application":
      return report.attempt([], () => convertApplication(object, job, report)) ?? object;
    case "custom-resource":
      return report.attempt([], () => convertCustomResource(object, job, report)) ?? object;
    case "release":
      return report.attempt([], () => convertRelease(object, job, report)) ?? object;
    case "list": {
      const items = role.items.map((item, index) => convertManifest(item, job, report.at("items", index)));
      return items.some(Boolean) ? { ...object, items: role.items.map((item, i) => items[i] ?? item) } : undefined;
    }
    case "look-alike":
      report.add("warning", [role.field], `left alone: ${role.reason}`);
      return undefined;
    case "other":
      return undefined;
  }
}

function convertApplication(object: Values, job: Job, report: Report): Values | undefined {
  const { group, version: stated } = splitApiVersion(stringAt(object, "apiVersion") ?? "");
  const from = sourceVersion(stated, job, report.at("apiVersion"));
  const strays = Object.keys(object).filter((key) => !MANIFEST_FIELDS.includes(key));
  for (const key of strays)
    report.add("error", [key], `a manifest has no field ${key}${didYouMean(key, MANIFEST_FIELDS)}`);
  const spec = object.spec ?? {};
  if (!isMap(spec)) report.add("error", ["spec"], "spec must be a map");
  if (from === undefined || strays.length > 0 || !isMap(spec)) return undefined;

  for (const key of Object.keys(spec).filter((name) => name.startsWith("_"))) {
    report.add("error", ["spec", key], `a spec cannot have ${key}: keys that start with "_" are the platform's`);
  }
  if (!job.converter.version(job.to).served) report.add("warning", ["apiVersion"], `${job.to} is not served`);
  const result = convertSpec(withoutReservedKeys(spec), { ...job, from }, report.at("spec"));
  if (result === undefined) return undefined;
  const staysEmpty = isEqual(result, spec) && !isMap(object.spec);
  return { ...object, apiVersion: `${group}/${job.to}`, ...(!staysEmpty && { spec: result }) };
}

function convertCustomResource(object: Values, job: Job, report: Report): Values | undefined {
  const { group, version: stated } = splitApiVersion(stringAt(object, "apiVersion") ?? "");
  const from = sourceVersion(stated, job, report.at("apiVersion"));
  const entries = Object.entries(object);
  const content = Object.fromEntries(entries.filter(([key]) => !HEADER_FIELDS.includes(key)));
  const result = from === undefined ? undefined : convertSpec(content, { ...job, from }, report);
  const header = Object.fromEntries(entries.filter(([key]) => HEADER_FIELDS.includes(key)));
  return result && { ...header, apiVersion: `${group}/${job.to}`, ...result };
}

/** Migrates a release as the controller would, so what the new version cannot express is kept in an annotation. */
function convertRelease(release: Values, job: Job, releaseReport: Report): Values | undefined {
  const { converter, to } = job;
  const report = releaseReport.at("spec", "values");
  if (!isMap(valueAt(release, "spec", "values") ?? {})) {
    report.add("error", [], "spec.values must be a map");
    return undefined;
  }
  const written = storedOf(release);
  const stated = stringAt(written.values, "_version");
  if (stated !== undefined && sourceVersion(stated, job, report.at("_version")) === undefined) return undefined;
  const stored = job.from === undefined ? written : { ...written, values: { _version: job.from, ...written.values } };
  const from = converter.version(converter.storedVersion(stored));
  const spec = withoutReservedKeys(stored.values);
  report.addFaults("warning", unknownFields(spec, from, converter));
  if (stated === to && job.inPlace) return release;

  try {
    const { stored: migrated, setAside } = converter.migrate(stored, to);
    if (setAside.length > 0) {
      report.add("warning", [], `${to} cannot express ${setAside.join(", ")}: kept in an annotation, without effect`);
    }
    if (!job.inPlace) return withStored(release, migrated);
    const sparse = {
      ...migrated,
      values: sparsify(converter, written.values, migrated.values, { from: from.name, to }),
    };
    const readsTheSame = [from.name, to].every((name) =>
      isEqual(converter.read(sparse, name), converter.read(migrated, name)),
    );
    return withStored(release, readsTheSame ? sparse : migrated);
  } catch (error) {
    if (!(error instanceof ValidationError)) throw error;
    const own = from.compiled.admit(spec).errors;
    report.addFaults(
      "error",
      own.length > 0 ? invalidFields(own, spec, from) : invalidFields(error.errors, spec, converter.version(to)),
    );
    return undefined;
  }
}
