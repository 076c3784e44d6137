import type { Command } from "commander";
import { conversionCrd } from "../../definitions/crds/conversion.js";
import { definitionCrd } from "../../definitions/crds/definition.js";
import { revisionCrd } from "../../definitions/crds/revision.js";
import { writeYaml } from "../../values/yaml/index.js";
import { addExamples, outputFlag } from "../flags.js";
import { print, printJson } from "../output.js";

const crds = [definitionCrd, revisionCrd, conversionCrd];

export function configure(command: Command): void {
  addExamples(command, "cozyschema crds | kubectl apply --server-side --force-conflicts -f -")
    .addOption(outputFlag("yaml", "json"))
    .action(({ output }: { output: string }) => {
      if (output === "json") printJson({ apiVersion: "v1", kind: "List", items: crds });
      else print(crds.map((crd) => `---\n${writeYaml(crd, { sortKeys: false })}`).join(""));
    });
}
