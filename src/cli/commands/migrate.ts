import { type Command, Option } from "commander";
import { definitionsInService } from "../../definitions/load.js";
import { openPackage } from "../../definitions/package.js";
import type { Definition } from "../../definitions/types.js";
import { heldAt, saveHold } from "../../migration/hold.js";
import { openTrial, rehearsalOf } from "../../migration/trial.js";
import { heldVersion } from "../../releases/chart-version.js";
import { CozyschemaError } from "../../values/errors.js";
import { addExamples } from "../flags.js";
import { dryRun } from "../fleet/dry-run.js";
import { addFleetFlags, type ConnectedFleet, connectFleet, type FleetFlags, loadKinds } from "../fleet/kinds.js";
import { migrateCrdAndReport } from "../fleet/migrate-crd.js";
import { type FleetReport, type KindReport, printReport } from "../fleet/report.js";
import { migrateKind } from "../fleet/run.js";
import { addMigrationFlags, type MigrationFlags, migrationLimits } from "../migration-flags.js";

interface Flags extends FleetFlags, MigrationFlags {
  dryRun?: boolean;
  package?: string;
  diff?: boolean;
  to?: string;
  setAside?: boolean;
  crd?: string;
}

export function configure(command: Command): void {
  addFleetFlags(command)
    .option("--dry-run", "report what would happen, and write nothing")
    .option("--package <dir>", "with --dry-run, try a package that is not installed yet")
    .option("--diff", "with --dry-run, show how the values would change, passwords included")
    .addOption(
      new Option("--to <version>", "move back to a version and hold the kind there; the newest version lifts the hold")
        // A hold binds every release of the kind.
        .conflicts(["package", "namespace", "selector"]),
    )
    .option("--set-aside", "also move back releases that use what the older version cannot express")
    .addOption(
      new Option(
        "--crd <name>",
        "rewrite the objects of a plain CRD in its storage version, then trim storedVersions",
      ).conflicts(["package", "diff", "to", "setAside", "namespace", "selector"]),
    );
  addExamples(
    addMigrationFlags(command),
    "cozyschema migrate --dry-run --package charts/postgres",
    "cozyschema migrate postgres -n tenant-a",
    "cozyschema migrate postgres --to v1alpha1",
    "cozyschema migrate --crd hypervisors.kvm.example.org",
  ).action(migrate);
}

async function migrate(names: string[], flags: Flags): Promise<void> {
  if ((flags.package !== undefined || flags.diff) && !flags.dryRun) {
    throw new CozyschemaError("usage", `${flags.diff ? "--diff" : "--package"} needs --dry-run`);
  }
  if ((flags.package ?? flags.crd) !== undefined && names.length > 0) {
    throw new CozyschemaError(
      "usage",
      `${flags.crd === undefined ? "--package" : "--crd"} decides the kind, so name none`,
    );
  }
  if (flags.crd !== undefined) return migrateCrdAndReport(flags.crd, flags);
  const fleet = connectFleet(flags);
  const report =
    flags.package === undefined ? await run(fleet, names, flags) : await tryPackage(fleet, flags.package, flags);
  printReport({ ...report, isDryRun: flags.dryRun === true }, flags.output);
  const isBroken = report.definitions.some(({ problem }) => problem !== undefined);
  if (isBroken || report.kinds.some((kind) => isAnythingLeft(kind, flags))) process.exitCode = 1;
}

async function tryPackage(fleet: ConnectedFleet, dir: string, flags: Flags): Promise<FleetReport> {
  const trial = await openTrial(fleet.client, await openPackage(dir));
  const { definition, charts } = await rehearsalOf(fleet.client, trial);
  const kinds = await dryRun({ ...fleet, charts }, { ...flags, definitions: [definition], known: trial.installed });
  return { kinds, definitions: [] };
}

async function run(fleet: ConnectedFleet, names: string[], flags: Flags): Promise<FleetReport> {
  const { all, chosen } = await loadKinds(fleet.client, { names, keepsRevisions: !flags.dryRun });
  let definitions = definitionsInService(chosen);
  if (flags.to !== undefined) definitions = holdAll(definitions, { version: flags.to, areNamed: names.length > 0 });
  if (flags.dryRun) {
    return {
      kinds: await dryRun(fleet, { ...flags, definitions, known: definitionsInService(all) }),
      definitions: chosen,
    };
  }

  if (flags.to !== undefined) await Promise.all(definitions.map((definition) => saveHold(fleet.client, definition)));
  const kinds: KindReport[] = [];
  for (const definition of definitions) {
    kinds.push(await migrateKind(fleet, { definition, limits: migrationLimits(flags), setAside: flags.setAside }));
  }
  return { kinds, definitions: chosen };
}

/** A kind that the user named must have the version. Of all kinds, those are taken that have it. */
function holdAll(
  definitions: Definition[],
  { version, areNamed }: { version: string; areNamed: boolean },
): Definition[] {
  const taken = definitions.filter(
    ({ converter }) => areNamed || converter.versions.some(({ name }) => name === version),
  );
  if (taken.length > 0) return taken.map((definition) => heldAt(definition, version));
  throw new CozyschemaError("unknown-version", `no kind has a version ${JSON.stringify(version)}`);
}

function isAnythingLeft({ definition, releases }: KindReport, flags: Flags): boolean {
  // On the way back, a release that its chart has already taken further back has arrived.
  const isGoingBack = flags.setAside === true || heldVersion(definition) !== undefined;
  return releases.some(({ state, matchesChart }) => {
    return state !== "current" && !(state === "pending" && flags.dryRun) && !(matchesChart && isGoingBack);
  });
}
