import type { Command } from "commander";
import { planBump } from "../../authoring/bump.js";
import { addExamples } from "../flags.js";
import { printable, printNotice } from "../output.js";
import { writeAndList } from "../written-files.js";

export function configure(command: Command): void {
  command
    .argument("<dir>", "the package")
    .argument("<version>", "the new storage version, such as v1")
    .option("--definition <file>", "the ApplicationDefinition to update, as for build")
    .action(bump);
  addExamples(command, "cozyschema bump postgres v1");
}

async function bump(dir: string, version: string, flags: { definition?: string }): Promise<void> {
  const { previous, files } = await planBump(dir, version, flags);
  await writeAndList(files);
  printNotice(
    `${version} is the storage version, and a copy of ${previous}. Change its schema, then draft the conversion:`,
  );
  printNotice(printable(`  cozyschema diff ${dir} --suggest --write`));
}
