import { existsSync } from "node:fs";
import { stat } from "node:fs/promises";
import { join } from "node:path";
import { type LocalChart, readChart } from "../../authoring/chart.js";
import { joinDefinition } from "../../definitions/application-versions.js";
import { definitionOf, findDefinition } from "../../definitions/definition-file.js";
import { parseDefinition } from "../../definitions/definition.js";
import { openPackage } from "../../definitions/package.js";
import { readTextFile } from "../../definitions/text-file.js";
import type { Definition } from "../../definitions/types.js";
import { CozyschemaError } from "../../errors/errors.js";
import { stringAt } from "../../values/path.js";
import { isMap } from "../../values/value.js";
import { parseYamlDocuments } from "../../values/yaml/index.js";
import { openLocalChart } from "./chart-folders.js";

/** What `migrate --dry-run --package` is to try. */
export interface Candidate {
  definition: Definition;
  chart: LocalChart | undefined;
  isForCozystack: boolean;
}

/** Reads a package's folder, a packaged chart, or a file with a rendered definition. */
export async function openCandidate(
  path: string,
  { installed, scratch }: { installed: readonly Definition[]; scratch: string },
): Promise<Candidate> {
  const stats = await stat(path).catch(() => undefined);
  if (!stats?.isFile()) return fromPackage(path);
  if (!/\.(tgz|tar\.gz)$/.test(path)) return fromManifests(path, installed);

  const chart = await openLocalChart(path, scratch);
  if (existsSync(join(chart.dir, "api"))) return fromPackage(chart.dir);
  const detail = "has no api/, which its .helmignore may keep out; give its definition here, and it to --chart";
  throw new CozyschemaError("invalid-package", detail, { location: { file: path } });
}

async function fromPackage(dir: string): Promise<Candidate> {
  const pkg = await openPackage(dir);
  return { definition: await definitionOf(pkg), chart: await readChart(dir), isForCozystack: pkg.mode === "cozystack" };
}

/** An ApplicationVersions goes with the definition in the same file, or else with the one that is installed. */
async function fromManifests(file: string, installed: readonly Definition[]): Promise<Candidate> {
  const text = (await readTextFile(file))?.text ?? "";
  const documents = parseYamlDocuments(text, file).filter(isMap);
  const ofKind = (kind: string): typeof documents => documents.filter((document) => document.kind === kind);
  const definitions = ofKind("ApplicationDefinition");
  const [versions, ...others] = ofKind("ApplicationVersions");
  if (definitions.length > 1 || others.length > 0) {
    throw new CozyschemaError("usage", "holds several kinds; give a file with one", { location: { file } });
  }
  const name = stringAt(versions, "metadata", "name") ?? "";
  const live = definitions.length === 0 ? installed.find((definition) => definition.name === name) : undefined;
  const base = live?.object ?? findDefinition(text, file, name);
  const definition = parseDefinition(versions ? joinDefinition(base, versions) : base);
  return { definition, chart: undefined, isForCozystack: versions !== undefined };
}
