import type { Command } from "commander";
import { planViews } from "../../authoring/views/plan-views.js";
import { addExamples } from "../flags.js";
import { printable, printNotice } from "../output.js";
import { printNotes, writeAndList } from "../written-files.js";

export function configure(command: Command): void {
  command
    .argument("<dir>", "the package")
    .argument("[versions...]", "the versions to write a view for (default: all that are served)")
    .action(view);
  addExamples(command, "cozyschema view postgres", "cozyschema view postgres v1");
}

async function view(dir: string, versions: string[]): Promise<void> {
  const { files, notes, problems } = await planViews(dir, versions);
  await writeAndList(files);
  printNotes(notes);
  for (const problem of problems) printNotice(`error: ${printable(problem)}`);
  if (problems.length > 0) process.exitCode = 1;
  else if (files.length === 0) printNotice("The views fit their schemas. Nothing was changed.");
  else
    printNotice(printable(`See the forms with \`cozyschema ui ${dir}\`, and deliver them with \`cozyschema build\`.`));
}
