import { existsSync } from "node:fs";
import { mkdir, readdir, stat } from "node:fs/promises";
import { join } from "node:path";
import { readDefinition } from "../../definitions/definition-file.js";
import { type OpenPackage, openPackage } from "../../definitions/package.js";
import { DEFAULT_GROUP } from "../../releases/identity.js";
import { CozyschemaError, messageOf } from "../../errors/errors.js";
import { stringAt } from "../../values/path.js";
import { readChart, subchartKeys } from "../chart.js";
import { readCrd } from "../crd/crd-file.js";
import { withScratchFolder } from "../files/interruption.js";
import { readProjectSettings } from "../project/project-file.js";
import { runHelm } from "./helm-client.js";
import type { Identity } from "./identity.js";
import type { ConvertJob } from "./job.js";

export interface OpenChartOptions {
  /** The API group of the package's applications. */
  group?: string | undefined;
  /** For `helm pull`. */
  chartVersion?: string | undefined;
  repo?: string | undefined;
}

type OpenChart = Pick<ConvertJob, "converter" | "identity">;

/** `repo/name`, `oci://…` or the URL of an archive, as opposed to a path such as `./name` or `a/b/c`. */
const PULL_REFERENCE = /^(?:\w[\w.-]*\/\w[\w.-]*|(?:oci|https?):\/\/.+)$/;
const ARCHIVE = /\.(?:tgz|tar\.gz)$/;

/** Opens a package's folder, a chart's archive, or whatever `helm pull` takes. */
export async function openChart(chart: string, options: OpenChartOptions): Promise<OpenChart> {
  const found = options.repo === undefined ? await stat(chart).catch(() => undefined) : undefined;
  if (found === undefined && (options.repo !== undefined || PULL_REFERENCE.test(chart))) {
    return withScratchFolder("cozyschema-chart-", async (scratch) =>
      openArchive(await pull(chart, scratch, options), { ...options, name: chart, scratch }),
    );
  }
  if (options.chartVersion !== undefined) {
    throw new CozyschemaError("usage", `--chart-version is for a chart in a repository, and ${chart} is a path`);
  }
  if (found?.isFile() && ARCHIVE.test(chart)) {
    return withScratchFolder("cozyschema-chart-", (scratch) =>
      openArchive(chart, { ...options, name: chart, scratch }),
    );
  }
  return openFolder(chart, { group: options.group ?? (await readProjectSettings(chart)).group });
}

async function pull(reference: string, scratch: string, { chartVersion, repo }: OpenChartOptions): Promise<string> {
  const flags = [`--destination=${scratch}`];
  if (chartVersion !== undefined) flags.push(`--version=${chartVersion}`);
  if (repo !== undefined) flags.push(`--repo=${repo}`);
  await runHelm(["pull", ...flags, "--", reference]).catch((cause: unknown) => {
    const detail = `no such folder or file, and it cannot be pulled: ${messageOf(cause)}`;
    throw new CozyschemaError("file", detail, { location: { file: reference }, cause });
  });
  const [archive = ""] = await readdir(scratch);
  return join(scratch, archive);
}

async function openArchive(
  archive: string,
  { name, scratch, ...options }: OpenChartOptions & { name: string; scratch: string },
): Promise<OpenChart> {
  const refuse = (detail: string, cause?: unknown): never => {
    throw new CozyschemaError("file", detail, { location: { file: name }, cause });
  };
  const dir = join(scratch, "chart");
  await mkdir(dir);
  const { extract } = await import("tar");
  // A chart is plain files under one folder. Links are left out, as Helm never packs any.
  await extract({ file: archive, cwd: dir, strip: 1, strict: true, filter: (_, entry) => isPlainFile(entry) }).catch(
    (cause: unknown) => refuse(`is not the archive of a chart: ${messageOf(cause)}`, cause),
  );
  if (!existsSync(join(dir, "api"))) {
    refuse("this chart has no api/ folder, so it cannot convert values; name the version that you are upgrading to");
  }
  return openFolder(dir, options).catch((cause: unknown) => {
    if (!(cause instanceof CozyschemaError)) throw cause;
    throw new CozyschemaError(cause.code, cause.message.replaceAll(dir, name), { cause });
  });
}

function isPlainFile(entry: object): boolean {
  return "type" in entry && entry.type === "File";
}

async function openFolder(dir: string, options: OpenChartOptions): Promise<OpenChart> {
  const pkg = await openPackage(dir);
  return { converter: pkg.converter, identity: await readIdentity(pkg, options.group) };
}

export async function readIdentity(pkg: OpenPackage, group = DEFAULT_GROUP): Promise<Identity> {
  const crd = await readCrd(pkg);
  if (crd !== undefined) {
    const { spec } = crd;
    const kind = stringAt(spec, "names", "kind") ?? pkg.name;
    return { names: [], group: stringAt(spec, "group") ?? "", kind, chartRef: undefined, form: "crd", subcharts: [] };
  }
  const chart = await readChart(pkg.dir);
  const definition = pkg.mode === "standalone" ? undefined : await readDefinition(pkg);
  return {
    names: [...new Set([pkg.name, chart?.name ?? pkg.name])],
    group,
    kind: stringAt(definition, "spec", "application", "kind") ?? pkg.name,
    chartRef: stringAt(definition, "spec", "release", "chartRef", "name"),
    chartVersion: stringAt(chart?.metadata, "version"),
    form: pkg.mode === "standalone" ? "standalone" : "application",
    subcharts: chart ? await subchartKeys(chart) : [],
  };
}
