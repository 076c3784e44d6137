import type { Command } from "commander";
import { listComponents } from "../../relations/components.js";
import { componentRows } from "../../relations/draw.js";
import { addClusterFlags, type ClusterFlags, connect } from "../cluster.js";
import { addExamples, outputFlag } from "../flags.js";
import { printable, printJson, printNotice, printTable, printWarnings } from "../output.js";

interface ComponentsFlags extends ClusterFlags {
  output: "text" | "json";
}

export function configure(command: Command): void {
  command.argument("<name>", "an Application of app.k8s.io").addOption(outputFlag("text", "json"));
  addClusterFlags(command).action(showComponents);
  addExamples(command, "cozyschema components wordpress -n blog");
}

async function showComponents(name: string, flags: ComponentsFlags): Promise<void> {
  const { client, namespace } = connect(flags);
  const list = await listComponents(client, name, { ...flags, namespace });
  printWarnings(list.warnings);
  if (flags.output === "json") printJson(list);
  else if (list.components.length > 0) printTable(componentRows(list.components));
  else printNotice(printable(`Found no components of Application/${name}.`));
}
