import { setTimeout as delay } from "node:timers/promises";
import type { Definition } from "../definitions/types.js";
import { objectKey } from "../kube/informer.js";
import { loggable } from "../kube/loggable.js";
import type { KubeClient } from "../kube/types.js";
import type { ChartVersions } from "../releases/chart-version.js";
import { Announcer } from "./announcer.js";
import { KindMigrator } from "./kind-migrator.js";
import type { MigrationLimits } from "./limits.js";
import type { MigrationObserver } from "./observer.js";
import { createPace } from "./pace.js";
import type { Standing } from "./summary.js";
import type { Fleet } from "./survey.js";

const POLL_MS = 100;

export interface RunOptions extends Fleet {
  client: KubeClient;
  definition: Definition;
  charts: ChartVersions;
  limits: MigrationLimits;
  setAside: boolean | undefined;
  onProgress: (progress: { done: number; total: number }) => void;
  /** Told once of each kind of failure. */
  onWarning: (message: string) => void;
}

export interface RunResult {
  standings: Standing[];
  /** For each release that this run migrated, the fields that it kept aside. */
  migrated: Map<string, string[]>;
}

/** Does what the controller would for one kind, until there is nothing more to do. It needs no Lease. */
export async function migrateOnce(options: RunOptions): Promise<RunResult> {
  const warnings = new Set<string>();
  const warn = (subject: string, error: unknown): void => {
    const message = `${subject}: ${loggable(error)}`;
    if (!warnings.has(message)) options.onWarning(message);
    warnings.add(message);
  };
  const announcer = new Announcer(options.client, (error) => warn("cannot report to the cluster", error));
  const migrated = new Map<string, string[]>();
  let listFailure: Error | undefined;
  const observer: MigrationObserver = {
    migrated: (_, release, { setAside }) => migrated.set(objectKey(release), setAside),
    stuck: (...news) => announcer.stuck(...news),
    upgradesFail: (...news) => announcer.upgradesFail(...news),
    failed(_, error, release) {
      if (!migrator.isSynced && error instanceof Error) listFailure = error;
      else warn(release === undefined ? "cannot watch releases" : "a write failed", error);
    },
  };

  const migrator = new KindMigrator({ ...options, observer, pace: createPace(options.limits.rate) });
  try {
    while (!migrator.isSettled) {
      await delay(POLL_MS);
      if (listFailure !== undefined) throw listFailure;
      const pending = migrator.standings.summary().states.pending ?? 0;
      options.onProgress({ done: migrated.size, total: migrated.size + pending });
    }
    return { standings: migrator.standings.all(), migrated };
  } finally {
    await migrator.stop();
    await announcer.flush();
  }
}
