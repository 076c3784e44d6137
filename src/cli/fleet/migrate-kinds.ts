import type { Definition } from "../../definitions/types.js";
import { objectKey } from "../../kube/informer.js";
import { createPace, type MigrationLimits } from "../../migration/limits.js";
import { savePin } from "../../migration/pin.js";
import { retryStalled } from "../../migration/retry.js";
import { migrateOnce } from "../../migration/run-once.js";
import { countedVersion, type Permissions } from "../../migration/state.js";
import { releasesOf } from "../../migration/survey.js";
import { printable, printNotice } from "../output.js";
import type { ConnectedFleet } from "./kinds.js";
import { createProgressBar } from "./progress-bar.js";
import { releaseKey, type KindReport } from "./report.js";

interface MigrateKindsOptions extends Permissions {
  limits: MigrationLimits;
  /** Stores each definition's pin, or its absence, first. */
  savesPins: boolean;
  retry: boolean | undefined;
}

/** The version that each release of a kind is stored in, by its key. */
type Versions = Map<string, string>;

/** Migrates one kind after the other. */
export async function migrateKinds(
  fleet: ConnectedFleet,
  definitions: readonly Definition[],
  options: MigrateKindsOptions,
): Promise<KindReport[]> {
  const before = new Map<Definition, Versions>();
  if (options.savesPins) {
    // A running server acts on a pin before we do, and what it moves is our doing too.
    for (const definition of definitions) before.set(definition, await readVersions(fleet, definition));
    await Promise.all(definitions.map((definition) => savePin(fleet.client, definition)));
  }
  const reports: KindReport[] = [];
  for (const definition of definitions) {
    reports.push(await migrateKind(fleet, { ...options, definition, before: before.get(definition) }));
  }
  return reports;
}

async function readVersions(fleet: ConnectedFleet, definition: Definition): Promise<Versions> {
  const versions: Versions = new Map();
  for await (const release of releasesOf(fleet, definition)) {
    versions.set(objectKey(release), countedVersion(definition.converter, release));
  }
  return versions;
}

/** Shows a progress bar if stderr is a terminal. */
async function migrateKind(
  fleet: ConnectedFleet,
  options: MigrateKindsOptions & { definition: Definition; before: Versions | undefined },
): Promise<KindReport> {
  const { definition, before, limits } = options;
  const retried = options.retry ? await retryStalled(fleet, definition, createPace(limits.rate)) : undefined;
  const bar = createProgressBar(definition.kind);
  const { standings, migrated } = await migrateOnce({
    ...fleet,
    ...options,
    onWarning: (message) => printNotice(printable(`${bar.isShown() ? "\n" : ""}warning: ${message}`)),
    onProgress: bar.update,
  }).finally(bar.stop);

  const moved = standings.filter((standing) => {
    const key = releaseKey(standing);
    return migrated.has(key) || (before?.get(key) ?? standing.version) !== standing.version;
  });
  const releases = standings.map((standing) => ({ ...standing, setAside: migrated.get(releaseKey(standing)) }));
  return { definition, releases, migrated: moved.length, retried };
}
