import { locatorOf } from "../../authoring/files/locator.js";
import { describeInvalidFields, describeUnknownFields } from "../../authoring/value-faults.js";
import { withoutReservedKeys } from "../../conversion/fields.js";
import type { Version } from "../../conversion/types.js";
import type { OpenPackage } from "../../definitions/package-source.js";
import { CozyschemaError, type FieldError, type Location } from "../../errors/errors.js";
import { listAt, mapAt, type Path, stringAt, valueAt } from "../../values/path.js";
import { isMap, type Values } from "../../values/value.js";
import { parseValues, parseYamlNodes } from "../../values/yaml/index.js";
import type { TextProblem } from "./types.js";

/** What a user typed or pasted: values, an application's manifest or a HelmRelease. */
export interface ParsedInput {
  /** The whole text, or the one item of a List. */
  document: Values;
  /** Where the values are in the text. */
  base: Path;
  values: Values;
  /** The values without `_version` and the platform's other keys. */
  spec: Values;
  /** The version that the text says it is in, if it says. */
  statedVersion: string | undefined;
  /** Where a path of the values is in the text. */
  locate: (path: Path) => Location;
  problemAt(path: Path, severity: TextProblem["severity"], message: string): TextProblem;
}

/** Throws for a text that is not a map in YAML, or that is a manifest of something other than one application. */
export function readInput(text: string, file: string, { crdFile }: OpenPackage): ParsedInput {
  const parsed = parseValues(text, file);
  const locate = locatorOf({ text, file });
  const refuse = (path: Path, detail: string): never => {
    throw new CozyschemaError("invalid-values", detail, { location: locate(path) });
  };
  // kubectl prints a List whenever it is given no name.
  const isList = parsed.apiVersion === "v1" && parsed.kind === "List";
  const count = listAt(parsed, "items").length;
  if (isList && count !== 1) refuse(["kind"], `this List has ${count} items; paste one of them`);
  const start = isList ? ["items", 0] : [];
  const document = mapAt(parsed, ...start) ?? refuse(start, "the item of this List is not a map");

  const apiVersion = stringAt(document, "apiVersion");
  const isManifest = apiVersion !== undefined && typeof document.kind === "string" && "metadata" in document;
  const isRelease = isManifest && document.kind === "HelmRelease";
  // Helm merges the documents of a values file, but two manifests are two applications.
  const documents = isManifest ? parseYamlNodes(text, file).filter((node) => node?.kind === "map").length : 1;
  if (documents > 1) refuse([], `this has ${documents} manifests; paste one of them`);
  // With no group, apiVersion is that of Kubernetes itself, and says nothing of the package's versions.
  if (isManifest && !apiVersion.includes("/")) {
    refuse(
      [...start, "kind"],
      `a ${stringAt(document, "kind")} of ${apiVersion} is neither an application nor a HelmRelease`,
    );
  }
  // The schema of a plain CRD is that of the whole object.
  const isWholeDocument = !isManifest || crdFile !== undefined;
  const inManifest = isRelease ? ["spec", "values"] : ["spec"];
  const inDocument = isWholeDocument ? [] : inManifest;
  const base = [...start, ...inDocument];
  const values = valueAt(parsed, ...base) ?? {};
  if (!isMap(values)) return refuse(base, `${inDocument.join(".")} must be a map`);
  return {
    document,
    base,
    values,
    spec: withoutReservedKeys(values),
    statedVersion: isManifest && !isRelease ? apiVersion.split("/").at(-1) : stringAt(values, "_version"),
    locate: (path) => locate([...base, ...path]),
    problemAt: (path, severity, message) => ({ severity, message, ...locate([...base, ...path]) }),
  };
}

/** Keys that the version lacks. They are warnings, because the server prunes them. */
export function unknownFieldProblems(
  input: ParsedInput,
  version: Version,
  { converter, crdFile }: OpenPackage,
): TextProblem[] {
  const isHeader = (path: Path): boolean =>
    crdFile !== undefined && ["apiVersion", "kind", "metadata"].includes(String(path[0]));
  return [...describeUnknownFields(input.spec, version, converter)]
    .filter(({ path }) => !isHeader(path))
    .map(({ path, detail }) => input.problemAt(path, "warning", detail));
}

export function invalidFieldProblems(
  input: ParsedInput,
  version: Version,
  errors: readonly FieldError[],
): TextProblem[] {
  const faults = describeInvalidFields(errors, version.compiled.normalize(input.spec), version);
  return [...faults].map(({ path, detail }) => input.problemAt(path, "error", detail));
}
