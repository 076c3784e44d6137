import { describeTally } from "../../migration/crd/check-live.js";
import { type CrdReport, migrateCrd } from "../../migration/crd/migrate-crd.js";
import { connect } from "../cluster.js";
import { type MigrationFlags, migrationLimits } from "../migration-flags.js";
import { print, printable, printJson, printWarnings } from "../output.js";
import type { FleetFlags } from "./kinds.js";
import { createProgressBar } from "./progress-bar.js";

/** `migrate --crd`. */
export async function migrateCrdAndReport(
  name: string,
  flags: FleetFlags & MigrationFlags & { dryRun?: boolean },
): Promise<void> {
  const { client } = connect(flags);
  const bar = createProgressBar(name);
  const options = {
    client,
    name,
    limits: migrationLimits(flags),
    dryRun: flags.dryRun === true,
    onProgress: bar.update,
  };
  const report = await migrateCrd(options).finally(bar.stop);
  if (report.problem !== null) process.exitCode = 1;
  if (flags.output === "json") return printJson(report);

  const { rewritten, failures, storageVersion, storedVersions, problem } = report;
  const lines = [
    `${name}: ${rewritten} ${flags.dryRun ? "would be rewritten" : "rewritten"} as ${storageVersion}, ${failures.length} failed`,
    ...failures.map(({ object, reason }) => `  ${object}: ${reason}`),
    `storedVersions: ${storedVersions.join(", ")}${problem === null ? "" : ` (left as it was: ${problem})`}`,
  ];
  print(printable(lines.join("\n")));
  printWarnings(warningsOf(report));
}

function warningsOf({ storageVersion, conversionStores, oldClients }: CrdReport): string[] {
  const warnings = oldClients.map(({ client, objects }) => {
    const written = describeTally({ count: objects.length, example: objects[0] ?? "" });
    return `${client} wrote ${written}; move that client to ${storageVersion} before its version stops being served`;
  });
  if (conversionStores !== null) {
    const finding = `the CRD stores ${storageVersion}, but its CRDConversion stores ${conversionStores}`;
    warnings.push(`${finding}; apply both files of the same build, and run this again`);
  }
  return warnings;
}
