import { cp } from "node:fs/promises";
import { basename, relative, resolve, join } from "node:path";
import { CozyschemaError, messageOf } from "../../../errors/errors.js";
import type { Values } from "../../../values/value.js";
import { writeYaml } from "../../../values/yaml/index.js";
import { type FileChange, writeFiles } from "../../files/write-files.js";
import { runProgram } from "../program.js";

/** What a platform gives a chart besides a tenant's values. */
export interface HelmTemplateSettings {
  releaseName: string;
  namespace: string;
  /** Files of platform values, such as `_cluster`. */
  valuesFiles: readonly string[];
}

export type Rendering = { manifests: string } | { failure: string };

/** Renders a chart with the `helm` on PATH. It talks to no cluster. */
export async function renderChart(dir: string, values: Values, settings: HelmTemplateSettings): Promise<Rendering> {
  const files = [...settings.valuesFiles.map((file) => resolve(file)), "-"];
  // Helm reads the flag as a line of CSV.
  const valueFlags = files.map((file) => `--values="${file.replaceAll('"', '""')}"`);
  const args = [
    "template",
    `--namespace=${settings.namespace}`,
    ...valueFlags,
    "--",
    settings.releaseName,
    resolve(dir),
  ];
  const { succeeded, stdout, stderr } = await runProgram("helm", args, { input: writeYaml(values) });
  if (succeeded) return { manifests: stdout };
  const error = stderr.slice(Math.max(0, stderr.search(/^Error: /m)));
  return {
    failure: error
      .replace(/^Error: /, "")
      .replace(/\n+Use --debug.*/s, "")
      .trim(),
  };
}

/** What to pass so that a chart no longer fails as it did. */
export function adviceOn(failure: string): string {
  const platformKey = /\.Values\.(_\w+)/.exec(failure)?.[1];
  if (platformKey !== undefined) {
    return `The chart needs the platform value ${platformKey}: pass it with -f (--values), or put it in cozyschema.yaml.`;
  }
  return (
    "Pass platform values with -f (--values), or the name and namespace that the chart wants with --release-name and " +
    "-n, or add a sample that it renders to api/samples. Helm has no cluster here, so `lookup` finds nothing."
  );
}

/** Copies a chart, with what its links lead to, and makes changes to the copy. Their paths are those of the original. */
export async function copyChart(dir: string, copy: string, changes: readonly FileChange[]): Promise<void> {
  try {
    const filter = (path: string): boolean => ![".git", "node_modules"].includes(basename(path));
    await cp(dir, copy, { recursive: true, dereference: true, filter });
  } catch (cause) {
    throw new CozyschemaError("file", `cannot copy the chart: ${messageOf(cause)}`, { location: { file: dir }, cause });
  }
  await writeFiles(changes.map(({ path, content }) => ({ path: join(copy, relative(dir, path)), content })));
}
