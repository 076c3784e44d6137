import { setMaxListeners } from "node:events";
import { setTimeout as delay } from "node:timers/promises";
import { setFlagsFromString } from "node:v8";
import type { Command } from "commander";
import { watchDefinitions } from "../../definitions/cluster-catalog.js";
import { WEBHOOK_PATH } from "../../definitions/crd-conversion.js";
import { startMigrationController } from "../../migration/controller.js";
import { createRolloutHooks } from "../../migration/tenant/hooks.js";
import { checkReleaseFields } from "../../releases/application-release.js";
import { clusterChartVersions } from "../../releases/cluster-charts.js";
import { createClusterStore } from "../../releases/cluster-store.js";
import { DEFAULT_REQUEST_LIMITS } from "../../server/api.js";
import { type ClusterServer, startClusterServer } from "../../server/cluster/cluster-server.js";
import { assertGroupIsFree } from "../../server/cluster/registration.js";
import { createLog } from "../../server/log.js";
import { createRegistry } from "../../server/metrics.js";
import { startWebhook, type WebhookOptions } from "../../webhook/webhook.js";
import { connect } from "../cluster.js";
import { addExamples } from "../flags.js";
import { migrationLimits } from "../migration-flags.js";
import { addServeFlags, releaseSettings, type ServeFlags } from "../serve-flags.js";
import { cozystackAccess } from "../serve-mode.js";
import { untilStopped } from "../signals.js";

/** The time that a cluster takes to stop sending requests to a pod that is ending. */
const IN_CLUSTER_SHUTDOWN_SECONDS = 5;

export function configure(command: Command): void {
  addServeFlags(command).action(serve);
  addExamples(
    command,
    "cozyschema serve",
    "cozyschema serve --cozystack",
    "cozyschema serve --kubeconfig kubeconfig --port 8443 --external-name localhost",
  );
}

async function serve(flags: ServeFlags): Promise<void> {
  // Start-up can wait long for a cluster that does not answer, and has nothing that it must finish.
  let isStarting = true;
  const stopped = untilStopped().then(() => isStarting && process.exit());
  // On a large machine V8 lets garbage grow to several times the live heap, and every LIST makes a lot of it.
  setFlagsFromString("--heap-growing-percent=50");
  const { group, externalName, takeOver = false } = flags;
  const isOutside = externalName !== undefined;
  const cluster = connect(flags);
  const { client, namespace } = cluster;
  const cozystack = await cozystackAccess(cluster, flags);
  const service = { namespace, name: flags.serviceName, port: flags.servicePort ?? (isOutside ? undefined : 443) };
  await assertGroupIsFree({ client, group, service, takeOver, cozystackService: cozystack?.service });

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
    catalog: watchDefinitions({ client, log, signal, check: checkReleaseFields, isCozystack: cozystack !== undefined }),
  };
  try {
    const server = await startClusterServer({
      ...shared,
      rollout: createRolloutHooks(shared.charts),
      client,
      signal,
      service,
      externalName,
      takeOver,
      cozystack,
      ownerRole: flags.ownerClusterRole,
      host:
        flags.bindAddress ?? (externalName === "localhost" || externalName === "127.0.0.1" ? "127.0.0.1" : undefined),
      port: flags.port,
      waived: flags.waiveAdmission ?? [],
      releaseSettings: releaseSettings(flags),
      limits: { ...DEFAULT_REQUEST_LIMITS, maxRequests: flags.maxRequests, maxWatches: flags.maxWatches },
    });
    serveWebhook(server, { client, log, signal, registry: shared.registry });
    isStarting = false;
    const controller = startMigrationController({
      ...shared,
      store: server.store,
      limits: migrationLimits(flags),
      cluster: { client, namespace },
    });
    server.useWatchesOf(controller);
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

/** Answers ConversionReviews on the API server's own port, with its certificate and its Service. */
function serveWebhook(server: ClusterServer, options: Omit<WebhookOptions, "endpoint" | "workers">): void {
  const webhook = startWebhook({
    ...options,
    workers: server.workers,
    endpoint: () => ({ service: server.service, caBundle: server.caBundle() }),
  });
  server.listener.mount(WEBHOOK_PATH, webhook.route);
  server.listener.addReadinessCheck("conversions", webhook.isReady);
  server.onCaBundleChange(webhook.refresh);
}
