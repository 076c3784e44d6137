import type { Logger } from "pino";
import { Registry } from "prom-client";
import { writeRolloutStatus } from "../definitions/rollout.js";
import type { Catalog, Definition } from "../definitions/types.js";
import { objectKey } from "../kube/informer.js";
import { runElection } from "../kube/lease.js";
import { loggable } from "../kube/loggable.js";
import { sleep } from "../kube/time.js";
import type { KubeClient } from "../kube/types.js";
import type { ChartVersions } from "../releases/chart-version.js";
import { DEFAULT_GROUP } from "../releases/identity.js";
import type { WatchedReleases } from "../releases/mirrored-store.js";
import type { ReleaseStore } from "../releases/store.js";
import { canonicalJson } from "../values/json.js";
import { Announcer } from "./announcer.js";
import { KindMigrator } from "./kind-migrator.js";
import { registerMetrics, type WriteCounter } from "./metrics.js";
import type { MigrationObserver } from "./observer.js";
import { createPace, DEFAULT_MIGRATION_LIMITS, type MigrationLimits } from "./limits.js";
import { isPauseObsolete, progressOf } from "./progress.js";

const STATUS_INTERVAL_MS = 1000;
/** Someone else, such as an older CRD, may have removed the status. */
const STATUS_REFRESH_MS = 60_000;

export interface ControllerOptions {
  store: ReleaseStore;
  catalog: Catalog;
  charts: ChartVersions;
  log: Logger;
  /** The API group that is served. */
  group?: string | undefined;
  limits?: MigrationLimits | undefined;
  registry?: Registry | undefined;
  /** With a cluster, replicas elect one of them by a Lease in `namespace`, and report in events and conditions. */
  cluster?: { client: KubeClient; namespace: string; leaseSeconds?: number } | undefined;
}

export interface MigrationController extends WatchedReleases {
  /** Resolves once no write is under way and the Lease is given up. */
  stop(): Promise<void>;
}

/** Migrates the releases of every kind in the catalog, and keeps them migrated. It carries on through every failure. */
export function startMigrationController(options: ControllerOptions): MigrationController {
  const { catalog, cluster, log, group = DEFAULT_GROUP, limits = DEFAULT_MIGRATION_LIMITS } = options;
  const stopping = new AbortController();
  let migrators: Map<Definition, KindMigrator> | undefined;
  const writes = registerMetrics(options.registry ?? new Registry(), () => migrators && [...migrators.values()]);
  const warn = (message: string) => (error: unknown) => log.warn({ error: loggable(error) }, message);

  async function lead(signal: AbortSignal): Promise<void> {
    if (cluster) log.info("this replica now migrates releases");
    const announcer = cluster && new Announcer({ client: cluster.client, group }, warn("cannot report on a migration"));
    const shared = { ...options, group, limits, pace: createPace(limits.rate) };
    const observer = createObserver(log, writes, announcer);
    const running = new Map<Definition, KindMigrator>();
    migrators = running;
    let retired: Promise<unknown> = Promise.resolve();

    const follow = (definitions: readonly Definition[]): void => {
      for (const [definition, migrator] of running) {
        if (definitions.includes(definition)) continue;
        running.delete(definition);
        retired = Promise.all([retired, migrator.stop()]).then(() => {});
      }
      for (const definition of definitions) {
        if (running.has(definition)) continue;
        running.set(definition, new KindMigrator({ ...shared, definition, observer, predecessor: retired }));
      }
    };
    const unsubscribe = catalog.onChange(() => follow(catalog.definitions()));
    follow(catalog.definitions());
    // At once, not after the status that is being written: the next leader may be about to start.
    signal.addEventListener("abort", () => {
      unsubscribe();
      follow([]);
    });

    const publish = cluster && createPublisher(cluster.client, warn("cannot write the status of a definition"));
    while (!signal.aborted) {
      for (const migrator of running.values()) {
        await publish?.(migrator);
        if (isPauseObsolete(migrator)) announcer?.liftPause(migrator.definition);
      }
      await sleep(STATUS_INTERVAL_MS, signal);
    }
    migrators = undefined;
    await retired;
    await announcer?.handOver();
  }

  const { signal } = stopping;
  const name = `cozyschema-migration.${group}`;
  const onError = warn("cannot take part in the election of the migrating replica");
  const ended = cluster ? runElection({ ...cluster, name, lead, signal, onError }) : lead(signal);
  return {
    get isWatching() {
      return migrators !== undefined;
    },
    find(key) {
      for (const migrator of migrators?.values() ?? []) {
        const release = migrator.find(key);
        if (release !== undefined) return release;
      }
      return undefined;
    },
    async stop() {
      stopping.abort();
      await ended;
    },
  };
}

function createObserver(log: Logger, writes: WriteCounter, announcer: Announcer | undefined): MigrationObserver {
  return {
    migrated(definition, release, move) {
      const { kind } = definition;
      writes.inc({ kind, result: "migrated" });
      log.info({ kind, release: objectKey(release), from: move.from, to: move.to }, "migrated a release");
      announcer?.migrated(definition, release, move);
    },
    migratedByEdit: (...args) => announcer?.migrated(...args),
    stuck(definition, release, standing) {
      const { state, reason } = standing;
      log.warn({ kind: definition.kind, release: objectKey(release), reason }, `a release is ${state}`);
      announcer?.stuck(definition, release, standing);
    },
    upgradesFail(definition, releases) {
      log.error({ kind: definition.kind, releases }, "paused the migration, because migrated releases fail to upgrade");
      announcer?.upgradesFail(definition, releases);
    },
    failed({ kind }, error, release) {
      if (release !== undefined) writes.inc({ kind, result: "failed" });
      log.warn(
        { kind, release, error: loggable(error) },
        release ? "cannot migrate a release" : "cannot watch releases",
      );
    },
  };
}

/** Writes a migrator's progress to its definition, when that has changed. */
function createPublisher(
  client: KubeClient,
  onError: (error: unknown) => void,
): (migrator: KindMigrator) => Promise<void> {
  const published = new WeakMap<KindMigrator, { text: string; at: number }>();
  return async (migrator) => {
    const progress = progressOf(migrator);
    if (progress === undefined) return;
    const text = canonicalJson([progress.fields, { ...progress.condition }]);
    const last = published.get(migrator);
    if (last?.text === text && performance.now() - last.at < STATUS_REFRESH_MS) return;
    try {
      await writeRolloutStatus(client, migrator.definition, progress);
      published.set(migrator, { text, at: performance.now() });
    } catch (error) {
      onError(error);
    }
  };
}
