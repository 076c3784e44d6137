import { existsSync } from "node:fs";
import { basename, dirname, isAbsolute, join, relative, resolve } from "node:path";
import { CozyschemaError } from "../errors/errors.js";
import { mapAt, stringAt } from "../values/path.js";
import { filterKeys, isMap, type Values } from "../values/value.js";
import { parseYamlDocuments } from "../values/yaml/index.js";
import { defaultDefinition, definitionFields, parseDefinition, VERSIONED_FIELDS } from "./definition.js";
import type { OpenPackage, PackageSource } from "./package.js";
import { readTextFile } from "./text-file.js";
import type { Definition } from "./types.js";

/** Where a package's ApplicationDefinition is, or is to be written. */
export function definitionPath(source: PackageSource): string {
  return source.definitionFile ?? usualDefinitionPath(source);
}

/** The package's ApplicationDefinition as it is on disk, or the one that `build` would start it with. */
export async function readDefinition(pkg: OpenPackage, path = definitionPath(pkg)): Promise<Values> {
  const file = await readTextFile(path);
  return file ? findDefinition(file.text, path, pkg.name) : defaultDefinition(pkg.name, pkg.converter);
}

/** The definition that `build` would write: the versions come from `api/`, even if the generated file is out of date. */
export async function definitionOf(pkg: OpenPackage): Promise<Definition> {
  const { converter, crdFile } = pkg;
  if (crdFile !== undefined) {
    const detail = "is the package of a plain CRD, which kube-apiserver serves; this needs the package of a chart";
    throw new CozyschemaError("usage", detail, { location: { file: pkg.dir } });
  }
  const file = definitionPath(pkg);
  const object = await readDefinition(pkg);
  const application = filterKeys(mapAt(object, "spec", "application"), (key) => !VERSIONED_FIELDS.includes(key));
  const spec = { ...mapAt(object, "spec"), application: { ...application, ...definitionFields(converter) } };
  try {
    // The package's own converter has the files and lines that an author needs in an error.
    return { ...parseDefinition({ ...object, spec }), converter };
  } catch (error) {
    if (!(error instanceof CozyschemaError)) throw error;
    throw new CozyschemaError(error.code, error.message, { location: { file }, cause: error });
  }
}

export function usualDefinitionPath({ dir, name }: { dir: string; name: string }): string {
  const own = join(dir, "cozyrds", `${name}.yaml`);
  const root = cozystackRoot(dir);
  if (root === undefined || existsSync(own)) return own;
  const names = [name, basename(resolve(dir))];
  const candidates = names.map((stem) => join(root, "packages/system", `${stem}-rd`, "cozyrds", `${stem}.yaml`));
  return candidates.find(existsSync) ?? candidates.find((path) => existsSync(dirname(dirname(path)))) ?? own;
}

/** The top of the Cozystack checkout that holds a folder: the parent of its `packages/`. */
export function cozystackRoot(dir: string): string | undefined {
  const packages = ancestorsOf(dir).find((folder) => basename(resolve(folder)) === "packages");
  return packages && join(packages, "..");
}

/** A folder's parents, nearest first. They are relative if the folder is, to keep messages short. */
export function ancestorsOf(dir: string): string[] {
  const parents: string[] = [];
  for (let folder = resolve(dir); dirname(folder) !== folder; folder = dirname(folder)) parents.push(dirname(folder));
  return isAbsolute(dir) ? parents : parents.map((parent) => relative(".", parent) || ".");
}

/** The definition in a file. The name matters only when the file holds several. */
export function findDefinition(text: string, file: string, name: string): Values {
  const all = parseYamlDocuments(text, file)
    .filter(isMap)
    .filter(({ kind }) => kind === "ApplicationDefinition");
  const found = all.length === 1 ? all[0] : all.find((object) => stringAt(object, "metadata", "name") === name);
  if (found !== undefined) return found;
  const detail = `holds no ApplicationDefinition${all.length > 1 ? ` named ${JSON.stringify(name)}` : ""}`;
  throw new CozyschemaError("invalid-package", detail, { location: { file } });
}
