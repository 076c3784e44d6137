import { readdir, stat } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { createConverter } from "../conversion/converter.js";
import { OBJECT_SCHEMAS } from "../conversion/object-converter.js";
import type { Converter } from "../conversion/types.js";
import type { SchemaOptions } from "../schema/types.js";
import { CozyschemaError, messageOf } from "../values/errors.js";
import {
  type ApplicationSchema,
  CRD_ANNOTATION,
  DEFINITION_ANNOTATION,
  type PackageVersion,
  readApplicationSchemas,
} from "./application-schema.js";
import { isMissing, readTextFile } from "./text-file.js";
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
}

export interface OpenPackage extends PackageSource {
  converter: Converter;
}

export async function openPackage(dir: string): Promise<OpenPackage> {
  return compilePackage(await readPackage(dir));
}

export function compilePackage(source: PackageSource): OpenPackage {
  return { ...source, converter: createConverter(source.versions, schemaOptionsOf(source)) };
}

/** How a package's schemas are read. */
export function schemaOptionsOf({ crdFile }: PackageSource): SchemaOptions {
  return crdFile === undefined ? { dialect: "helm" } : OBJECT_SCHEMAS;
}

export async function readPackage(dir: string): Promise<PackageSource> {
  const schemas = [];
  for (const file of await listSchemaFiles(dir)) schemas.push(...(await readSchemaFile(file)));
  return packageOf(dir, schemas);
}

export async function listSchemaFiles(dir: string): Promise<string[]> {
  const folder = join(dir, "api");
  const names = await readdir(folder).catch((error: unknown) => refuseUnreadable(dir, error));
  // Editors keep locks and backups in files that start with a dot.
  return names
    .filter((name) => /^[^.].*\.ya?ml$/.test(name))
    .sort()
    .map((name) => join(folder, name));
}

export async function readSchemaFile(file: string): Promise<ApplicationSchema[]> {
  const text = (await readTextFile(file))?.text;
  if (text === undefined) throw new CozyschemaError("file", "is a link to nothing", { location: { file } });
  return readApplicationSchemas(text, file);
}

export function packageOf(dir: string, schemas: readonly ApplicationSchema[]): PackageSource {
  const [first] = schemas;
  if (first === undefined) {
    const detail = "holds no ApplicationSchema; `cozyschema init` writes the first";
    throw new CozyschemaError("invalid-package", detail, { location: { file: join(dir, "api") } });
  }
  const name = first.packageName;
  const stranger = schemas.find(({ packageName }) => packageName !== name);
  stranger?.metadata.fail("name", `must be ${JSON.stringify(name)}, as in ${first.version.file}`);

  const versions = schemas.map(({ version }) => version).sort((a, b) => compareAge(a.name, b.name));
  const fileIn = (annotation: string): string | undefined => {
    const path = schemas.map(({ metadata }) => metadata.child("annotations").string(annotation)).find(Boolean);
    return path && join(dir, path);
  };
  return { dir, name, versions, crdFile: fileIn(CRD_ANNOTATION), definitionFile: fileIn(DEFINITION_ANNOTATION) };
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
