import type { Logger } from "pino";
import { Counter, Histogram, type Registry } from "prom-client";

/** The labels of a review. A name that no CRDConversion has is empty. */
export interface ReviewDirection {
  crd: string;
  from: string;
  to: string;
}

/** Turns what happens to reviews into metrics and log lines, none of which holds a value. */
export interface ReviewObserver {
  converted(direction: ReviewDirection, review: { objects: number; milliseconds: number }): void;
  failed(direction: ReviewDirection, failure: { object: string; loggable: string; milliseconds: number }): void;
  /** A hidden value went to no item of a list, because it is open whose it is. `list` is a field of the schema. */
  unplaced(direction: ReviewDirection, place: { object: string; list: string }): void;
  /** A review was turned away with this status code. */
  refused(code: number): void;
}

/** The longest namespace and name that an object can have, with the slash between them. */
const MAX_KEY_LENGTH = 63 + 1 + 253;

export function observeReviews(registry: Registry, log: Logger): ReviewObserver {
  const registers = [registry];
  const labelNames = ["crd", "from", "to"] as const;
  const counter = (name: string, help: string): Counter<keyof ReviewDirection> =>
    new Counter({ name: `cozyschema_webhook_${name}_total`, help, labelNames, registers });
  const objects = counter("objects", "Objects of the reviews that succeeded.");
  const failures = counter("failures", "Reviews that failed on an object.");
  const unplaced = counter("unplaced_values", "Lists in which a hidden value went to no item.");
  const duration = new Histogram({
    name: "cozyschema_webhook_review_duration_seconds",
    help: "How long reviews took, from when they had arrived.",
    labelNames,
    buckets: [0.001, 0.005, 0.025, 0.1, 0.25, 1, 2.5, 10, 30],
    registers,
  });
  const refusals = new Counter({
    name: "cozyschema_webhook_refusals_total",
    help: "Requests that were no review, or past a limit.",
    labelNames: ["code"],
    registers,
  });

  return {
    converted(direction, review) {
      objects.inc(direction, review.objects);
      duration.observe(direction, review.milliseconds / 1000);
    },
    failed(direction, { object, loggable, milliseconds }) {
      failures.inc(direction);
      duration.observe(direction, milliseconds / 1000);
      // Anyone who can reach the port can name a kind or a version that does not exist, and must not fill the log so.
      const level = direction.from === "" || direction.to === "" ? "debug" : "warn";
      const details = { ...direction, object: object.slice(0, MAX_KEY_LENGTH), error: loggable };
      log[level](details, "cannot convert an object");
    },
    unplaced(direction, { object, list }) {
      unplaced.inc(direction);
      const details = { ...direction, object: object.slice(0, MAX_KEY_LENGTH), list };
      log.warn(details, "an edit left it open which item is which, so a hidden value went to none");
    },
    refused: (code) => refusals.inc({ code }),
  };
}
