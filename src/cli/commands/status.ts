import type { Command } from "commander";
import { definitionsInService } from "../../definitions/load.js";
import type { Definition } from "../../definitions/types.js";
import { standingOf, type Standing } from "../../migration/summary.js";
import { survey } from "../../migration/survey.js";
import { listAt, stringAt } from "../../values/path.js";
import { addExamples } from "../flags.js";
import { addFleetFlags, connectFleet, type FleetFlags, loadKinds } from "../fleet/kinds.js";
import { type KindReport, printReport } from "../fleet/report.js";

export function configure(command: Command): void {
  addExamples(addFleetFlags(command), "cozyschema status", "cozyschema status postgres -n tenant-a -o json").action(
    status,
  );
}

async function status(names: string[], flags: FleetFlags): Promise<void> {
  const fleet = connectFleet(flags);
  const { chosen } = await loadKinds(fleet.client, { names, keepsRevisions: false });
  const kinds: KindReport[] = [];
  for (const definition of definitionsInService(chosen)) {
    const releases: Standing[] = [];
    for await (const { release, state } of survey(fleet, { definition, charts: fleet.charts })) {
      releases.push(withContest(definition, standingOf(definition, release, state)));
    }
    kinds.push({ definition, releases });
  }
  printReport({ kinds, definitions: chosen }, flags.output);
}

/** Only the controller knows that it has migrated a release before. */
function withContest({ object }: Definition, standing: Standing): Standing {
  const contest = listAt(object, "status", "releases", "contested").find(
    (entry) => stringAt(entry, "namespace") === standing.namespace && stringAt(entry, "name") === standing.name,
  );
  if (contest === undefined || standing.state !== "pending") return standing;
  return { ...standing, state: "contested", reason: stringAt(contest, "reason") };
}
