import type { Definition } from "../../definitions/types.js";
import type { MigrationLimits } from "../../migration/limits.js";
import { migrateOnce } from "../../migration/run-once.js";
import { printable, printNotice } from "../output.js";
import type { ConnectedFleet } from "./kinds.js";
import { createProgressBar } from "./progress-bar.js";
import type { KindReport } from "./report.js";

/** Migrates one kind, with a progress bar if stderr is a terminal. */
export async function migrateKind(
  fleet: ConnectedFleet,
  options: { definition: Definition; limits: MigrationLimits; setAside: boolean | undefined },
): Promise<KindReport> {
  const { definition } = options;
  const bar = createProgressBar(definition.kind);
  try {
    const { standings, migrated } = await migrateOnce({
      ...fleet,
      ...options,
      onWarning: (message) => printNotice(printable(`${bar.isShown() ? "\n" : ""}warning: ${message}`)),
      onProgress: bar.update,
    });
    const releases = standings.map((one) => ({ ...one, setAside: migrated.get(`${one.namespace}/${one.name}`) }));
    return { definition, releases, migrated: migrated.size };
  } finally {
    bar.stop();
  }
}
