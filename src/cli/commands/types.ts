import type { Command } from "commander";
import { writeTypes } from "../../authoring/types/typescript.js";
import { openPackage } from "../../definitions/package.js";
import { addExamples } from "../flags.js";
import { print } from "../output.js";

export function configure(command: Command): void {
  addExamples(command, "cozyschema types examples/hypervisor > hypervisor.ts")
    .argument("<dir>", "the package")
    .action(async (dir: string) => {
      const { name, converter } = await openPackage(dir);
      print(writeTypes(name, converter.versions));
    });
}
