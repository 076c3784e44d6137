import type { Command } from "commander";
import { drawDot, drawMermaid, treeRows } from "../../relations/draw.js";
import { parseObjectName } from "../../relations/kind-names.js";
import { readTree, type Tree, treeOfManifests } from "../../relations/tree.js";
import { addClusterFlags, type ClusterFlags, connect } from "../cluster.js";
import { addExamples, outputFlag } from "../flags.js";
import { manifestsFlag, readManifestFiles } from "../manifests.js";
import { print, printable, printJson, printTable, printWarnings } from "../output.js";

interface TreeFlags extends ClusterFlags {
  filename?: string[];
  up?: boolean;
  output: "text" | "json" | "mermaid" | "dot";
}

export function configure(command: Command): void {
  command
    .argument("<kind/name>", "the object, with its kind as kubectl takes it")
    .option("--up", "show what the object belongs to instead")
    .addOption(manifestsFlag())
    .addOption(outputFlag("text", "json", "mermaid", "dot"));
  addClusterFlags(command).action(showTree);
  addExamples(
    command,
    "cozyschema tree postgres/db -n tenant-a",
    "cozyschema tree pod/postgres-db-1 -n tenant-a --up",
    "cozyschema tree deploy/web -f backup/ -o mermaid",
  );
}

async function showTree(object: string, flags: TreeFlags): Promise<void> {
  // A name that is not KIND/NAME is refused before anything is read.
  parseObjectName(object);
  const { root, warnings } = await findTree(object, flags);
  printWarnings(warnings);
  if (flags.output === "text") printTable(treeRows(root));
  else if (flags.output === "json") printJson(root);
  else print(printable(flags.output === "dot" ? drawDot(root, flags) : drawMermaid(root, flags)));
}

async function findTree(object: string, flags: TreeFlags): Promise<Tree> {
  if (flags.filename === undefined) {
    const { client, namespace } = connect(flags);
    return readTree(client, object, { ...flags, namespace });
  }
  const files = await readManifestFiles(flags.filename);
  const values = files.flatMap(({ documents }) => documents.map(({ value }) => value));
  return treeOfManifests(values, object, flags);
}
