import type { Command } from "commander";
import { definitionsInService } from "../../definitions/load.js";
import { rolloutOf } from "../../definitions/rollout.js";
import type { Definition } from "../../definitions/types.js";
import { findOrphans } from "../../migration/orphans.js";
import { standingOf, type Standing } from "../../migration/summary.js";
import { survey } from "../../migration/survey.js";
import { listAt, stringAt } from "../../values/path.js";
import { addExamples } from "../flags.js";
import { addFleetFlags, chooseKinds, connectFleet, type FleetFlags, loadKinds } from "../fleet/kinds.js";
import { type KindReport, printReport } from "../fleet/report.js";

export function configure(command: Command): void {
  addFleetFlags(command).action(status);
  addExamples(command, "cozyschema status", "cozyschema status postgres -n tenant-a -o json");
}

async function status(names: string[], flags: FleetFlags): Promise<void> {
  const fleet = connectFleet(flags);
  const all = await loadKinds(fleet.client);
  const defined = [...all, ...definitionsInService(all)].map(({ kind }) => kind);
  const orphans = await findOrphans(fleet, defined);
  const chosen = chooseKinds([...all, ...orphans], names);
  const definitions = chosen.filter((kind) => "compiled" in kind);

  const kinds: KindReport[] = [];
  for (const definition of definitionsInService(definitions)) {
    const releases: Standing[] = [];
    for await (const { release, state } of survey(fleet, { definition, charts: fleet.charts })) {
      releases.push(withContest(definition, standingOf(definition, release, state)));
    }
    kinds.push({ definition, releases });
  }
  printReport({ kinds, definitions, orphans: chosen.filter((kind) => "releases" in kind) }, flags.output);
}

/**
 * Marks a pending release as contested, which is that another writer keeps changing it back. Only the controller knows
 * that it has migrated a release before, so this is read from the kind's status.
 */
function withContest(definition: Definition, standing: Standing): Standing {
  const contest = listAt(rolloutOf(definition), "status", "releases", "contested").find(
    (entry) => stringAt(entry, "namespace") === standing.namespace && stringAt(entry, "name") === standing.name,
  );
  if (contest === undefined || standing.state !== "pending") return standing;
  return { ...standing, state: "contested", reason: stringAt(contest, "reason") };
}
