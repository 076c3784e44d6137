import { type Command, Option } from "commander";
import { convertAll } from "../../authoring/convert/convert-all.js";
import type { DraftFile } from "../../authoring/convert/draft.js";
import { readReleaseValues } from "../../authoring/convert/helm-client.js";
import { type OpenChartOptions, openChart } from "../../authoring/convert/open-chart.js";
import { hasChanges, toJsonValue, toYamlStream } from "../../authoring/convert/output.js";
import { readInputs, readSurroundings, STDIN } from "../../authoring/convert/read-inputs.js";
import { distinctRemarks } from "../../authoring/convert/report.js";
import type { Workspace } from "../../authoring/convert/workspace.js";
import { CozyschemaError } from "../../errors/errors.js";
import { addExamples, outputFlag } from "../flags.js";
import { print, printable, printJson, printNotice } from "../output.js";

interface ConvertFlags extends OpenChartOptions {
  from?: string;
  to?: string;
  output: string;
  inPlace?: boolean;
  dryRun?: boolean;
  sparse?: boolean;
  layered?: boolean;
  release?: string;
  namespace?: string;
}

export function configure(command: Command): void {
  const sparse = new Option("--sparse", "print what --in-place would write");
  const release = new Option("--release <name>", "instead of files, convert the values of this installed Helm release");
  command
    .argument("<chart>", "the package: a folder, a .tgz, or a reference that helm pull takes")
    .argument("[file...]", "values files, manifests or folders; - is standard input")
    .option("--from <version>", "the version of documents that neither state theirs nor show it by their keys")
    .option("--to <version>", "the version to convert to (default: the storage version)")
    .addOption(outputFlag("yaml", "json").conflicts(["inPlace", "dryRun"]))
    .option("--in-place", "rewrite the files, keeping their comments and leaving out defaults")
    .option("--dry-run", "write nothing; show what --in-place would change as a diff")
    .addOption(sparse.conflicts(["inPlace", "dryRun"]))
    .option("--layered", "the values files are the -f files of one release, in this order")
    .addOption(release.conflicts(["inPlace", "layered"]))
    .option("-n, --namespace <name>", "the namespace of that release (default: Helm's)")
    .option("--chart-version <version>", "the version of the chart to pull (default: the latest)")
    .option("--repo <url>", "the repository to pull the chart from")
    .option("--group <name>", "the API group of the package's applications (default: apps.cozystack.io)")
    .action(convert);
  addExamples(
    command,
    "cozyschema convert postgres values.yaml --from v1alpha1 --to v1",
    "cozyschema convert shop-2.0.0.tgz base.yaml prod.yaml --layered --in-place",
    "cozyschema convert example/shop clusters/ --dry-run",
    "cozyschema convert example/shop --release shop -n retail > values.yaml",
  );
}

async function convert(chart: string, paths: string[], flags: ConvertFlags): Promise<void> {
  const workspace = await convertInputs(chart, paths, flags);
  const { files, embedded, remarks, job } = workspace;
  const hasErrors = (): boolean => remarks.some(({ severity }) => severity === "error");
  const needsText = job.isSparse && flags.output !== "json";
  const texts = new Map<DraftFile, string>();
  if (!hasErrors() && (needsText || embedded.some(hasChanges))) {
    // The editor loads a YAML library, which printing does without.
    const { rewriteDraft, storeEmbeddedFiles } = await import("../../authoring/convert/rewrite.js");
    storeEmbeddedFiles(workspace);
    for (const file of needsText ? files : []) texts.set(file, rewriteDraft(file));
  }

  for (const { severity, message } of distinctRemarks(remarks)) printNotice(printable(`${severity}: ${message}`));
  if (hasErrors()) {
    if (flags.inPlace) printNotice("No file was changed.");
    process.exitCode = 1;
    return;
  }
  if (!workspace.hasFoundValues && remarks.length === 0) {
    printNotice(printable(`warning: found no ${job.identity.kind}, no HelmRelease of one and no values to convert`));
  }

  const changed = [...texts].filter(([{ input }, text]) => text !== input.text);
  const shown = files.filter((file) => workspace.isShown(file));
  if (flags.dryRun) await showDiffs(changed);
  else if (flags.inPlace) await writeTexts(changed);
  else if (flags.output === "json") printJson(toJsonValue(shown));
  else if (shown.length > 0) print(needsText ? joinTexts(shown, texts) : toYamlStream(shown));
}

async function convertInputs(chart: string, paths: string[], flags: ConvertFlags): Promise<Workspace> {
  const { release, namespace, from, to } = flags;
  const refuse = (detail: string): never => {
    throw new CozyschemaError("usage", detail);
  };
  if (release === undefined && paths.length === 0) refuse("name the files to convert, or a release with --release");
  if (release !== undefined && paths.length > 0) refuse("give files or --release, not both");
  if (release === undefined && namespace !== undefined) refuse("--namespace is for --release");
  if (flags.inPlace && paths.includes(STDIN)) refuse("--in-place needs files, not standard input");

  const { converter, identity } = await openChart(chart, flags);
  const job = {
    converter,
    identity,
    from: from === undefined ? undefined : converter.version(from).name,
    to: converter.version(to ?? converter.storageVersion).name,
    isSparse: Boolean(flags.inPlace ?? flags.dryRun ?? flags.sparse ?? release),
    isLayered: flags.layered === true,
  };
  if (release !== undefined) return convertAll([await readReleaseValues(release, namespace)], job);

  const inputs = await readInputs(paths, () => process.stdin);
  if (job.isLayered && inputs.some(({ isFound }) => isFound)) refuse("--layered needs files in order, not a folder");
  const { programs, charts } = await readSurroundings(paths);
  const unread = charts.filter((file) => !inputs.some(({ absolutePath }) => absolutePath === file.absolutePath));
  return convertAll([...inputs, ...unread], job, programs);
}

/** One file prints byte for byte. Several are one YAML stream, in which each says where it is from. */
function joinTexts(files: readonly DraftFile[], texts: ReadonlyMap<DraftFile, string>): string {
  const parts = files.map((file) => {
    const text = texts.get(file) ?? "";
    if (files.length === 1) return text;
    const body = text.replace(/^---[ \t]*\r?\n/, "");
    const escapedPath = JSON.stringify(file.input.path).slice(1, -1);
    const lineBreak = /[\r\n]$/.test(body) ? "" : "\n";
    return `---\n# Source: ${escapedPath}\n${body}${lineBreak}`;
  });
  return parts.join("");
}

async function showDiffs(changed: readonly [DraftFile, string][]): Promise<void> {
  const { printDiff } = await import("../file-diff.js");
  for (const [{ input }, after] of changed) printDiff({ path: input.path, before: input.text, after });
}

async function writeTexts(changed: readonly [DraftFile, string][]): Promise<void> {
  const { writeFiles } = await import("../../authoring/files/write-files.js");
  await writeFiles(changed.map(([{ input }, text]) => ({ path: input.path, content: input.encode(text) })));
  for (const [{ input }] of changed) print(printable(`converted ${input.path}`));
}
