import type { Command } from "commander";
import { type CheckOptions, checkPackage, isError } from "../../authoring/check/check.js";
import { reportAsAnnotations, reportAsJson, reportAsText } from "../../authoring/check/report.js";
import { addExamples, outputFlag, wholeNumber } from "../flags.js";
import { print, printable, printJson } from "../output.js";

export function configure(command: Command): void {
  command
    .description("Prove a package's schemas and conversions, and its chart if it has one. Exits 1 on an error.")
    .argument("<dir>", "the package")
    .option("--against <git-ref>", "also report breaking changes and changed manifests since this revision")
    .option("--count <n>", "how many values to generate for each version", wholeNumber(1, 1_000_000), 1000)
    .option("--seed <n>", "the seed of those values", wholeNumber(0, 2 ** 31 - 1), 1)
    .option("-f, --values <file>", "platform values to render with; may be repeated", (file, files: string[] = []) => [
      ...files,
      file,
    ])
    .option("--release-name <name>", 'the release to render as (default: the definition\'s prefix and "sample")')
    .option("-n, --namespace <name>", "the namespace to render in", "tenant-sample")
    .option("--definition <file>", "the ApplicationDefinition, if it is not in a usual place")
    .addOption(outputFlag("text", "json", "github"))
    .action(async (dir: string, options: CheckOptions & { output: string }) => {
      const report = await checkPackage(dir, options);
      if (options.output === "json") printJson(reportAsJson(report));
      else print(printable(options.output === "github" ? reportAsAnnotations(report) : reportAsText(report)));
      if (report.findings.some(isError)) process.exitCode = 1;
    });
  addExamples(
    command,
    "cozyschema check examples/postgres",
    "cozyschema check packages/apps/redis --values platform.yaml --against origin/main -o github",
  );
}
