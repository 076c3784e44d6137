import type { Command } from "commander";
import { type BuildOptions, planBuild } from "../../authoring/build/build.js";
import type { GeneratedFile } from "../../authoring/files/generated-file.js";
import { findPackages } from "../../authoring/project/find-packages.js";
import { planEach, refuseForSeveral } from "../each-package.js";
import { printDiff } from "../file-diff.js";
import { addExamples } from "../flags.js";
import { printNotice } from "../output.js";
import { printNotes, writeAndList } from "../written-files.js";

export function configure(command: Command): void {
  command
    .description(
      "Write the ApplicationDefinition, values.schema.json, the guard and the other generated files from api/.",
    )
    .argument("<dir...>", "packages, or folders of packages")
    .option("--definition <file>", "the ApplicationDefinition to update, if it is not in a usual place")
    .option("--check", "write nothing; show a diff and exit 1 if a file is stale")
    .option("--import <file>", "first take the storage version's schema from this JSON Schema")
    .option("--guard", "give the chart a guard though it has only one version")
    .option("--no-guard", "take such a guard out again")
    .option("--cozystack", "from now on, deliver the versions in an ApplicationVersions, for a live Cozystack")
    .option("--no-cozystack", "deliver them inside the ApplicationDefinition again")
    .action(build);
  addExamples(
    command,
    "cozyschema build examples/postgres",
    "cozyschema build examples --check",
    "cozyschema build packages/apps/postgres --cozystack",
    "cozyschema build packages/apps/redis --import packages/apps/redis/values.schema.json",
  );
}

async function build(given: string[], options: BuildOptions & { check?: boolean }): Promise<void> {
  const selection = await findPackages(given);
  refuseForSeveral(selection, { definition: options.definition, import: options.import });
  const { files: stale, notes } = await planEach(selection, async (dir) => {
    const plan = await planBuild(dir, options);
    return { files: plan.stale, current: plan.current, notes: plan.notes };
  });
  printNotes(notes);
  if (stale.length === 0) return printNotice("The generated files are up to date.");
  if (options.check) return reportStale(stale);
  await writeAndList(stale);
  if (selection.isSeveral) printNotice(`Built ${selection.dirs.length} packages; ${stale.length} files changed.`);
}

function reportStale(stale: readonly GeneratedFile[]): void {
  for (const file of stale) printDiff(file);
  const subject = stale.length === 1 ? "1 file is" : `${stale.length} files are`;
  printNotice(`error: ${subject} stale; run cozyschema build`);
  process.exitCode = 1;
}
