import type { Command } from "commander";
import { SETTLE_SECONDS, uninstall } from "../../server/cluster/uninstall.js";
import { addClusterFlags, type ClusterFlags, connect } from "../cluster.js";
import { addExamples, wholeNumber } from "../flags.js";
import { print, printable, printNotice, printWarnings } from "../output.js";
import { groupFlag, serviceNameFlag } from "../server-flags.js";

interface UninstallFlags extends ClusterFlags {
  serviceName: string;
  group: string;
  settle: number;
  dryRun?: boolean;
}

export function configure(command: Command): void {
  addClusterFlags(command, { allNamespaces: false })
    .description("Take the server's API out of a cluster, and on Cozystack give it back. `helm uninstall` runs this.")
    .addOption(serviceNameFlag())
    .addOption(groupFlag())
    .option(
      "--settle <seconds>",
      "time for the garbage collector to forget our versions",
      wholeNumber(0, 600),
      SETTLE_SECONDS,
    )
    .option("--dry-run", "say what would be done, or why it cannot be")
    .action(run);
  addExamples(command, "cozyschema uninstall -n cozy-system --dry-run", "cozyschema uninstall -n cozy-system");
}

async function run(flags: UninstallFlags): Promise<void> {
  const { client, namespace } = connect(flags);
  let steps = 0;
  await uninstall({
    client,
    group: flags.group,
    service: { namespace, name: flags.serviceName },
    settleSeconds: flags.settle,
    isDryRun: flags.dryRun === true,
    report(step) {
      steps++;
      print(printable(step));
    },
    warn: (message) => printWarnings([message]),
  });
  if (steps === 0)
    printNotice(`No APIService of ${flags.group} leads to the Service ${namespace}/${flags.serviceName}.`);
}
