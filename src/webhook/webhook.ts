import type { Logger } from "pino";
import { startInformer } from "../kube/informer.js";
import { loggable } from "../kube/loggable.js";
import { CRDS } from "../kube/paths.js";
import { clusterSource } from "../kube/source.js";
import type { KubeClient } from "../kube/types.js";
import { finishAll, startUpkeep } from "../kube/upkeep.js";
import type { Value, Values } from "../values/value.js";
import { type Endpoint, syncClientConfig } from "./client-config.js";
import { watchConversions } from "./conversions.js";
import { answerReview } from "./review.js";

export interface WebhookOptions {
  client: KubeClient;
  endpoint: () => Endpoint;
  log: Logger;
  signal: AbortSignal;
}

export interface Webhook {
  isReady: () => boolean;
  answer: (review: Value) => Promise<Values>;
  /** Call this when the endpoint has changed. */
  refresh: () => void;
}

/** Converts for every CRD that has a CRDConversion, and keeps those CRDs pointed at the endpoint. */
export function startWebhook({ client, endpoint, log, signal }: WebhookOptions): Webhook {
  const onError = (error: unknown): void => log.warn({ error: loggable(error) }, "cannot point a CRD at the webhook");
  const conversions = watchConversions({ client, log, signal, onChange: () => upkeep.request() });

  let isWatchingCrds = false;
  async function syncAll(): Promise<void> {
    const names = conversions.names();
    // A cluster that has no conversions need not let us read its CRDs.
    if (names.length > 0 && !isWatchingCrds) {
      isWatchingCrds = true;
      const source = clusterSource(client, CRDS, { metadataOnly: true });
      const onChange = (name: string): void => void (conversions.names().includes(name) && upkeep.request());
      startInformer({ source, keep: () => true, onChange, onError, signal });
    }
    await finishAll(names.map((name) => syncClientConfig(client, name, endpoint())));
  }
  const upkeep = startUpkeep(syncAll, onError, signal);

  return {
    isReady: conversions.isLoaded,
    answer: (review) => answerReview(review, conversions.findConverter),
    refresh: upkeep.request,
  };
}
