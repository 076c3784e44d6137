import { isDeepStrictEqual } from "node:util";
import type { Command } from "commander";
import { checkProject, type ProjectOptions } from "../../authoring/check/check-project.js";
import type { CheckFinding } from "../../authoring/check/finding.js";
import {
  hasPassed,
  type CheckOutcome,
  reportAsAnnotations,
  reportAsJson,
  reportAsJunit,
  reportAsText,
} from "../../authoring/check/report.js";
import { findPackages } from "../../authoring/project/find-packages.js";
import type { ProjectSettings } from "../../authoring/project/project-file.js";
import type { OpenPackage } from "../../definitions/package.js";
import { CozyschemaError } from "../../errors/errors.js";
import { refuseForSeveral } from "../each-package.js";
import { addExamples, outputFlag, repeatable, wholeNumber } from "../flags.js";
import { createProgressBar } from "../fleet/progress-bar.js";
import { print, printable, printJson } from "../output.js";
import { groupFlag } from "../server-flags.js";

interface CheckFlags extends ProjectOptions {
  output: "text" | "json" | "github" | "junit";
  strict?: boolean;
  live?: boolean;
  kubeconfig?: string;
  context?: string;
  group: string;
}

export function configure(command: Command): void {
  command
    .description("Prove each package's schemas and conversions, and its chart if it has one. Exits 1 on an error.")
    .argument("<dir...>", "packages, or folders of packages")
    .option("--against <git-ref>", "also report breaking changes and changed manifests since this revision")
    .option("--changed", "with --against, skip the packages that are as they were")
    .option("--strict", "exit 1 on a warning too")
    .option("--count <n>", "how many values to generate for each version", wholeNumber(1, 1_000_000), 1000)
    .option(
      "--renders <n>",
      "with --against, the most generated values to render (default: 160)",
      wholeNumber(1, 10_000),
    )
    .option("--seed <n>", "the seed of those values", wholeNumber(0, 2 ** 31 - 1), 1)
    .option("-f, --values <file>", "platform values to render with; may be repeated", repeatable)
    .option("--release-name <name>", 'the release to render as (default: the definition\'s prefix and "sample")')
    .option("-n, --namespace <name>", 'the namespace to render in (default: "tenant-sample")')
    .option("--definition <file>", "the ApplicationDefinition, if it is not in a usual place")
    .option(
      "--live",
      "also refuse to retire a version that a cluster still needs, and try a CRD's conversions on its objects",
    )
    .option("--kubeconfig <file>", "with --live, the kubeconfig file (default: $KUBECONFIG or ~/.kube/config)")
    .option("--context <name>", "with --live, the kubeconfig context (default: the current one)")
    .addOption(groupFlag())
    .addOption(outputFlag("text", "json", "github", "junit"))
    .action(check);
  addExamples(
    command,
    "cozyschema check examples/postgres",
    "cozyschema check packages/apps/redis --values platform.yaml --against origin/main -o github",
    "cozyschema check packages --against origin/main --changed --strict",
    "cozyschema check packages/apps/redis --live",
  );
}

async function check(given: string[], flags: CheckFlags, command: Command): Promise<void> {
  if (flags.changed && flags.against === undefined) throw new CozyschemaError("usage", "--changed needs --against");
  const selection = await findPackages(given);
  refuseForSeveral(selection, { definition: flags.definition });
  const { dirs, isSeveral } = selection;

  // --group outranks the project's settings, which outrank the flag's default.
  const isGroupGiven = command.getOptionValueSource("group") !== "default";
  const checkMore = (pkg: OpenPackage, { group }: ProjectSettings): Promise<CheckFinding[]> =>
    checkLive(pkg, isGroupGiven || group === undefined ? flags : { ...flags, group });

  const bar = createProgressBar("Checking");
  const options = { ...flags, checkMore: flags.live ? checkMore : undefined, onProgress: bar.update };
  const reports = await checkProject(dirs, options).finally(bar.stop);
  const outcome = { reports, isSeveral, isStrict: flags.strict === true };
  printOutcome(outcome, flags.output);
  if (!hasPassed(outcome)) process.exitCode = 1;
}

function printOutcome(outcome: CheckOutcome, format: CheckFlags["output"]): void {
  if (format === "json") return printJson(reportAsJson(outcome));
  const write = { text: reportAsText, github: reportAsAnnotations, junit: reportAsJunit }[format];
  // Tools that read JSON or JUnit want a result for each package.
  print(printable(write(format === "junit" ? outcome : asOneReportIfAllFailAlike(outcome))));
}

/**
 * When one fault stops every package, as one in cozyschema.yaml does, there is nothing else to say of them. If it stops
 * only some, each keeps its report: unlike `build`, which lists faults, this gives a result for each package.
 */
function asOneReportIfAllFailAlike(outcome: CheckOutcome): CheckOutcome {
  const [first, ...others] = outcome.reports;
  if (first === undefined || first.pkg !== undefined || first.findings.length === 0) return outcome;
  const isShared = others.length > 0 && others.every(({ findings }) => isDeepStrictEqual(findings, first.findings));
  return isShared ? { ...outcome, reports: [first], isSeveral: false } : outcome;
}

async function checkLive(pkg: OpenPackage, { kubeconfig, context, group }: CheckFlags): Promise<CheckFinding[]> {
  // Most checks need no cluster, and should not pay for loading its code.
  const { connect } = await import("../cluster.js");
  const { client } = connect({ kubeconfig, context });
  if (pkg.crdFile !== undefined) {
    const { checkCrdInCluster } = await import("../check-live-crd.js");
    return checkCrdInCluster(client, pkg);
  }
  const { findRetirementObstacles } = await import("../../migration/retirement.js");
  const { findClients } = await import("../fleet/clients.js");
  const findings = await findRetirementObstacles(client, { pkg, group, findClients });
  return findings.map((finding) => ({ ...finding, rule: "retirement" }));
}
