import { existsSync } from "node:fs";
import { basename, dirname, isAbsolute, join, relative, resolve } from "node:path";
import type { PackageSource } from "../definitions/package.js";
import { CozyschemaError } from "../values/errors.js";
import { stringAt } from "../values/path.js";
import { isMap, type Values } from "../values/value.js";
import { parseYamlDocuments } from "../values/yaml/index.js";
import { readTextFile } from "./files/text-file.js";

/** On an ApplicationSchema: where the definition is, from the package's folder, when that is not a usual place. */
export const DEFINITION_ANNOTATION = "cozystack.io/definition";

/** Where a package's ApplicationDefinition is, or is to be written. */
export async function definitionPath(source: PackageSource): Promise<string> {
  for (const { file } of source.versions.toReversed()) {
    for (const document of parseYamlDocuments((await readTextFile(file))?.text ?? "", file)) {
      const path = stringAt(document, "metadata", "annotations", DEFINITION_ANNOTATION);
      if (path) return join(source.dir, path);
    }
  }
  return usualDefinitionPath(source);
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
