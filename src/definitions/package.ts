import { readdir, stat } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { CozyschemaError, messageOf } from "../errors/errors.js";
import type { ApplicationSchema } from "./application-schema.js";
import {
  assemblePackage,
  compilePackage,
  isSchemaFile,
  type OpenPackage,
  type PackageSource,
  schemasInFile,
} from "./package-source.js";
import { isMissing, readTextFile } from "./text-file.js";

export { compilePackage, type OpenPackage, type PackageSource, schemaOptionsOf } from "./package-source.js";

export async function openPackage(dir: string): Promise<OpenPackage> {
  return compilePackage(await readPackage(dir));
}

export async function readPackage(dir: string): Promise<PackageSource> {
  const schemas = [];
  for (const file of await listSchemaFiles(dir)) schemas.push(...(await readSchemaFile(file)));
  return packageOf(dir, schemas);
}

export async function listSchemaFiles(dir: string): Promise<string[]> {
  const folder = join(dir, "api");
  const names = await readdir(folder).catch((error: unknown) => refuseUnreadable(dir, error));
  return names
    .filter((name) => isSchemaFile(`api/${name}`))
    .sort()
    .map((name) => join(folder, name));
}

export async function readSchemaFile(file: string): Promise<ApplicationSchema[]> {
  const text = (await readTextFile(file))?.text;
  if (text === undefined) throw new CozyschemaError("file", "is a link to nothing", { location: { file } });
  return schemasInFile(text, file);
}

/** The package in a folder, given its ApplicationSchemas as they are or as they are about to be. */
export async function packageOf(dir: string, schemas: readonly ApplicationSchema[]): Promise<PackageSource> {
  const valuesText = (await readTextFile(join(dir, "values.yaml")))?.text;
  return assemblePackage(schemas, { dir, pathOf: (relative) => join(dir, relative), valuesText });
}

async function refuseUnreadable(dir: string, cause: unknown): Promise<never> {
  const refuse = (file: string, detail: string): never => {
    throw new CozyschemaError("file", detail, { location: { file }, cause });
  };
  if (!isMissing(cause)) return refuse(join(dir, "api"), `cannot read it: ${messageOf(cause)}`);
  const found = await stat(dir || ".").catch(() => undefined);
  if (found === undefined) return refuse(dir, "no such folder");
  if (!found.isDirectory()) return refuse(dir, "is a file; name the package, which is the folder that holds api/");
  if (basename(dir) === "api") return refuse(dir, `name the package that holds it: ${dirname(dir)}`);
  return refuse(
    join(dir, "api"),
    "not found; a package keeps its ApplicationSchemas there, and `cozyschema init` writes the first",
  );
}
