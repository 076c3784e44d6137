import type { Logger } from "pino";
import type { Registry } from "prom-client";
import { kubeError } from "../kube/errors.js";
import { startInformer } from "../kube/informer.js";
import { loggable } from "../kube/loggable.js";
import { CRDS } from "../kube/paths.js";
import { clusterSource } from "../kube/source.js";
import type { KubeClient } from "../kube/types.js";
import { finishAll, startSyncLoop } from "../kube/sync-loop.js";
import type { Values } from "../values/value.js";
import { type Endpoint, fetchCrdIfOurs, syncClientConfig } from "./client-config.js";
import { watchConversions } from "./conversions.js";
import { syncFinalizer } from "./finalizer.js";
import { convertOnWorkers, type Workers } from "./large-objects.js";
import { observeReviews } from "./observer.js";
import { type ReviewRoute, reviewRoute } from "./route.js";

export interface WebhookOptions {
  client: KubeClient;
  endpoint: () => Endpoint;
  workers: Workers;
  log: Logger;
  registry: Registry;
  signal: AbortSignal;
}

export interface ConversionWebhook {
  isReady: () => boolean;
  /** While the cluster has no CRDConversion this answers 404, and reads nothing that it is sent. */
  route: ReviewRoute;
  /** Call this when the endpoint has changed. */
  refresh: () => void;
}

/** Converts for every CRD that has a CRDConversion, and keeps those CRDs pointed at the endpoint. */
export function startWebhook({ client, endpoint, workers, log, registry, signal }: WebhookOptions): ConversionWebhook {
  const onError = (error: unknown): void => log.warn({ error: loggable(error) }, "cannot tie a CRD to the webhook");
  const conversions = watchConversions({ client, log, signal, onChange: () => syncLoop.request() });

  let isWatchingCrds = false;
  async function syncAll(): Promise<void> {
    const objects = conversions.objects();
    // A cluster that has no conversions need not let us read its CRDs.
    if (objects.size > 0 && !isWatchingCrds) {
      isWatchingCrds = true;
      const source = clusterSource(client, CRDS, { metadataOnly: true });
      const onChange = (name: string): void => void (conversions.objects().has(name) && syncLoop.request());
      startInformer({ source, keep: () => true, onChange, onError, signal });
    }
    await finishAll([...objects].map(([name, conversion]) => sync(name, conversion)));
  }
  async function sync(name: string, conversion: Values): Promise<void> {
    const crd = await fetchCrdIfOurs(client, name);
    await finishAll([
      syncFinalizer(client, conversion, { isInUse: crd !== undefined }),
      ...(crd ? [syncClientConfig(client, crd, endpoint())] : []),
    ]);
  }
  const syncLoop = startSyncLoop(syncAll, onError, signal);

  const answer = reviewRoute({
    lookUp: conversions.lookUp,
    convertLarge: convertOnWorkers(workers, conversions.packedFor),
    observer: observeReviews(registry, log),
  });
  return {
    isReady: conversions.isLoaded,
    async route(request, response) {
      if (!conversions.isEmpty()) return answer(request, response);
      if (conversions.isLoaded()) {
        throw kubeError({ code: 404, reason: "NotFound", message: "the cluster has no CRDConversion" });
      }
      const details = { retryAfterSeconds: 1 };
      throw kubeError({ code: 503, reason: "ServiceUnavailable", message: "conversions are still loading", details });
    },
    refresh: syncLoop.request,
  };
}
