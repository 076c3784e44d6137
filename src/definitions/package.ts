import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { createConverter } from "../conversion/converter.js";
import type { Converter, VersionSource } from "../conversion/types.js";
import { compareVersionPriority } from "../kube/names.js";
import { CozyschemaError } from "../values/errors.js";
import { decodeText } from "../values/text.js";
import { readApplicationSchemas } from "./application-schema.js";

/** The ApplicationSchemas in a package's `api/` folder, not yet compiled. */
export interface PackageSource {
  dir: string;
  name: string;
  /** Oldest first, in Kubernetes's order of versions. */
  versions: (VersionSource & { file: string })[];
}

export interface OpenPackage extends PackageSource {
  converter: Converter;
}

export async function openPackage(dir: string): Promise<OpenPackage> {
  const source = await readPackage(dir);
  return { ...source, converter: createConverter(source.versions) };
}

export async function readPackage(dir: string): Promise<PackageSource> {
  const folder = join(dir, "api");
  const names = await readdir(folder).catch((error: unknown) => refuseUnreadable(folder, error));
  // Editors keep locks and backups in files that start with a dot.
  const files = names
    .filter((name) => /^[^.].*\.ya?ml$/.test(name))
    .sort()
    .map((name) => join(folder, name));
  const schemas = [];
  for (const file of files) {
    const bytes = await readFile(file).catch((error: unknown) => refuseUnreadable(file, error));
    schemas.push(...readApplicationSchemas(decodeText(bytes, file), file).map((schema) => ({ ...schema, file })));
  }

  const name = schemas[0]?.packageName;
  if (name === undefined) {
    const detail = "holds no ApplicationSchema; `cozyschema init` writes the first";
    throw new CozyschemaError("invalid-package", detail, { location: { file: folder } });
  }
  const stranger = schemas.find(({ packageName }) => packageName !== name);
  stranger?.metadata.fail("name", `must be ${JSON.stringify(name)}, as in ${schemas[0]?.file}`);

  const versions = schemas.map(({ version, file }) => ({ ...version, file }));
  return { dir, name, versions: versions.sort((a, b) => compareVersionPriority(b.name, a.name)) };
}

function refuseUnreadable(file: string, cause: unknown): never {
  const code = cause instanceof Error && "code" in cause ? String(cause.code) : "unknown error";
  const isMissing = code === "ENOENT" || code === "ENOTDIR";
  const detail = isMissing ? "not found; a package keeps its ApplicationSchemas in api/" : `cannot be read (${code})`;
  throw new CozyschemaError("file", detail, { location: { file }, cause });
}
