import type { Definition } from "../definitions/types.js";
import { objectKey } from "../kube/informer.js";
import { formatLabelSelector, type LabelSelector } from "../kube/selectors.js";
import { listPages } from "../kube/source.js";
import type { ChartVersions } from "../releases/chart-version.js";
import { describeSource, sourceOf } from "../releases/charts/source.js";
import { belongsTo, releaseSelector } from "../releases/identity.js";
import type { ReleaseStore } from "../releases/store.js";
import { stringAt } from "../values/path.js";
import type { Values } from "../values/value.js";
import { assess, type MigrationState, type Permissions } from "./state.js";

/** Which releases a command looks at. */
export interface Fleet {
  store: ReleaseStore;
  group: string;
  namespace?: string | undefined;
  selector?: LabelSelector | undefined;
}

/** Every HelmRelease of the fleet that also matches `selector`, a page in memory at a time. */
export async function* listReleases(fleet: Fleet, selector: LabelSelector): AsyncGenerator<Values> {
  const { store, namespace } = fleet;
  const query = { labelSelector: formatLabelSelector([...selector, ...(fleet.selector ?? [])]) };
  for await (const { items } of listPages({ list: (page) => store.list({ ...page, namespace }) }, { query }))
    yield* items;
}

export async function* releasesOf(fleet: Fleet, definition: Definition): AsyncGenerator<Values> {
  for await (const release of listReleases(fleet, releaseSelector(definition, fleet.group))) {
    if (belongsTo(release, definition, fleet.group)) yield release;
  }
}

export interface SurveyOptions extends Permissions {
  definition: Definition;
  charts: ChartVersions;
}

/** What would become of each release of a kind. Nothing is written. */
export async function* survey(
  fleet: Fleet,
  { definition, charts, setAside, redo }: SurveyOptions,
): AsyncGenerator<{ release: Values; state: MigrationState }> {
  for await (const release of releasesOf(fleet, definition)) {
    const chart = await charts.chartOf(definition, release);
    yield { release, state: assess({ definition, release, chart, setAside, redo }) };
  }
}

/** For each of `kinds`, the releases of its chart that are no application of any `known` kind. */
export async function findUnlabelled(
  fleet: Fleet,
  { kinds, known }: { kinds: readonly Definition[]; known: readonly Definition[] },
): Promise<Map<Definition, string[]>> {
  const found = new Map(kinds.map((definition): [Definition, string[]] => [definition, []]));
  if (kinds.length === 0) return found;
  const owners = [...kinds, ...known];
  for await (const release of listReleases(fleet, [])) {
    if (owners.some((definition) => belongsTo(release, definition, fleet.group))) continue;
    for (const [definition, keys] of found) if (usesChartOf(definition, release)) keys.push(objectKey(release));
  }
  return found;
}

function usesChartOf(definition: Definition, release: Values): boolean {
  const names = [
    stringAt(release, "spec", "chart", "spec", "chart")?.split("/").findLast(Boolean),
    stringAt(release, "status", "history", 0, "chartName"),
  ];
  const ownSource = sourceOf(definition, { metadata: release.metadata ?? {} });
  return names.includes(definition.name) || describeSource(sourceOf(definition, release)) === describeSource(ownSource);
}
