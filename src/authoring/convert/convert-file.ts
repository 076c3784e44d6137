import { CozyschemaError } from "../../values/errors.js";
import { formatPath, listAt, mapAt, stringAt } from "../../values/path.js";
import { clone, isMap, type Value, type Values } from "../../values/value.js";
import { mergeValues } from "../../values/yaml/index.js";
import { convertManifest } from "./convert-manifest.js";
import { convertValues, isValuesToConvert } from "./convert-values.js";
import { documentsOf, type Document } from "./documents.js";
import type { Input } from "./inputs.js";
import type { Job } from "./job.js";
import { Report, type Remark } from "./report.js";

export interface ConvertedFile {
  input: Input;
  /** Every document of the file. Those that are not the package's have no result. */
  documents: (Document & { result: Values | undefined })[];
}

/** Converts what is the package's in one file. Gives nothing for a file that is neither manifests nor its values. */
export function convertFile(input: Input, job: Job, remarks: Remark[]): ConvertedFile | undefined {
  let documents: Document[];
  try {
    documents = documentsOf(input);
  } catch (error) {
    if (!(error instanceof CozyschemaError)) throw error;
    remarks.push({ severity: "error", message: error.message });
    return undefined;
  }
  const hasManifests = documents.some(({ value }) => isManifest(value, job));
  const file = (hasManifests ? convertManifests : convertValuesFile)(input, documents, job, remarks);
  for (const { result, value, locate, repeatedKeys } of file?.documents ?? []) {
    if (result === undefined && value !== null) continue;
    const faults = repeatedKeys.map((path) => ({
      path,
      detail: `${formatPath(path)} is repeated; only the last counts`,
    }));
    new Report(remarks, locate).addFaults("warning", faults);
  }
  return file;
}

function convertManifests(input: Input, documents: Document[], job: Job, remarks: Remark[]): ConvertedFile {
  const converted = documents.map((document) => {
    const report = new Report(remarks, document.locate);
    if (document.value !== null && !isManifest(document.value, job)) {
      report.add("warning", [], "left alone: it has no apiVersion and kind");
    }
    return { ...document, result: convertManifest(document.value, job, report) };
  });
  return { input, documents: converted };
}

/** Values may have the fields `apiVersion` and `kind` too, if their schema says so. */
function isManifest(value: Value, { converter }: Job): boolean {
  const keys = ["apiVersion", "kind"];
  if (!keys.every((key) => stringAt(value, key) !== undefined)) return false;
  const areFields = converter.versions.some(({ compiled }) => keys.every((key) => compiled.root.properties.has(key)));
  return !areFields || mapAt(value, "metadata") !== undefined || listAt(value, "items").length > 0;
}

/** The documents of a values file are one set of values to Helm, so they give one result. */
function convertValuesFile(
  input: Input,
  documents: Document[],
  job: Job,
  remarks: Remark[],
): ConvertedFile | undefined {
  const parts = documents.filter(({ value }) => value !== null);
  const maps = parts.map(({ value }) => value).filter(isMap);
  const values = maps.reduce<Values>((merged, map) => mergeValues(merged, clone(map)), {});
  const first = parts[0] ?? documents[0];
  const report = new Report(remarks, (path) => {
    const holder = parts.findLast(({ value }) => isMap(value) && Object.hasOwn(value, path[0] ?? ""));
    return (holder ?? first)?.locate(path) ?? { file: input.path };
  });
  if (input.isFound && !isValuesToConvert(values, job, report)) return undefined;

  const objection = objectionTo(parts, job);
  if (objection !== undefined) report.add("error", [], objection);
  const result = objection ? undefined : report.attempt([], () => convertValues(values, job, report, input.path));
  const converted = documents.map((document) =>
    document === first ? { ...document, result } : { ...document, value: null, result: undefined },
  );
  return { input, documents: converted };
}

function objectionTo(parts: readonly Document[], job: Job): string | undefined {
  if (!parts.every(({ value }) => isMap(value))) return 'values must be a map, with lines like "key: value"';
  const versions = new Set(parts.flatMap(({ value }) => stringAt(value, "_version") ?? []));
  if (versions.size > 1) return "Helm merges the documents of a values file, but these differ in _version";
  if (parts.length > 1 && job.inPlace)
    return "Helm merges the documents of a values file; join them to convert it in place";
  return undefined;
}
