import { type Command, Option } from "commander";
import { definitionsInService } from "../../definitions/load.js";
import type { Definition } from "../../definitions/types.js";
import { hasVersion } from "../../migration/outdated.js";
import { pinnedAt } from "../../migration/pin.js";
import type { Standing } from "../../migration/summary.js";
import { pinnedVersion } from "../../releases/chart-version.js";
import { CozyschemaError } from "../../errors/errors.js";
import { addExamples } from "../flags.js";
import {
  addFleetFlags,
  chooseKinds,
  type ConnectedFleet,
  connectFleet,
  type FleetFlags,
  loadKinds,
} from "../fleet/kinds.js";
import { migrateCrdAndReport } from "../fleet/migrate-crd.js";
import { type DryRunFlags, dryRunInstalled, dryRunPackage } from "../fleet/dry-run-command.js";
import { hasRenderErrors } from "../fleet/render-report.js";
import { type FleetReport, type KindReport, printReport } from "../fleet/report.js";
import { migrateKinds } from "../fleet/migrate-kinds.js";
import { addMigrationFlags, type MigrationFlags, migrationLimits } from "../migration-flags.js";

interface MigrateFlags extends FleetFlags, MigrationFlags, DryRunFlags {
  dryRun?: boolean;
  package?: string;
  to?: string;
  retry?: boolean;
  crd?: string;
}

export function configure(command: Command): void {
  addFleetFlags(command)
    .option("--dry-run", "report what would happen, and write nothing")
    .option("--package <path>", "with --dry-run, try a package, packaged chart or definition that is not installed yet")
    .option("--diff", "with --dry-run, show how the values would change, passwords included")
    .option("--render", "with --dry-run, compare what the old and the new chart render for each release")
    .option("--chart <path>", "with --render, the new chart (default: the package's, or the one on offer)")
    .option("--old-chart <path>", "with --render, the chart that the releases run (default: the one on offer)")
    .addOption(
      new Option("--to <version>", "move back to a version and pin the kind there; the newest version lifts the pin")
        // A pin binds every release of the kind.
        .conflicts(["package", "namespace", "selector"]),
    )
    .option("--set-aside", "also move back releases that use what the older version cannot express")
    .option("--redo", "convert again, from their originals, the releases that a mended conversion converts differently")
    .addOption(new Option("--retry", "have Flux try again the releases that it has given up on").conflicts("dryRun"))
    .addOption(
      new Option(
        "--crd <name>",
        "rewrite the objects of a plain CRD in its storage version, then trim storedVersions",
      ).conflicts(["package", "diff", "render", "to", "setAside", "redo", "retry", "namespace", "selector"]),
    );
  addExamples(
    addMigrationFlags(command),
    "cozyschema migrate --dry-run --render --package charts/postgres",
    "cozyschema migrate postgres -n tenant-a",
    "cozyschema migrate postgres --to v1alpha1",
    "cozyschema migrate postgres --redo",
    "cozyschema migrate --crd hypervisors.kvm.example.org",
  ).action(migrate);
}

async function migrate(names: string[], flags: MigrateFlags): Promise<void> {
  checkUsage(names, flags);
  if (flags.crd !== undefined) return migrateCrdAndReport(flags.crd, flags);
  const fleet = connectFleet(flags);
  const report =
    flags.package === undefined
      ? await run(fleet, names, flags)
      : { kinds: await dryRunPackage(fleet, flags.package, flags), definitions: [] };
  printReport({ ...report, isDryRun: flags.dryRun === true }, flags.output);
  const isBroken = report.definitions.some(({ problem }) => problem !== undefined);
  if (isBroken || report.kinds.some((kind) => isAnythingLeft(kind, flags))) process.exitCode = 1;
}

function checkUsage(names: string[], flags: MigrateFlags): void {
  const needs = [
    ["--diff", flags.diff, "--dry-run", flags.dryRun],
    ["--package", flags.package, "--dry-run", flags.dryRun],
    ["--render", flags.render, "--dry-run", flags.dryRun],
    ["--chart", flags.chart, "--render", flags.render],
    ["--old-chart", flags.oldChart, "--render", flags.render],
  ] as const;
  for (const [flag, value, needed, isGiven] of needs) {
    if (value !== undefined && !isGiven) throw new CozyschemaError("usage", `${flag} needs ${needed}`);
  }
  if ((flags.package ?? flags.crd) !== undefined && names.length > 0) {
    const flag = flags.crd === undefined ? "--package" : "--crd";
    throw new CozyschemaError("usage", `${flag} decides the kind, so name none`);
  }
}

async function run(fleet: ConnectedFleet, names: string[], flags: MigrateFlags): Promise<FleetReport> {
  const all = await loadKinds(fleet.client, { keepsRevisions: !flags.dryRun });
  const chosen = chooseKinds(all, names);
  let definitions = definitionsInService(chosen);
  if (flags.to !== undefined) definitions = pinAll(definitions, { version: flags.to, areNamed: names.length > 0 });
  const { setAside, redo, retry } = flags;
  const savesPins = flags.to !== undefined;
  const kinds = flags.dryRun
    ? await dryRunInstalled(fleet, { definitions, known: definitionsInService(all) }, flags)
    : await migrateKinds(fleet, definitions, { limits: migrationLimits(flags), setAside, redo, retry, savesPins });
  return { kinds, definitions: chosen };
}

/**
 * Pins kinds at a version. A kind that the user named must have it; if none was named, those that lack it are skipped.
 */
function pinAll(
  definitions: Definition[],
  { version, areNamed }: { version: string; areNamed: boolean },
): Definition[] {
  const taken = definitions.filter(({ converter }) => areNamed || hasVersion(converter, version));
  if (taken.length > 0) return taken.map((definition) => pinnedAt(definition, version));
  throw new CozyschemaError("unknown-version", `no kind has a version ${JSON.stringify(version)}`);
}

/** Whether a kind has not got where it was to go, for which `migrate` exits with 1. */
function isAnythingLeft({ definition, releases, renders }: KindReport, flags: MigrateFlags): boolean {
  const isGoingBack = flags.setAside === true || pinnedVersion(definition) !== undefined;
  const isLeft = ({ state, cause }: Standing): boolean => {
    switch (state) {
      case "current":
      case "awaiting":
      case "suspended":
        return false;
      // A dry run is about what would be written, and going back counts no failures.
      case "overdue":
      case "failed":
      case "stalled":
        return !flags.dryRun && !isGoingBack;
      case "pending":
      case "outdated":
        return !flags.dryRun;
      // One whose chart is ahead has arrived. So has one that, on the way back, its chart has taken further back.
      case "waiting":
        return cause !== "chart-ahead" && cause !== "pinned" && !(cause === "chart-behind" && isGoingBack);
      default:
        return true;
    }
  };
  return releases.some(isLeft) || (renders !== undefined && hasRenderErrors(renders));
}
