import { collectDefaultMetrics, Counter, Gauge, Histogram, Registry } from "prom-client";

interface ServerMetrics {
  requests: Counter<"verb" | "resource" | "version" | "code">;
  duration: Histogram<"verb" | "resource">;
  watches: Gauge;
  droppedWatches: Counter;
}

/** A registry that starts with the metrics of the process. */
export function createRegistry(): Registry {
  const registry = new Registry();
  collectDefaultMetrics({ register: registry });
  return registry;
}

export function createServerMetrics(registry: Registry): ServerMetrics {
  const registers = [registry];
  return {
    requests: new Counter({
      name: "cozyschema_requests_total",
      help: "API requests that have ended.",
      labelNames: ["verb", "resource", "version", "code"],
      registers,
    }),
    duration: new Histogram({
      name: "cozyschema_request_duration_seconds",
      help: "How long API requests took, watches aside.",
      labelNames: ["verb", "resource"],
      buckets: [0.005, 0.025, 0.1, 0.25, 1, 2.5, 10, 30],
      registers,
    }),
    watches: new Gauge({ name: "cozyschema_open_watches", help: "Watches that are open.", registers }),
    droppedWatches: new Counter({
      name: "cozyschema_dropped_watches_total",
      help: "Watches that were closed because the client stopped reading.",
      registers,
    }),
  };
}
