import { withScratchFolder } from "../../authoring/files/interruption.js";
import { isBesideCozystack } from "../../definitions/companions.js";
import type { Definition } from "../../definitions/types.js";
import type { Permissions } from "../../migration/state.js";
import { loadInstalled, openTrial, dryRunInputsOf } from "../../migration/trial.js";
import { CozyschemaError } from "../../errors/errors.js";
import { type Candidate, openCandidate } from "./candidate.js";
import { createChartFolders, openLocalChart } from "./chart-folders.js";
import { dryRun } from "./dry-run.js";
import type { ConnectedFleet } from "./kinds.js";
import { createRenderer, type Renderer } from "./render.js";
import type { KindReport } from "./report.js";

export interface DryRunFlags extends Permissions {
  diff?: boolean;
  render?: boolean;
  chart?: string;
  oldChart?: string;
}

/** A dry run of what is not installed yet. */
export function dryRunPackage(fleet: ConnectedFleet, path: string, flags: DryRunFlags): Promise<KindReport[]> {
  return withScratchFolder("cozyschema-", async (scratch) => {
    const known = await loadInstalled(fleet.client);
    const candidate = await openCandidate(path, { installed: known, scratch });
    const { definition, charts } = await dryRunInputsOf(fleet.client, openTrial(candidate.definition, known));
    const renderer = await openRenderer(fleet, flags, { scratch, candidate });
    return dryRun({ ...fleet, charts }, { ...flags, definitions: [definition], known, renderer });
  });
}

/** A dry run of definitions that are installed. With `--chart`, it is as if that chart were on offer. */
export function dryRunInstalled(
  fleet: ConnectedFleet,
  { definitions, known }: { definitions: Definition[]; known: Definition[] },
  flags: DryRunFlags,
): Promise<KindReport[]> {
  if (flags.render && definitions.length > 1) throw new CozyschemaError("usage", "--render needs the name of one kind");
  return withScratchFolder("cozyschema-", async (scratch) => {
    const renderer = await openRenderer(fleet, flags, { scratch });
    const [definition] = definitions;
    const isOnOffer = flags.chart === undefined || definition === undefined;
    const { charts } = isOnOffer ? fleet : await dryRunInputsOf(fleet.client, { definition });
    return dryRun({ ...fleet, charts }, { ...flags, definitions, known, renderer });
  });
}

async function openRenderer(
  { client }: ConnectedFleet,
  flags: DryRunFlags,
  { scratch, candidate }: { scratch: string; candidate?: Candidate },
): Promise<Renderer | undefined> {
  if (!flags.render) return undefined;
  const oldChart = flags.oldChart === undefined ? undefined : await openLocalChart(flags.oldChart, scratch);
  const newChart = flags.chart === undefined ? candidate?.chart : await openLocalChart(flags.chart, scratch);
  if (oldChart === undefined && newChart === undefined) {
    const advice = "name the new one with --chart, or the old one with --old-chart if the new one is on offer already";
    throw new CozyschemaError("usage", `--render needs two charts; ${advice}`);
  }
  const folders = createChartFolders(client, { scratch, old: oldChart, new: newChart });
  return createRenderer(client, {
    folders,
    needsGuard: candidate?.isForCozystack || (await isBesideCozystack(client)),
  });
}
