import { stringifyJson } from "../values/json.js";
import { type ConvertedObjects, convertObjects, type LookUp } from "./convert-objects.js";
import type { ReviewDirection, ReviewObserver } from "./observer.js";
import { type Batch, objectsOf, REVIEW, type Review } from "./review-reader.js";

/** How long a review may keep other requests waiting, and how much of its answer it may gather meanwhile. */
const SLICE_MS = 10;
const SLICE_CHARACTERS = 96 * 1024;
/** Only a large object makes a batch larger than this, and one of megabytes takes seconds to convert. */
const MAX_MAIN_THREAD_BYTES = 96 * 1024;
const REVIEW_FIELDS = stringifyJson(REVIEW).slice(1, -1);

export interface Reviewer {
  lookUp: LookUp;
  /** Converts a batch on a worker thread, which gives up when `signal` aborts. */
  convertLarge: (batch: Batch, desiredApiVersion: string, signal: AbortSignal) => Promise<ConvertedObjects>;
  observer: ReviewObserver;
}

/** Where the JSON of an answer goes. */
export interface AnswerWriter {
  /** Resolves once the piece has left and other work has had a turn. It gives false if the caller has gone. */
  write(piece: string): Promise<boolean>;
  end(piece: string): void;
  /** Aborts when the caller has gone. */
  signal(): AbortSignal;
}

/**
 * Answers a ConversionReview in pieces. Only the objects of one batch are held parsed at a time.
 *
 * As the protocol has it, one object that fails fails them all. So `result` comes last: the objects that were sent
 * before a failure then count for nothing.
 */
export async function answerReview(review: Review, reviewer: Reviewer, writer: AnswerWriter): Promise<void> {
  const { uid, desiredApiVersion } = review;
  const { lookUp, convertLarge, observer } = reviewer;
  const head = `{${REVIEW_FIELDS},"response":{"uid":${stringifyJson(uid)},`;
  const start = performance.now();
  let sliceStart = start;
  let text = `${head}"convertedObjects":[`;
  let hasSent = false;
  let objects = 0;
  let direction: ReviewDirection | undefined;

  for (const batch of review.batches) {
    const isLarge = !Array.isArray(batch) && batch.bytes.length > MAX_MAIN_THREAD_BYTES;
    const converted = isLarge
      ? await convertLarge(batch, desiredApiVersion, writer.signal())
      : convertObjects(objectsOf(batch), desiredApiVersion, lookUp);
    for (const place of converted.unplaced) observer.unplaced(place.direction, place);

    const { failure } = converted;
    if (failure !== undefined) {
      observer.failed(failure.direction, { ...failure, milliseconds: performance.now() - start });
      const result = stringifyJson({ status: "Failure", message: failure.message });
      return writer.end(`${hasSent ? `${text}],` : head}"result":${result}}}\n`);
    }
    text += (objects === 0 ? "" : ",") + converted.text;
    objects += converted.count;
    direction = converted.direction;

    if (text.length < SLICE_CHARACTERS && performance.now() - sliceStart < SLICE_MS) continue;
    if (!(await writer.write(text))) return;
    text = "";
    hasSent = true;
    sliceStart = performance.now();
  }
  // The answer does not wait for the metrics.
  writer.end(`${text}],"result":{"status":"Success"}}}\n`);
  if (direction) observer.converted(direction, { objects, milliseconds: performance.now() - start });
}
