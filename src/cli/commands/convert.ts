import type { Command } from "commander";
import { convertFile, type ConvertedFile } from "../../authoring/convert/convert-file.js";
import { readIdentity } from "../../authoring/convert/identity.js";
import { readInputs, STDIN } from "../../authoring/convert/inputs.js";
import { toFileChanges, toJsonValue, toYamlStream } from "../../authoring/convert/output.js";
import type { Remark } from "../../authoring/convert/report.js";
import { openPackage } from "../../definitions/package.js";
import { CozyschemaError } from "../../values/errors.js";
import { addExamples, outputFlag } from "../flags.js";
import { print, printable, printJson, printNotice } from "../output.js";

interface Flags {
  from?: string;
  to?: string;
  output: string;
  inPlace?: boolean;
}

export function configure(command: Command): void {
  command
    .argument("<dir>", "the package")
    .argument("<file...>", "values files, manifests or folders; - is standard input")
    .option("--from <version>", "the version of documents that do not state theirs")
    .option("--to <version>", "the version to convert to (default: the storage version)")
    .addOption(outputFlag("yaml", "json").conflicts("inPlace"))
    .option("--in-place", "rewrite the files, keeping their comments and leaving out defaults")
    .action(convert);
  addExamples(
    command,
    "cozyschema convert postgres values.yaml --from v1alpha1 --to v1",
    "cozyschema convert postgres tenants/ --in-place",
  );
}

async function convert(dir: string, paths: string[], { from, to, output, inPlace = false }: Flags): Promise<void> {
  if (inPlace && paths.includes(STDIN))
    throw new CozyschemaError("usage", "--in-place needs files, not standard input");
  const pkg = await openPackage(dir);
  const { converter } = pkg;
  const job = {
    converter,
    identity: await readIdentity(pkg),
    from: from === undefined ? undefined : converter.version(from).name,
    to: converter.version(to ?? converter.storageVersion).name,
    inPlace,
  };
  const remarks: Remark[] = [];
  const inputs = await readInputs(paths, () => process.stdin);
  const files = inputs.flatMap((input) => convertFile(input, job, remarks) ?? []);
  for (const { severity, message } of remarks) printNotice(printable(`${severity}: ${message}`));
  if (remarks.some(({ severity }) => severity === "error")) {
    if (inPlace) printNotice("No file was changed.");
    process.exitCode = 1;
    return;
  }
  if (!files.some(({ documents }) => documents.some(({ result }) => result))) {
    printNotice(printable(`warning: found no ${job.identity.kind}, no HelmRelease of one and no values to convert`));
  }
  if (inPlace) await rewrite(files);
  else if (output === "json") printJson(toJsonValue(files));
  else if (files.length > 0) print(toYamlStream(files));
}

async function rewrite(files: readonly ConvertedFile[]): Promise<void> {
  const { writeFiles } = await import("../../authoring/files/write-files.js");
  const changes = await toFileChanges(files);
  await writeFiles(changes);
  for (const { path } of changes) print(printable(`converted ${path}`));
}
