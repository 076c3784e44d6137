import { basename, dirname, join, resolve } from "node:path";
import type { OpenPackage } from "../../definitions/package.js";
import { readTextFile } from "../../definitions/text-file.js";
import { CozyschemaError } from "../../errors/errors.js";
import { isEqual } from "../../values/value.js";
import { type GeneratedFile, wholeFile } from "../files/generated-file.js";
import { chartSchema, optionsBehind } from "../init/chart-schema.js";
import { readProjectSettings } from "../project/project-file.js";
import { readGeneratorCall } from "../project/values-generator.js";
import { apiKindOf } from "../types/go-kind.js";
import { GO_HEADER, kindInGoTypes, writeGoTypes } from "../types/go.js";

/** How Go marks a generated file; see https://go.dev/s/generatedcode. */
const GENERATED = /^\/\/ Code generated .* DO NOT EDIT\.\r?$/m;
/** Where controller-gen puts the deep copies, which our file has too. */
const DEEP_COPY_FILE = "zz_generated.deepcopy.go";

interface GoFileOptions {
  definition?: string | undefined;
  import?: string | undefined;
}

/**
 * The Go types of each version, if cozyschema.yaml or a call of cozyvalues-gen says where they go. That generator keeps
 * its file for as long as the Makefile has it write one and api/ says no more than its schema does.
 */
export async function goFiles(pkg: OpenPackage, options: GoFileOptions): Promise<GeneratedFile[]> {
  const settings = await readProjectSettings(pkg.dir);
  const generatorFile = (await readGeneratorCall(pkg.dir))?.goTypes;
  const pattern = settings.goTypes ?? generatorFile;
  if (pattern === undefined) return [];
  if (generatorFile !== undefined && (await isLeftToGenerator(pkg, generatorFile, options))) return [];

  const kind = await apiKindOf(pkg, { ...options, group: settings.group });
  const files: GeneratedFile[] = [];
  for (const version of pkg.converter.versions) {
    const path = pattern.replaceAll("{version}", version.name);
    const packageName = basename(resolve(dirname(path)));
    const file = await wholeFile(path, writeGoTypes({ ...kind, packageName, versions: [version] }));
    assertMayReplace(file, kind.kind);
    files.push(file);
    const replacesAnother = file.before !== undefined && !file.before.startsWith(GO_HEADER);
    const deepCopies = replacesAnother ? await wholeFile(join(dirname(path), DEEP_COPY_FILE), undefined) : undefined;
    if (deepCopies && GENERATED.test(deepCopies.before ?? "")) files.push(deepCopies);
  }
  return files;
}

/**
 * Refuses to replace what a person wrote, or the types of another kind. Only the file itself can tell the latter when
 * packages are built one at a time and get one path, as from a `goTypes` that is set for all of them.
 */
function assertMayReplace({ path, before, after }: GeneratedFile, kind: string): void {
  if (before === undefined) return;
  const location = { file: path };
  if (!GENERATED.test(before)) {
    const detail = "is where the Go types go, but no generator wrote it; move it, or change goTypes in cozyschema.yaml";
    throw new CozyschemaError("file", detail, { location });
  }
  const presentKind = kindInGoTypes(before);
  if (presentKind !== undefined && presentKind !== kindInGoTypes(after ?? "")) {
    const advice = "change goTypes in cozyschema.yaml, or remove the file if that kind is gone";
    const detail = `is where the Go types of ${kind} go, but holds those of ${presentKind}; ${advice}`;
    throw new CozyschemaError("file", detail, { location });
  }
}

async function isLeftToGenerator(pkg: OpenPackage, pattern: string, options: GoFileOptions): Promise<boolean> {
  const [only, second] = pkg.versions;
  if (only === undefined || second !== undefined) return false;
  const text = (await readTextFile(pattern.replaceAll("{version}", only.name)))?.text;
  if (text?.startsWith(GO_HEADER)) return false;
  if (options.import !== undefined) return true;
  return isEqual((await chartSchema(pkg.dir, optionsBehind(only.schema, pkg))).schema, only.schema);
}
