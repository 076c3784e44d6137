import { type Command, Option } from "commander";
import { type InitOptions, planInit } from "../../authoring/init/init.js";
import { addExamples } from "../flags.js";
import { printNotes, writeAndList } from "../written-files.js";

export function configure(command: Command): void {
  command
    .description("Write a package's api/ folder from a chart's values.schema.json or values.yaml, or from a CRD.")
    .argument("<dir>", "the chart, or the folder for a CRD's package")
    .option("--definition <file>", "the chart's ApplicationDefinition, if it is not in a usual place")
    .option("--guard", "also give the chart a guard, which makes a later rollback safe")
    .addOption(new Option("--crd <file>", "adopt this CRD, with all its versions").conflicts(["definition", "guard"]))
    .action(async (dir: string, options: InitOptions) => {
      const { files, notes } = await planInit(dir, options);
      await writeAndList(files);
      printNotes(notes);
    });
  addExamples(
    command,
    "cozyschema init charts/shop",
    "cozyschema init charts/shop --definition definitions/shop.yaml",
    "cozyschema init queue --crd config/queues.yaml",
  );
}
