import { type Command, Option } from "commander";
import { type InitOptions, planInit } from "../../authoring/init/init.js";
import { cozystackProjectFile } from "../../authoring/project/cozystack-project.js";
import { findCharts, isPackage } from "../../authoring/project/find-packages.js";
import { planEach, refuseForSeveral } from "../each-package.js";
import { addExamples } from "../flags.js";
import { printNotice } from "../output.js";
import { printNotes, writeAndList } from "../written-files.js";

export function configure(command: Command): void {
  command
    .description("Write a package's api/ folder from a chart's values.schema.json or values.yaml, or from a CRD.")
    .argument("<dir...>", "charts or folders of charts, or the folder for a CRD's package")
    .option("--definition <file>", "the chart's ApplicationDefinition, if it is not in a usual place")
    .option("--guard", "also give the chart a guard, which makes a later rollback safe")
    .addOption(
      new Option("--standalone", "the chart's users run helm install themselves; change nothing for them").conflicts([
        "definition",
        "crd",
      ]),
    )
    .addOption(new Option("--crd <file>", "adopt this CRD, with all its versions").conflicts(["definition", "guard"]))
    .option("--kind <kind>", "with --crd, adopt only this one of the file's CRDs")
    .action(init);
  addExamples(
    command,
    "cozyschema init charts/shop",
    "cozyschema init packages --guard",
    "cozyschema init charts/shop --standalone",
    "cozyschema init charts/shop --definition definitions/shop.yaml",
    "cozyschema init queue --crd config/queues.yaml",
  );
}

async function init(given: string[], options: InitOptions): Promise<void> {
  const found = options.crd === undefined ? await findCharts(given) : { dirs: given, isSeveral: given.length > 1 };
  refuseForSeveral(found, { definition: options.definition, crd: options.crd });
  const dirs: string[] = [];
  for (const dir of found.dirs) {
    const isSkipped = found.isSeveral && (await isPackage(dir));
    if (!isSkipped) dirs.push(dir);
  }
  const { files, notes } = await planEach({ ...found, dirs }, (dir) => planInit(dir, options));
  const projectFile = dirs[0] === undefined ? undefined : await cozystackProjectFile(dirs[0]);
  await writeAndList(projectFile ? [...files, projectFile] : files);
  printNotes(notes);
  const skipped = found.dirs.length - dirs.length;
  if (found.isSeveral) printNotice(`Adopted ${dirs.length} charts; ${skipped} were packages already.`);
}
