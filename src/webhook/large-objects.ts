import { splitApiVersion } from "../apimachinery/names.js";
import type { CrdConversion } from "../definitions/crd-conversion.js";
import { CozyschemaError } from "../errors/errors.js";
import { KubeError } from "../kube/errors.js";
import type { Values } from "../values/value.js";
import type { ConvertedObjects } from "./convert-objects.js";
import type { Reviewer } from "./review.js";
import type { Batch } from "./review-reader.js";

/** What a worker needs to compile a conversion of its own. */
export type PackedConversion = { crd: string; kind: string } & CrdConversion["source"];

export interface BatchTask {
  batch: Batch;
  desiredApiVersion: string;
  /** Those of the whole group, since the kind is not known before the batch is parsed. */
  conversions: PackedConversion[];
}

export type BatchResult = { converted: ConvertedObjects } | { refusal: Values };

/** The server's worker threads. A task fails with `limit-exceeded` past their deadline or their heap. */
export interface Workers {
  run(task: unknown, options: { user: string; weight: number; signal: AbortSignal; module: URL }): Promise<unknown>;
}

/** Callers are anonymous, so all of them together take turns with the API's users as one user does. */
const WEBHOOK_USER = "";

export function convertOnWorkers(
  workers: Workers,
  conversionsOf: (group: string) => PackedConversion[],
  module = new URL("./webhook-worker.js", import.meta.url),
): Reviewer["convertLarge"] {
  return async (batch, desiredApiVersion, signal) => {
    const conversions = conversionsOf(splitApiVersion(desiredApiVersion).group);
    const task: BatchTask = { batch, desiredApiVersion, conversions };
    let result: BatchResult;
    try {
      // The bytes that wait are bounded already, as those of reviews in flight. The worker answers with a BatchResult.
      result = (await workers.run(task, { user: WEBHOOK_USER, weight: 0, signal, module })) as BatchResult;
    } catch (error) {
      if (error instanceof CozyschemaError && error.code === "limit-exceeded") return tooCostly(batch, error);
      throw error;
    }
    if ("refusal" in result) throw new KubeError(result.refusal);
    return result.converted;
  };
}

/** The worker was ended before it could say which object it had, so the failure names none. */
function tooCostly({ bytes }: Batch, error: CozyschemaError): ConvertedObjects {
  const message = `cannot convert an object of about ${bytes.length} bytes: ${error.message}`;
  const direction = { crd: "", from: "", to: "" };
  return {
    text: "",
    count: 0,
    direction,
    unplaced: [],
    failure: { direction, object: "", message, loggable: message },
  };
}
