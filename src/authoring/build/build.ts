import { compilePackage, type OpenPackage, readPackage } from "../../definitions/package.js";
import { CozyschemaError } from "../../errors/errors.js";
import { crdFiles } from "../crd/crd-files.js";
import { withCozystack } from "./package-mode.js";
import { chartFiles } from "./chart-files.js";
import { definitionFiles } from "./definition-files.js";
import { type GeneratedFile, isStale } from "../files/generated-file.js";
import { goFiles } from "./go-files.js";
import { importSchema } from "./import-schema.js";
import { readmeFiles } from "./readme-tables.js";

export interface BuildOptions {
  /** The ApplicationDefinition's file, if it is not to be looked for. */
  definition?: string | undefined;
  /** Whether a package with one version gets a guard. By default it stays as it is. */
  guard?: boolean | undefined;
  /** A JSON Schema that replaces the storage version's. */
  import?: string | undefined;
  /** Whether the package is delivered to a live Cozystack from now on. By default it stays as it is. */
  cozystack?: boolean | undefined;
  /** The texts of views that are about to be written, by path. */
  addedViews?: ReadonlyMap<string, string>;
}

/** Every file that follows from a package's api/ folder, fresh or stale. */
export async function generatedFiles(pkg: OpenPackage, options: BuildOptions): Promise<GeneratedFile[]> {
  const forReaders = [...(await readmeFiles(pkg)), ...(await goFiles(pkg, options))];
  if (pkg.crdFile !== undefined) return [...(await crdFiles(pkg, pkg.crdFile)), ...forReaders];
  const definitions = pkg.mode === "standalone" ? [] : await definitionFiles(pkg, options);
  return [...definitions, ...(await chartFiles(pkg, options)), ...forReaders];
}

interface BuildPlan {
  /** The files that a build would change. */
  stale: GeneratedFile[];
  /** The paths of those that it leaves as they are, and that no other package may change. */
  current: string[];
  /** What their author should know. */
  notes: string[];
}

export async function planBuild(dir: string, options: BuildOptions): Promise<BuildPlan> {
  const source = await readPackage(dir);
  const chartFlag = (["definition", "guard", "import", "cozystack"] as const).find(
    (flag) => options[flag] !== undefined,
  );
  if (source.crdFile !== undefined && chartFlag !== undefined) {
    throw new CozyschemaError("usage", `--${chartFlag} is for a chart, and this is the package of a plain CRD`);
  }
  const imported = options.import === undefined ? undefined : await importSchema(source, options.import);
  const edits = imported ? [imported.file] : [];
  const withMode = options.cozystack === undefined ? undefined : await withCozystack(source, options.cozystack, edits);
  const pkg = withMode ? compilePackage(withMode.source) : (imported?.pkg ?? compilePackage(source));
  const files = await generatedFiles(pkg, options);
  const notes = [...(imported?.notes ?? []), ...files.flatMap((file) => file.notes ?? [])];
  // One file may hold the CRDs of several packages.
  const current = files.filter((file) => !isStale(file) && file.path !== pkg.crdFile).map(({ path }) => path);
  return { stale: [...(withMode?.files ?? edits), ...files].filter(isStale), current, notes };
}
