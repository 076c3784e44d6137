import type { VersionSource } from "../conversion/types.js";
import { CozyschemaError, type Location, locateOffset } from "../errors/errors.js";
import { mapAt } from "../values/path.js";
import { isMap, type Values } from "../values/value.js";
import {
  locatePath,
  nodeAt,
  nodeToValue,
  parseYamlNodes,
  type ScalarNode,
  type YamlNode,
} from "../values/yaml/index.js";
import { FieldReader, type Locate } from "./field-reader.js";
import { readVersionSource, VERSION_FIELDS } from "./version-source.js";

const HEADER = { apiVersion: "cozystack.io/v1", kind: "ApplicationSchema" };

/** Gives the ApplicationDefinition's file from the package's folder, when that is not in a usual place. */
export const DEFINITION_ANNOTATION = "cozystack.io/definition";
/** Marks the package of a plain CRD, and gives that CRD's file from the package's folder. */
export const CRD_ANNOTATION = "cozystack.io/crd";
/** Says how a chart's package is delivered, if not as an ApplicationDefinition with its versions inside. */
export const MODE_ANNOTATION = "cozystack.io/mode";
/**
 * `cozystack`: to a live Cozystack, as an ApplicationVersions beside the platform's own definition.
 * `standalone`: as a chart that its users install with Helm themselves.
 */
export const PACKAGE_MODES = ["cozystack", "standalone"] as const;
export type PackageMode = (typeof PACKAGE_MODES)[number];
/** What a version of a plain CRD has besides its schema. */
export const CRD_VERSION_FIELDS = ["subresources", "additionalPrinterColumns", "selectableFields"];

export interface PackageVersion extends VersionSource {
  file: string;
  /** Those of the `CRD_VERSION_FIELDS` that it has. */
  crdFields: Values;
}

export interface ApplicationSchema {
  packageName: string;
  metadata: FieldReader;
  version: PackageVersion;
}

/** Reads the ApplicationSchemas in one file. */
export function readApplicationSchemas(text: string, file: string): ApplicationSchema[] {
  const source = { text, file };
  return parseYamlNodes(text, file).flatMap((root) => {
    const locate = documentLocator(root, source);
    const document = nodeToValue(root, source);
    if (document === null) return [];
    if (!isMap(document)) {
      throw new CozyschemaError("invalid-package", "an ApplicationSchema must be a map", { location: locate([]) });
    }

    const fields = new FieldReader(document, locate);
    for (const [key, value] of Object.entries(HEADER))
      if (fields.string(key) !== value) fields.fail(key, `must be ${value}`);
    fields.allowOnly("apiVersion", "kind", "metadata", "spec");
    const metadata = fields.child("metadata");
    const spec = fields.child("spec").allowOnly("version", "legacyDefault", ...VERSION_FIELDS, ...CRD_VERSION_FIELDS);
    const crdFields = Object.entries(mapAt(document, "spec") ?? {}).filter(([key]) => CRD_VERSION_FIELDS.includes(key));
    const declared = readVersionSource(spec, "version", spec.boolean("legacyDefault") ?? false);
    const version = { ...declared, file, crdFields: Object.fromEntries(crdFields) };
    const packageName = metadata.requiredString("name");
    if (/[/\\]/.test(packageName)) metadata.fail("name", "may not have a slash, as files are named after it");
    return [{ packageName, metadata, version }];
  });
}

/** Finds where a path is written in one document of a file, or a place inside the text at that path. */
export function documentLocator(root: YamlNode, source: { text: string; file: string }): Locate {
  return (path, within) => {
    const node = within && nodeAt(root, path);
    return within && node?.kind === "scalar"
      ? { file: source.file, ...locateWithin(source.text, node, within) }
      : locatePath(root, path, source);
  };
}

/** Where a place in a scalar's content is in the file. Folded lines and escapes leave only the scalar's own place. */
function locateWithin(text: string, node: ScalarNode, within: { line: number; column: number }): Location {
  const start = locateOffset(text, node.offset);
  if (node.style === "literal") {
    const line = start.line + within.line;
    const written = text.split("\n")[line - 1]?.replace(/\r$/, "") ?? "";
    const content = node.text.split("\n")[within.line - 1] ?? "";
    return { line, column: Math.max(0, written.length - content.length) + within.column };
  }
  const quote = node.style === "plain" ? 0 : 1;
  const isVerbatim = text.startsWith(node.text.slice(0, within.column), node.offset + quote);
  return within.line === 1 && isVerbatim
    ? { line: start.line, column: start.column + quote + within.column - 1 }
    : start;
}
