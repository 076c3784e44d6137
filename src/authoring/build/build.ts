import { compilePackage, type OpenPackage, readPackage } from "../../definitions/package.js";
import { CozyschemaError } from "../../values/errors.js";
import { crdFiles } from "../crd/crd-files.js";
import { chartFiles } from "./chart-files.js";
import { definitionFiles } from "./definition-files.js";
import { type GeneratedFile, isStale } from "../files/generated-file.js";
import { importSchema } from "./import-schema.js";

export interface BuildOptions {
  /** The ApplicationDefinition's file, if it is not to be looked for. */
  definition?: string | undefined;
  /** Whether a package with one version gets a guard. By default it stays as it is. */
  guard?: boolean | undefined;
  /** A JSON Schema that replaces the storage version's. */
  import?: string | undefined;
}

/** Every file that follows from a package's api/ folder, fresh or stale. */
export async function generatedFiles(pkg: OpenPackage, options: BuildOptions): Promise<GeneratedFile[]> {
  if (pkg.crdFile !== undefined) return crdFiles(pkg, pkg.crdFile);
  return [...(await definitionFiles(pkg, options)), ...(await chartFiles(pkg, options))];
}

/** The files that a build would change, and what an import could not keep. */
export async function planBuild(
  dir: string,
  options: BuildOptions,
): Promise<{ stale: GeneratedFile[]; notes: string[] }> {
  const source = await readPackage(dir);
  const chartFlag = (["definition", "guard", "import"] as const).find((flag) => options[flag] !== undefined);
  if (source.crdFile !== undefined && chartFlag !== undefined) {
    throw new CozyschemaError("usage", `--${chartFlag} is for a chart, and this is the package of a plain CRD`);
  }
  const imported = options.import === undefined ? undefined : await importSchema(source, options.import);
  const files = await generatedFiles(imported?.pkg ?? compilePackage(source), options);
  return { stale: [...(imported ? [imported.file] : []), ...files].filter(isStale), notes: imported?.notes ?? [] };
}
