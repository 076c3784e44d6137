import type { Command } from "commander";
import { createTwoFilesPatch, FILE_HEADERS_ONLY } from "diff";
import { type BuildOptions, planBuild } from "../../authoring/build/build.js";
import type { GeneratedFile } from "../../authoring/files/generated-file.js";
import { addExamples } from "../flags.js";
import { print, printable, printNotice } from "../output.js";
import { printNotes, writeAndList } from "../written-files.js";

export function configure(command: Command): void {
  command
    .description("Write the ApplicationDefinition, values.schema.json, the guard and the chart's annotation from api/.")
    .argument("<dir>", "the package")
    .option("--definition <file>", "the ApplicationDefinition to update, if it is not in a usual place")
    .option("--check", "write nothing; show a diff and exit 1 if a file is stale")
    .option("--import <file>", "first take the storage version's schema from this JSON Schema")
    .option("--guard", "give the chart a guard though it has only one version")
    .option("--no-guard", "take such a guard out again")
    .action(async (dir: string, options: BuildOptions & { check?: boolean }) => {
      const { stale, notes } = await planBuild(dir, options);
      printNotes(notes);
      if (stale.length === 0) return printNotice("The generated files are up to date.");
      if (!options.check) return writeAndList(stale);
      for (const file of stale) print(printable(diffOf(file)));
      printNotice(
        `error: ${stale.length === 1 ? "1 file is" : `${stale.length} files are`} stale; run cozyschema build`,
      );
      process.exitCode = 1;
    });
  addExamples(
    command,
    "cozyschema build examples/postgres",
    "cozyschema build examples/postgres --check",
    "cozyschema build packages/apps/redis --import packages/apps/redis/values.schema.json",
  );
}

function diffOf({ path, before, after }: GeneratedFile): string {
  const name = (text: string | undefined): string => (text === undefined ? "/dev/null" : path);
  const lines = (text = ""): string => text.replaceAll("\r\n", "\n");
  const options = { context: 3, headerOptions: FILE_HEADERS_ONLY };
  return createTwoFilesPatch(name(before), name(after), lines(before), lines(after), undefined, undefined, options);
}
