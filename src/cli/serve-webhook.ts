import { WEBHOOK_PATH } from "../definitions/crd-conversion.js";
import type { ClusterServer } from "../server/cluster/cluster-server.js";
import { jsonRoute } from "../server/http/json-route.js";
import { startWebhook, type WebhookOptions } from "../webhook/webhook.js";

/** kube-apiserver sends all the objects of a list in one review. */
const MAX_REVIEW_BYTES = 128 * 1024 * 1024;

/** Answers ConversionReviews on the API server's own port, with its certificate and its Service. */
export function serveWebhook(server: ClusterServer, options: Omit<WebhookOptions, "endpoint">): void {
  const webhook = startWebhook({
    ...options,
    endpoint: () => ({ service: server.service, caBundle: server.caBundle() }),
  });
  server.listener.mount(WEBHOOK_PATH, jsonRoute(webhook.answer, MAX_REVIEW_BYTES));
  server.listener.addReadinessCheck("conversions", webhook.isReady);
  server.onCaBundleChange(webhook.refresh);
}
