import { setMaxListeners } from "node:events";
import { setTimeout as delay } from "node:timers/promises";
import { setFlagsFromString } from "node:v8";
import type { Command } from "commander";
import { watchDefinitions } from "../../definitions/cluster-catalog.js";
import { startMigrationController } from "../../migration/controller.js";
import { checkReleaseFields } from "../../releases/application-release.js";
import { clusterChartVersions } from "../../releases/cluster-charts.js";
import { createClusterStore } from "../../releases/cluster-store.js";
import { DEFAULT_LIMITS } from "../../server/api.js";
import { assertGroupIsFree } from "../../server/cluster/api-services.js";
import { startClusterServer } from "../../server/cluster/cluster-server.js";
import { createLog } from "../../server/log.js";
import { createRegistry } from "../../server/metrics.js";
import { connect } from "../cluster.js";
import { addExamples } from "../flags.js";
import { migrationLimits } from "../migration-flags.js";
import { addServeFlags, releaseSettings, type ServeFlags } from "../serve-flags.js";
import { serveWebhook } from "../serve-webhook.js";
import { untilStopped } from "../signals.js";

/** The time that a cluster takes to stop sending requests to a pod that is ending. */
const IN_CLUSTER_SHUTDOWN_SECONDS = 5;

export function configure(command: Command): void {
  addServeFlags(command).action(serve);
  addExamples(
    command,
    "cozyschema serve",
    "cozyschema serve --kubeconfig kubeconfig --port 8443 --external-name localhost",
  );
}

async function serve(flags: ServeFlags): Promise<void> {
  // On a large machine V8 lets garbage grow to several times the live heap, and every LIST makes a lot of it.
  setFlagsFromString("--heap-growing-percent=50");
  const { group, externalName, takeOver = false } = flags;
  const isOutside = externalName !== undefined;
  const { client, namespace } = connect(flags);
  const service = { namespace, name: flags.serviceName, port: flags.servicePort ?? (isOutside ? undefined : 443) };
  await assertGroupIsFree({ client, group, service, takeOver });

  const background = new AbortController();
  const { signal } = background;
  // Every watch listens, and Node's warning about that would be the one line of the log that is not JSON.
  setMaxListeners(0, signal);
  const log = createLog(flags.logLevel);
  const shared = {
    group,
    log,
    registry: createRegistry(),
    store: createClusterStore(client),
    charts: clusterChartVersions(client),
    catalog: watchDefinitions({ client, log, signal, check: checkReleaseFields }),
  };
  try {
    const server = await startClusterServer({
      ...shared,
      client,
      signal,
      service,
      externalName,
      takeOver,
      ownerRole: flags.ownerClusterRole,
      host:
        flags.bindAddress ?? (externalName === "localhost" || externalName === "127.0.0.1" ? "127.0.0.1" : undefined),
      port: flags.port,
      waived: flags.waiveAdmission ?? [],
      releaseSettings: releaseSettings(flags),
      limits: { ...DEFAULT_LIMITS, maxRequests: flags.maxRequests, maxWatches: flags.maxWatches },
    });
    serveWebhook(server, { client, log, signal });
    const stopped = untilStopped();
    const controller = startMigrationController({
      ...shared,
      limits: migrationLimits(flags),
      cluster: { client, namespace },
    });
    log.info({ port: server.port, group }, "listening");

    await stopped;
    log.info("shutting down");
    server.listener.addReadinessCheck("shutdown", () => false);
    const seconds = flags.shutdownDelay ?? (isOutside ? 0 : IN_CLUSTER_SHUTDOWN_SECONDS);
    await Promise.all([controller.stop(), delay(1000 * seconds).then(() => server.listener.close())]);
  } finally {
    background.abort();
    client.close();
  }
}
