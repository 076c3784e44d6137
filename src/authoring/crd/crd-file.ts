import type { PackageSource } from "../../definitions/package.js";
import { readTextFile } from "../../definitions/text-file.js";
import { CozyschemaError } from "../../errors/errors.js";
import { stringAt } from "../../values/path.js";
import { isMap, type Values } from "../../values/value.js";
import { parseYamlDocuments } from "../../values/yaml/index.js";

function refuseCrdFile(file: string, detail: string): never {
  throw new CozyschemaError("invalid-package", detail, { location: { file } });
}

/** The CRDs in a file, which may hold other objects too. There is at least one. */
export function crdsIn(text: string | undefined, file: string): Values[] {
  if (text === undefined) throw new CozyschemaError("file", "not found", { location: { file } });
  const documents = parseYamlDocuments(text, file).filter(isMap);
  const crds = documents.filter(({ kind }) => kind === "CustomResourceDefinition");
  if (crds.length === 0) refuseCrdFile(file, "holds no CustomResourceDefinition");
  return crds;
}

/** Gives the CRD back if it has what a package needs. */
export function checkedCrd(crd: Values, file: string): Values {
  if (crd.apiVersion !== "apiextensions.k8s.io/v1")
    refuseCrdFile(file, "the CRD's apiVersion must be apiextensions.k8s.io/v1");
  for (const field of ["metadata.name", "spec.group", "spec.names.kind"]) {
    if (!stringAt(crd, ...field.split("."))) refuseCrdFile(file, `the CRD has no ${field}`);
  }
  return crd;
}

export function fullNameOf(crd: Values): string {
  return stringAt(crd, "metadata", "name") ?? "";
}

export function singularOf(crd: Values): string {
  return stringAt(crd, "spec", "names", "singular") || (stringAt(crd, "spec", "names", "kind") ?? "").toLowerCase();
}

/** A package's CRD. Among several in one file it is the one whose singular or full name is the package's name. */
export function findCrd(text: string | undefined, file: string, packageName: string): Values {
  const crds = crdsIn(text, file);
  const isNamed = (crd: Values): boolean => singularOf(crd) === packageName || fullNameOf(crd) === packageName;
  const [crd, second] = crds.length === 1 ? crds : crds.filter(isNamed);
  if (crd !== undefined && second === undefined) return checkedCrd(crd, file);
  const problem = `${crd === undefined ? "none is" : "more than one is"} named ${packageName}`;
  const advice = "set metadata.name in the package's ApplicationSchemas to the full name of one";
  return refuseCrdFile(file, `holds ${crds.length} CRDs, and ${problem}; ${advice}`);
}

/** The CRD of a package as its file has it now. A chart's package has none. */
export async function readCrd({ crdFile, name }: PackageSource): Promise<Values | undefined> {
  return crdFile === undefined ? undefined : findCrd((await readTextFile(crdFile))?.text, crdFile, name);
}
