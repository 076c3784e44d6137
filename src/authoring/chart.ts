import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { CozyschemaError } from "../errors/errors.js";
import { listAt, stringAt } from "../values/path.js";
import type { Values } from "../values/value.js";
import { parseValues } from "../values/yaml/index.js";
import { readTextFile } from "../definitions/text-file.js";

export interface LocalChart {
  dir: string;
  name: string;
  /** The content of Chart.yaml. */
  metadata: Values;
}

/** The Helm chart in a folder. A package need not have one. */
export async function readChart(dir: string): Promise<LocalChart | undefined> {
  const file = join(dir, "Chart.yaml");
  const text = (await readTextFile(file))?.text;
  if (text === undefined) return undefined;
  const metadata = parseValues(text, file);
  const name = stringAt(metadata, "name");
  if (!name) throw new CozyschemaError("invalid-package", "the chart has no name", { location: { file } });
  return { dir, name, metadata };
}

/** A chart's values.yaml, which is as good as empty when it is not there. */
export async function readValuesFile(dir: string): Promise<{ file: string; text: string; values: Values }> {
  const file = join(dir, "values.yaml");
  const text = (await readTextFile(file))?.text ?? "";
  return { file, text, values: parseValues(text, file) };
}

/** The keys of a chart's values that belong to its subcharts: those that it declares, and those unpacked in charts/. */
export async function subchartKeys({ dir, metadata }: LocalChart): Promise<string[]> {
  const declared = listAt(metadata, "dependencies");
  const keys = declared.flatMap((dependency) => stringAt(dependency, "alias") ?? stringAt(dependency, "name") ?? []);
  for (const folder of await readdir(join(dir, "charts")).catch(() => [])) {
    // An archive comes from a declaration, and Helm has its own words for a folder that is no chart.
    const name = (await readChart(join(dir, "charts", folder)).catch(() => undefined))?.name;
    if (name !== undefined && !declared.some((dependency) => stringAt(dependency, "name") === name)) keys.push(name);
  }
  return keys.sort();
}
