import type { Version } from "../../conversion/types.js";
import { documentLocator } from "../../definitions/application-schema.js";
import { FieldReader, type Locate } from "../../definitions/field-reader.js";
import type { OpenPackage } from "../../definitions/package-source.js";
import { CozyschemaError, type Location } from "../../errors/errors.js";
import { didYouMean } from "../../errors/did-you-mean.js";
import { isMap, type Values } from "../../values/value.js";
import { nodeToValue, parseYamlNodes } from "../../values/yaml/index.js";
import { compileView } from "../../view/compile.js";
import { readViewSpec } from "../../view/read-spec.js";
import type { ViewSpec } from "../../view/spec.js";
import type { View, ViewProblem } from "../../view/types.js";

export const VIEW_HEADER = { apiVersion: "cozystack.io/v1", kind: "ApplicationView" };

/** One file of api/views, compiled as far as it is right. */
export interface ViewFile {
  file: string;
  text: string;
  version: Version;
  /** The `spec`, as it is written and as it is delivered. */
  written: Values;
  spec: ViewSpec;
  view: View;
  /** What is wrong in it, and is left out of `view`. */
  problems: { location: Location; message: string }[];
  /** Takes a path from the `spec`. */
  locate: Locate;
}

/** Whether a path from the package's folder is that of a view. Editors' files start with a dot. */
export function isViewFile(path: string): boolean {
  return /^api\/views\/[^./][^/]*\.ya?ml$/.test(path);
}

/** Throws, with the place, for a file that is not the view of one of the package's versions. */
export function readViewFile(text: string, file: string, pkg: Pick<OpenPackage, "name" | "converter">): ViewFile {
  const document = readDocument(text, file);
  for (const [key, value] of Object.entries(VIEW_HEADER)) {
    if (document.string(key) !== value) document.fail(key, `must be ${value}`);
  }
  document.allowOnly("apiVersion", "kind", "metadata", "spec");
  const metadata = document.child("metadata");
  if (metadata.string("name") !== pkg.name) metadata.fail("name", `must be ${pkg.name}, as in the ApplicationSchemas`);
  const written = document.map("spec") ?? document.fail("spec", "is required");
  const fields = document.child("spec");
  const version = versionOf(fields, file, pkg.converter.versions);

  const placed = ({ at, within, message }: ViewProblem): ViewFile["problems"][number] => {
    return { location: fields.locate(at, within), message };
  };
  const { spec, problems: misshapen } = readViewSpec(written);
  if (spec === undefined) {
    const { location, message } = misshapen.map(placed)[0] ?? { location: { file }, message: "cannot be read" };
    throw new CozyschemaError("invalid-package", message, { location });
  }
  const { view, problems } = compileView(spec, version.compiled.root);
  const all = [...misshapen, ...problems].map(placed);
  return { file, text, version, written, spec, view, problems: all, locate: fields.locate };
}

function readDocument(text: string, file: string): FieldReader {
  const source = { text, file };
  const documents = parseYamlNodes(text, file)
    .map((root) => ({ value: nodeToValue(root, source), locate: documentLocator(root, source) }))
    .filter(({ value }) => value !== null);
  const [first, second] = documents;
  if (first && isMap(first.value) && second === undefined) return new FieldReader(first.value, first.locate);
  const location = (second ?? first)?.locate([]) ?? { file };
  throw new CozyschemaError("invalid-package", "a file in api/views holds one ApplicationView", { location });
}

function versionOf(fields: FieldReader, file: string, versions: readonly Version[]): Version {
  const name = fields.requiredString("version");
  const fileName = /([^/\\]*)\.ya?ml$/.exec(file)?.[1];
  if (name !== fileName) fields.fail("version", `must be ${fileName}, as the file's name says`);
  const names = versions.map((version) => version.name);
  const advice = didYouMean(name, names) || "; remove the view of a version that is gone";
  return versions.find((version) => version.name === name) ?? fields.fail("version", `is no version of ours${advice}`);
}
