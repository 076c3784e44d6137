import { type OpenPackage, openPackage, readPackage } from "../../definitions/package.js";
import { crdFiles } from "../crd/crd-files.js";
import { chartFiles } from "./chart-files.js";
import { definitionFiles } from "./definition-files.js";
import { type GeneratedFile, isStale } from "./generated-file.js";
import { importSchema } from "./import-schema.js";

export interface BuildOptions {
  /** The ApplicationDefinition's file, if it is not to be looked for. */
  definition?: string | undefined;
  /** Whether a package with one version gets a guard. By default it stays as it is. */
  guard?: boolean | undefined;
  /** A JSON Schema that replaces the storage version's. */
  import?: string | undefined;
}

/** Works out some of a package's files, or none if they do not apply to it. It writes nothing. */
type Generator = (pkg: OpenPackage, options: BuildOptions) => Promise<GeneratedFile[]>;

const GENERATORS: readonly Generator[] = [definitionFiles, chartFiles];

/** Every file that follows from a package's api/ folder, fresh or stale. */
export async function generatedFiles(pkg: OpenPackage, options: BuildOptions): Promise<GeneratedFile[]> {
  if (pkg.crdFile !== undefined) return crdFiles(pkg, pkg.crdFile);
  return (await Promise.all(GENERATORS.map((generate) => generate(pkg, options)))).flat();
}

/** The files that a build would change, and what an import could not keep. */
export async function planBuild(
  dir: string,
  options: BuildOptions,
): Promise<{ stale: GeneratedFile[]; notes: string[] }> {
  const imported =
    options.import === undefined ? undefined : await importSchema(await readPackage(dir), options.import);
  const files = await generatedFiles(imported?.pkg ?? (await openPackage(dir)), options);
  return { stale: [...(imported ? [imported.file] : []), ...files].filter(isStale), notes: imported?.notes ?? [] };
}
