import { setTimeout as delay } from "node:timers/promises";
import type { Definition } from "../definitions/types.js";
import { objectKey } from "../kube/informer.js";
import { loggable } from "../kube/loggable.js";
import type { KubeClient } from "../kube/types.js";
import type { ChartVersions } from "../releases/chart-version.js";
import { Announcer } from "./announcer.js";
import { KindMigrator } from "./kind-migrator.js";
import type { MigrationObserver } from "./observer.js";
import { createPace, type MigrationLimits } from "./limits.js";
import type { Permissions } from "./state.js";
import type { Standing } from "./summary.js";
import type { Fleet } from "./survey.js";

const POLL_MS = 100;
/** After so long with no write, the operator is told what the command is waiting for. */
const SILENCE_MS = 30_000;

export interface RunOptions extends Fleet, Permissions {
  client: KubeClient;
  definition: Definition;
  charts: ChartVersions;
  limits: MigrationLimits;
  onProgress: (progress: { done: number; total: number }) => void;
  /** Told once of each kind of failure. */
  onWarning: (message: string) => void;
}

export interface RunResult {
  standings: Standing[];
  /** For each release that this run migrated, the fields that it kept aside. */
  migrated: Map<string, string[]>;
}

/** Does what the controller would for one kind, until there is nothing more to write. It needs no Lease. */
export async function migrateOnce(options: RunOptions): Promise<RunResult> {
  const warnings = new Set<string>();
  const warnOnce = (message: string): void => {
    if (!warnings.has(message)) options.onWarning(message);
    warnings.add(message);
  };
  const warn = (subject: string, error: unknown): void => warnOnce(`${subject}: ${loggable(error)}`);
  const announcer = new Announcer(options, (error) => warn("cannot report to the cluster", error));
  const migrated = new Map<string, string[]>();
  let listFailure: Error | undefined;
  const observer: MigrationObserver = {
    migrated(definition, release, move) {
      migrated.set(objectKey(release), move.setAside);
      announcer.migrated(definition, release, move);
    },
    // That is for a running server to announce.
    migratedByEdit() {},
    stuck: (...args) => announcer.stuck(...args),
    upgradesFail: (...args) => announcer.upgradesFail(...args),
    failed(_, error, release) {
      if (!migrator.isSynced && error instanceof Error) listFailure = error;
      else warn(release === undefined ? "cannot watch releases" : "a write failed", error);
    },
  };

  const migrator = new KindMigrator({ ...options, observer, pace: createPace(options.limits.rate) });
  try {
    let last = { done: 0, at: performance.now() };
    while (!migrator.isSettled) {
      await delay(POLL_MS);
      if (listFailure !== undefined) throw listFailure;
      const pending = migrator.standings.filter(({ state }) => state === "pending").length;
      if (migrated.size > last.done) last = { done: migrated.size, at: performance.now() };
      if (migrator.window.hasWaiting && performance.now() - last.at > SILENCE_MS) {
        warnOnce("the window is full, so this waits for Flux's verdicts; a server carries on if you stop it");
      }
      options.onProgress({ done: migrated.size, total: migrated.size + pending });
    }
    return { standings: migrator.standings, migrated };
  } finally {
    await migrator.stop();
    await announcer.flush();
  }
}
