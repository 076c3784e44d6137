import { Presets, SingleBar } from "cli-progress";
import type { Definition } from "../../definitions/types.js";
import type { MigrationLimits } from "../../migration/limits.js";
import { migrateOnce } from "../../migration/run-once.js";
import { printable, printNotice } from "../output.js";
import type { ConnectedFleet } from "./kinds.js";
import type { KindReport } from "./report.js";

/** Migrates one kind, with a progress bar if stderr is a terminal. */
export async function migrateKind(
  fleet: ConnectedFleet,
  options: { definition: Definition; limits: MigrationLimits; setAside: boolean | undefined },
): Promise<KindReport> {
  const { definition } = options;
  const format = `${definition.kind} {bar} {value}/{total}, {eta_formatted} to go`;
  // Line wrapping is left on, as Ctrl-C would leave the terminal without it.
  const bar = new SingleBar({ format, clearOnComplete: true, linewrap: true }, Presets.shades_classic);
  let isShown = false;
  try {
    const { standings, migrated } = await migrateOnce({
      ...fleet,
      ...options,
      onWarning: (message) =>
        printNotice(printable(`${isShown && process.stderr.isTTY ? "\n" : ""}warning: ${message}`)),
      onProgress({ done, total }) {
        if (total === 0) return;
        if (!isShown) bar.start(total, done);
        isShown = true;
        bar.setTotal(total);
        bar.update(done);
      },
    });
    const releases = standings.map((one) => ({ ...one, setAside: migrated.get(`${one.namespace}/${one.name}`) }));
    return { definition, releases, migrated: migrated.size };
  } finally {
    bar.stop();
  }
}
