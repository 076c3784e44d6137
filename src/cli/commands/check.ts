import type { Command } from "commander";
import { type CheckOptions, checkPackage } from "../../authoring/check/check.js";
import { type CheckFinding, isError } from "../../authoring/check/finding.js";
import { reportAsAnnotations, reportAsJson, reportAsText } from "../../authoring/check/report.js";
import type { OpenPackage } from "../../definitions/package.js";
import { addExamples, outputFlag, repeatable, wholeNumber } from "../flags.js";
import { print, printable, printJson } from "../output.js";
import { groupFlag } from "../server-flags.js";

interface Flags extends CheckOptions {
  output: string;
  live?: boolean;
  kubeconfig?: string;
  context?: string;
  group: string;
}

export function configure(command: Command): void {
  command
    .description("Prove a package's schemas and conversions, and its chart if it has one. Exits 1 on an error.")
    .argument("<dir>", "the package")
    .option("--against <git-ref>", "also report breaking changes and changed manifests since this revision")
    .option("--count <n>", "how many values to generate for each version", wholeNumber(1, 1_000_000), 1000)
    .option("--seed <n>", "the seed of those values", wholeNumber(0, 2 ** 31 - 1), 1)
    .option("-f, --values <file>", "platform values to render with; may be repeated", repeatable)
    .option("--release-name <name>", 'the release to render as (default: the definition\'s prefix and "sample")')
    .option("-n, --namespace <name>", "the namespace to render in", "tenant-sample")
    .option("--definition <file>", "the ApplicationDefinition, if it is not in a usual place")
    .option("--live", "also refuse to retire a version that a cluster still needs")
    .option("--kubeconfig <file>", "with --live, the kubeconfig file (default: $KUBECONFIG or ~/.kube/config)")
    .option("--context <name>", "with --live, the kubeconfig context (default: the current one)")
    .addOption(groupFlag())
    .addOption(outputFlag("text", "json", "github"))
    .action(async (dir: string, options: Flags) => {
      const report = await checkPackage(dir, options);
      if (options.live && report.pkg) report.findings.push(...(await checkLive(report.pkg, options)));
      if (options.output === "json") printJson(reportAsJson(report));
      else print(printable(options.output === "github" ? reportAsAnnotations(report) : reportAsText(report)));
      if (report.findings.some(isError)) process.exitCode = 1;
    });
  addExamples(
    command,
    "cozyschema check examples/postgres",
    "cozyschema check packages/apps/redis --values platform.yaml --against origin/main -o github",
    "cozyschema check packages/apps/redis --live",
  );
}

async function checkLive(pkg: OpenPackage, { kubeconfig, context, group }: Flags): Promise<CheckFinding[]> {
  // Most checks need no cluster, and should not pay for loading its code.
  const { connect } = await import("../cluster.js");
  const { findRetirementObstacles } = await import("../../migration/retirement.js");
  const findings = await findRetirementObstacles(connect({ kubeconfig, context }).client, { pkg, group });
  return findings.map((finding) => ({ ...finding, rule: "retirement" }));
}
