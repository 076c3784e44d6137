// A package apart from any disk, so that a browser can open one too. package.ts reads one from a folder.
import { chartDefaultsFor } from "../conversion/chart/defaults.js";
import { createConverter } from "../conversion/converter.js";
import { OBJECT_SCHEMAS } from "../conversion/object-converter.js";
import type { Converter, VersionSource } from "../conversion/types.js";
import { compileVersion } from "../conversion/version-tree.js";
import type { SchemaOptions } from "../schema/types.js";
import { CozyschemaError } from "../errors/errors.js";
import type { Values } from "../values/value.js";
import { parseValues } from "../values/yaml/index.js";
import {
  type ApplicationSchema,
  CRD_ANNOTATION,
  DEFINITION_ANNOTATION,
  MODE_ANNOTATION,
  PACKAGE_MODES,
  type PackageMode,
  type PackageVersion,
  readApplicationSchemas,
} from "./application-schema.js";
import { compareAge } from "./version-order.js";

/** The ApplicationSchemas in a package's `api/` folder, not yet compiled. */
export interface PackageSource {
  dir: string;
  name: string;
  /** Oldest first. */
  versions: PackageVersion[];
  /** The CRD's file, if this is the package of a plain CRD and not of a chart. */
  crdFile: string | undefined;
  /** Where the ApplicationDefinition is, if the package says so. */
  definitionFile: string | undefined;
  mode: PackageMode | undefined;
  /** The chart's values.yaml, which has the storage version's defaults. */
  valuesFile: { file: string; text: string } | undefined;
}

export interface OpenPackage extends PackageSource {
  converter: Converter;
}

export function compilePackage(source: PackageSource): OpenPackage {
  // With one version nothing converts, so the chart's defaults do not matter yet.
  const withChartDefaults = (version: PackageVersion): PackageVersion =>
    version.storage && source.versions.length > 1
      ? { ...version, chartDefaults: chartDefaultsOf(version, source) }
      : version;
  return { ...source, converter: createConverter(source.versions.map(withChartDefaults), schemaOptionsOf(source)) };
}

/** What the package's values.yaml says beyond the defaults of the storage version's schema. */
export function chartDefaultsOf(storage: VersionSource, source: PackageSource): Values | undefined {
  const { valuesFile, crdFile } = source;
  if (valuesFile === undefined || crdFile !== undefined) return storage.chartDefaults;
  return chartDefaultsFor(
    compileVersion(storage, schemaOptionsOf(source)),
    parseValues(valuesFile.text, valuesFile.file),
  );
}

/** How a package's schemas are read. */
export function schemaOptionsOf({ crdFile }: PackageSource): SchemaOptions {
  return crdFile === undefined ? { dialect: "helm" } : OBJECT_SCHEMAS;
}

/** Whether a path from the package's folder is that of an ApplicationSchema file. Editors' files start with a dot. */
export function isSchemaFile(path: string): boolean {
  return /^api\/[^./][^/]*\.ya?ml$/.test(path);
}

/** Whether a file has a say in how the package converts. */
export function isPackageFile(path: string): boolean {
  return isSchemaFile(path) || path === "values.yaml";
}

export function schemasInFile(text: string, file: string): ApplicationSchema[] {
  const schemas = readApplicationSchemas(text, file);
  if (schemas.length > 0) return schemas;
  // A file that an editor or a merge has emptied would otherwise drop its version without a word.
  throw new CozyschemaError("invalid-package", "holds no ApplicationSchema; restore it, or remove the file", {
    location: { file },
  });
}

/** The package that some texts make, by their paths from its folder. Files that are no part of it are ignored. */
export function packageOfTexts(files: ReadonlyMap<string, string>): PackageSource {
  const paths = [...files.keys()].filter(isSchemaFile).sort();
  const schemas = paths.flatMap((path) => schemasInFile(files.get(path) ?? "", path));
  return assemblePackage(schemas, { dir: "", pathOf: (relative) => relative, valuesText: files.get("values.yaml") });
}

/** Makes a package of its ApplicationSchemas. `pathOf` gives the path of a file in the folder `dir`. */
export function assemblePackage(
  schemas: readonly ApplicationSchema[],
  { dir, pathOf, valuesText }: { dir: string; pathOf: (relative: string) => string; valuesText: string | undefined },
): PackageSource {
  const [first] = schemas;
  if (first === undefined) {
    const detail = "holds no ApplicationSchema; `cozyschema init` writes the first";
    throw new CozyschemaError("invalid-package", detail, { location: { file: pathOf("api") } });
  }
  const name = first.packageName;
  const misnamed = schemas.find(({ packageName }) => packageName !== name);
  misnamed?.metadata.fail("name", `must be ${JSON.stringify(name)}, as in ${first.version.file}`);

  const versions = schemas.map(({ version }) => version).sort((a, b) => compareAge(a.name, b.name));
  const fileIn = (annotation: string): string | undefined => {
    const path = schemas.map(({ metadata }) => metadata.child("annotations").string(annotation)).find(Boolean);
    return path && pathOf(path);
  };
  const crdFile = fileIn(CRD_ANNOTATION);
  const mode = modeOf(schemas, { isCrd: crdFile !== undefined });
  const valuesFile = valuesText === undefined ? undefined : { file: pathOf("values.yaml"), text: valuesText };
  return { dir, name, versions, crdFile, definitionFile: fileIn(DEFINITION_ANNOTATION), mode, valuesFile };
}

/** One version that names the mode is enough, but no two may disagree. */
function modeOf(schemas: readonly ApplicationSchema[], { isCrd }: { isCrd: boolean }): PackageMode | undefined {
  let first: { mode: PackageMode; file: string } | undefined;
  for (const { metadata, version } of schemas) {
    const annotations = metadata.child("annotations");
    const text = annotations.string(MODE_ANNOTATION);
    if (text === undefined) continue;
    const refuse = (problem: string): never => annotations.fail(MODE_ANNOTATION, problem);
    const mode = PACKAGE_MODES.find((known) => known === text) ?? refuse(`must be ${PACKAGE_MODES.join(" or ")}`);
    if (isCrd) refuse("is for a chart, and this is the package of a plain CRD");
    first ??= { mode, file: version.file };
    if (mode !== first.mode) refuse(`must be ${first.mode}, as in ${first.file}`);
  }
  return first?.mode;
}
