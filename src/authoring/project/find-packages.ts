import { existsSync } from "node:fs";
import { readdir, readFile } from "node:fs/promises";
import { basename, join, resolve } from "node:path";
import { cozystackRoot } from "../../definitions/definition-file.js";
import { listSchemaFiles } from "../../definitions/package.js";
import { readChart } from "../chart.js";

const CHART_FILES = ["Chart.yaml", "values.yaml", "values.schema.json"];

export interface PackageSelection {
  dirs: string[];
  /** False when the one argument is itself what was looked for. The output is then that of a single package. */
  isSeveral: boolean;
}

/** The packages that some arguments name, each of which is a package or a folder with packages anywhere below it. */
export function findPackages(given: readonly string[]): Promise<PackageSelection> {
  return select(given, { isNamed: isPackage, isFound: isPackage });
}

/** The charts that `init` is to adopt. A search finds no library, and in Cozystack only what is an application. */
export function findCharts(given: readonly string[]): Promise<PackageSelection> {
  const isNamed = (dir: string): boolean => CHART_FILES.some((name) => existsSync(join(dir, name)));
  return select(given, { isNamed, isFound: isApplicationChart });
}

type FolderTest = (dir: string) => boolean | Promise<boolean>;

async function select(
  given: readonly string[],
  tests: { isNamed: FolderTest; isFound: FolderTest },
): Promise<PackageSelection> {
  const dirs = new Map<string, string>();
  let isSeveral = given.length > 1;
  for (const dir of given) {
    const found = (await tests.isNamed(dir)) ? [] : await foldersBelow(dir, tests.isFound);
    if (found.length > 0) isSeveral = true;
    // An argument that holds nothing is passed on, and gets the error of a package that is not there.
    for (const each of found.length > 0 ? found : [dir]) dirs.set(resolve(each), each);
  }
  return { dirs: [...dirs.values()], isSeveral };
}

/** The search follows no links, and does not go into a chart, whose subcharts are not its author's. */
async function foldersBelow(folder: string, isWanted: FolderTest): Promise<string[]> {
  const entries = await readdir(folder, { withFileTypes: true }).catch(() => []);
  if (entries.some(({ name }) => name === "Chart.yaml")) return [];
  const found: string[] = [];
  for (const { name } of entries.filter((entry) => entry.isDirectory())) {
    if (name.startsWith(".") || name === "node_modules") continue;
    const dir = join(folder, name);
    found.push(...((await isWanted(dir)) ? [dir] : await foldersBelow(dir, isWanted)));
  }
  return found.sort();
}

/** Many repositories have an api/ folder for something else. */
export async function isPackage(dir: string): Promise<boolean> {
  const files = await listSchemaFiles(dir).catch(() => []);
  if (files.length > 0 && existsSync(join(dir, "Chart.yaml"))) return true;
  for (const file of files) {
    if ((await readFile(file, "utf8").catch(() => "")).includes("ApplicationSchema")) return true;
  }
  return false;
}

async function isApplicationChart(dir: string): Promise<boolean> {
  if (!existsSync(join(dir, "Chart.yaml"))) return false;
  // A Chart.yaml that cannot be read is reported when the chart is adopted.
  const chart = await readChart(dir).catch(() => undefined);
  if (chart?.metadata.type === "library") return false;
  if (!isInCozystack(dir)) return true;
  return ["apps", "extra"].includes(basename(resolve(dir, "..")));
}

export function isInCozystack(dir: string): boolean {
  const root = cozystackRoot(dir);
  return root !== undefined && existsSync(join(root, "packages/core/platform"));
}
