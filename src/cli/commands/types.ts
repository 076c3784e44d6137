import { type Command, Option } from "commander";
import { readProjectSettings } from "../../authoring/project/project-file.js";
import { apiKindOf } from "../../authoring/types/go-kind.js";
import { writeGoTypes } from "../../authoring/types/go.js";
import { writeTypes } from "../../authoring/types/typescript.js";
import { openPackage } from "../../definitions/package.js";
import { addExamples } from "../flags.js";
import { print } from "../output.js";
import { groupFlag } from "../server-flags.js";

interface TypesFlags {
  lang: "ts" | "go";
  apiVersion?: string;
  package?: string;
  group: string;
  definition?: string;
}

export function configure(command: Command): void {
  command
    .argument("<dir>", "the package")
    .addOption(new Option("--lang <language>", "TypeScript or Go").choices(["ts", "go"]).default("ts"))
    .option("--api-version <version>", "print only this version")
    .option("--package <name>", "the name of the Go package (default: that version, or the package's name)")
    .option("--definition <file>", "the ApplicationDefinition, if it is not in a usual place")
    .addOption(groupFlag())
    .action(printTypes);
  addExamples(
    command,
    "cozyschema types examples/hypervisor > hypervisor.ts",
    "cozyschema types examples/postgres --lang go --api-version v1 > v1/types.go",
  );
}

async function printTypes(dir: string, flags: TypesFlags, command: Command): Promise<void> {
  const pkg = await openPackage(dir);
  const { apiVersion, definition } = flags;
  const versions = apiVersion === undefined ? pkg.converter.versions : [pkg.converter.version(apiVersion)];
  if (flags.lang === "ts") return print(writeTypes(pkg.name, versions));
  const isGroupGiven = command.getOptionValueSource("group") !== "default";
  const group = isGroupGiven ? flags.group : (await readProjectSettings(dir)).group;
  const kind = await apiKindOf(pkg, { group, definition });
  print(writeGoTypes({ ...kind, versions, packageName: flags.package ?? apiVersion ?? pkg.name }));
}
