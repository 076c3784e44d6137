import type { Command } from "commander";
import { type InitOptions, planInit } from "../../authoring/init/init.js";
import { addExamples } from "../flags.js";
import { printNotes, writeAndList } from "../written-files.js";

export function configure(command: Command): void {
  command
    .description("Write api/v1alpha1.yaml from a chart's values.schema.json, or from its values.yaml.")
    .argument("<dir>", "the chart")
    .option("--definition <file>", "the chart's ApplicationDefinition, if it is not in a usual place")
    .option("--guard", "also give the chart a guard, which makes a later rollback safe")
    .action(async (dir: string, options: InitOptions) => {
      const { files, notes } = await planInit(dir, options);
      await writeAndList(files);
      printNotes(notes);
    });
  addExamples(command, "cozyschema init charts/shop", "cozyschema init charts/shop --definition definitions/shop.yaml");
}
