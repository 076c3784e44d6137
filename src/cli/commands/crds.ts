import type { Command } from "commander";
import { conversionCrd } from "../../definitions/crds/conversion.js";
import { definitionCrd } from "../../definitions/crds/definition.js";
import { revisionCrd } from "../../definitions/crds/revision.js";
import { rolloutCrd } from "../../definitions/crds/rollout.js";
import { versionsCrd } from "../../definitions/crds/versions.js";
import { writeYaml } from "../../values/yaml/index.js";
import { addExamples, outputFlag } from "../flags.js";
import { print, printJson } from "../output.js";

const ALONE = [definitionCrd, revisionCrd, conversionCrd];
const BESIDE_COZYSTACK = [versionsCrd, rolloutCrd, revisionCrd, conversionCrd];

export function configure(command: Command): void {
  addExamples(
    command,
    "cozyschema crds | kubectl apply --server-side --force-conflicts -f -",
    "cozyschema crds --cozystack | kubectl apply --server-side -f -",
  )
    .option("--cozystack", "for a live Cozystack: only our own CRDs, and not that of its definitions")
    .addOption(outputFlag("yaml", "json"))
    .action(({ output, cozystack }: { output: string; cozystack?: boolean }) => {
      const crds = cozystack ? BESIDE_COZYSTACK : ALONE;
      if (output === "json") printJson({ apiVersion: "v1", kind: "List", items: crds });
      else print(crds.map((crd) => `---\n${writeYaml(crd, { sortKeys: false })}`).join(""));
    });
}
