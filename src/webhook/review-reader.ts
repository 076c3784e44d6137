import { badRequest, type KubeError } from "../kube/errors.js";
import { CozyschemaError, unlessRefused } from "../errors/errors.js";
import { textOfBytes } from "../host/index.js";
import { parseJson } from "../values/json.js";
import { listAt } from "../values/path.js";
import { isMap, type Value, type Values } from "../values/value.js";
import { type ReviewLimits, overReviewLimit } from "./limits.js";

export const REVIEW = { apiVersion: "apiextensions.k8s.io/v1", kind: "ConversionReview" };

export interface Review {
  uid: string;
  desiredApiVersion: string;
  /** The objects, a few at a time. Read them once, with `objectsOf`. */
  batches: Iterable<Batch | Values[]>;
}

/** The items of a list that end in one chunk, as a list in JSON. */
export interface Batch {
  bytes: Uint8Array;
  /** How many items it must hold. The only batch of a list may also be `[]`. */
  count: number | undefined;
}

const QUOTE = 0x22;
const COMMA = 0x2c;
const BACKSLASH = 0x5c;
const OPEN_LIST = 0x5b;
const CLOSE_LIST = 0x5d;
const OPEN_MAP = 0x7b;
const CLOSE_MAP = 0x7d;
const BRACKETS = { open: Buffer.of(OPEN_LIST), close: Buffer.of(CLOSE_LIST) };

/** How many maps are open around `request.objects`. */
const LIST_DEPTH = 2;

/** What keeping track of an object and of a chunk costs at least, in bytes of memory. No real object is smaller. */
const LEAST_PER_OBJECT = 128;
const LEAST_PER_CHUNK = 256;

/** One record of TLS. Parsing this much takes no time and little memory, whatever it holds. */
const SMALL_REVIEW_BYTES = 16 * 1024;

/**
 * Most reviews are for a get or a write, and hold one object. This reads such a one in a single parse. It gives nothing
 * for one that is larger or has any fault, which is left to a `ReviewReader` to name.
 */
export function readSmallReview(body: Buffer): Review | undefined {
  if (body.length > SMALL_REVIEW_BYTES) return undefined;
  const request = requestIn(unlessRefused(() => parseJson(body.toString())));
  if (request === undefined) return undefined;
  const { uid, desiredApiVersion, objects } = request;
  return objects.every(isMap) ? { uid, desiredApiVersion, batches: [objects] } : undefined;
}

function requestIn(review: Value | undefined): (Omit<Review, "batches"> & { objects: Value[] }) | undefined {
  if (!isMap(review) || review.apiVersion !== REVIEW.apiVersion || review.kind !== REVIEW.kind) return undefined;
  if (!isMap(review.request)) return undefined;
  const { uid, desiredAPIVersion: desiredApiVersion } = review.request;
  const objects = review.request.objects ?? [];
  const isComplete = typeof uid === "string" && typeof desiredApiVersion === "string" && Array.isArray(objects);
  return isComplete ? { uid, desiredApiVersion, objects } : undefined;
}

/**
 * Takes a ConversionReview as it arrives, and finds where its objects end without parsing them. Parsed at once, 30 MiB
 * of `{},` would fill the heap and stall the server for seconds; as bytes they take 30 MiB.
 *
 * Each list at the depth of `request.objects` is cut out, and its number takes its place. What is left, the envelope, is
 * small: `{"request":{"uid":"1","objects":[0]}}`. It is `JSON.parse` that then judges the envelope and the objects.
 */
export class ReviewReader {
  readonly #limits: ReviewLimits;
  readonly #lists: Batch[][] = [];
  readonly #envelope: Buffer[] = [];
  /** The start of an item that the next chunk continues. */
  #unfinished: Buffer[] = [];
  readonly #counts = { bytes: 0, chunks: 0, objects: 0, envelopeBytes: 0, unfinishedBytes: 0 };
  #depth = 0;
  /** The commas and opening brackets in the present item so far, which is about the number of its values. */
  #values = 0;
  #isInList = false;
  #isInString = false;
  /** 1 if the last chunk ended in the backslash of an escape. */
  #skip = 0;

  constructor(limits: ReviewLimits) {
    this.#limits = limits;
  }

  /** The memory that the review takes so far, in bytes. */
  get weight(): number {
    const { bytes, chunks, objects } = this.#counts;
    return Math.max(bytes, objects * LEAST_PER_OBJECT, chunks * LEAST_PER_CHUNK);
  }

  /** Fails with a 413 as soon as a limit is passed. */
  write(chunk: Buffer): void {
    this.#counts.chunks++;
    this.#counts.bytes += chunk.length;
    if (this.#counts.bytes > this.#limits.reviewBytes)
      throw overReviewLimit("the bytes of a review", this.#limits.reviewBytes);
    for (let rest = chunk; rest.length > 0;) {
      const wasInList = this.#isInList;
      const ends: number[] = [];
      const stop = this.#scan(rest, ends);
      if (wasInList) this.#addToList(rest.subarray(0, stop), ends);
      else this.#addToEnvelope(rest.subarray(0, stop));
      if (this.#isInList !== wasInList) this.#crossBracket(rest[stop - 1]);
      rest = rest.subarray(stop);
    }
  }

  end(): Review {
    const envelope = parse(Buffer.concat(this.#envelope).toString());
    const request = requestIn(envelope);
    if (request === undefined) throw notAReview();
    const { uid, desiredApiVersion, objects } = request;
    return { uid, desiredApiVersion, batches: oneByOne(this.#lists[Number(objects[0])] ?? []) };
  }

  /** Reads up to and including the next bracket of a list that is cut out, and gives the offset after what it read. */
  #scan(bytes: Buffer, ends: number[]): number {
    const { length } = bytes;
    const itemDepth = this.#isInList ? LIST_DEPTH + 1 : -1;
    let depth = this.#depth;
    let values = this.#values;
    let isInString = this.#isInString;
    let offset = this.#skip;
    while (offset < length) {
      if (isInString) {
        let byte = bytes[offset++];
        while (byte !== QUOTE && byte !== BACKSLASH && offset < length) byte = bytes[offset++];
        if (byte === QUOTE) isInString = false;
        else if (byte === BACKSLASH) offset++;
        continue;
      }
      const byte = bytes[offset++];
      if (byte === QUOTE) {
        isInString = true;
      } else if (byte === COMMA) {
        values = depth === itemDepth ? 0 : values + 1;
        if (depth === itemDepth) ends.push(offset - 1);
      } else if (byte === OPEN_MAP || byte === OPEN_LIST) {
        values++;
        if (depth++ !== LIST_DEPTH || byte !== OPEN_LIST) continue;
        this.#isInList = true;
        break;
      } else if (byte === CLOSE_MAP || byte === CLOSE_LIST) {
        if (depth-- !== itemDepth || !this.#isInList) continue;
        ends.push(offset - 1);
        this.#isInList = false;
        break;
      }
    }
    this.#depth = depth;
    this.#values = values;
    this.#isInString = isInString;
    this.#skip = Math.max(0, offset - length);
    return Math.min(offset, length);
  }

  #crossBracket(bracket: number | undefined): void {
    if (this.#isInList) this.#addToEnvelope(Buffer.from(String(this.#lists.push([]) - 1)));
    else this.#addToEnvelope(Buffer.of(bracket ?? 0));
  }

  #addToEnvelope(bytes: Buffer): void {
    const { envelopeBytes } = this.#limits;
    this.#envelope.push(bytes);
    this.#counts.envelopeBytes += bytes.length;
    if (this.#counts.envelopeBytes > envelopeBytes)
      throw overReviewLimit("a review's bytes outside its objects", envelopeBytes);
  }

  #addToList(bytes: Buffer, ends: number[]): void {
    const { objectBytes, objectValues, reviewObjects } = this.#limits;
    const counts = this.#counts;
    const first = ends[0];
    const last = ends.at(-1);
    counts.objects += ends.length;
    if (counts.objects > reviewObjects) throw overReviewLimit("the objects of a review", reviewObjects);
    // A chunk is far smaller than the limit, so only an object that spans several can pass it.
    if (counts.unfinishedBytes + (first ?? bytes.length) > objectBytes)
      throw overReviewLimit("an object's bytes", objectBytes);
    if (this.#values > objectValues) throw overReviewLimit("an object's values", objectValues);
    if (last !== undefined) {
      const list = Buffer.concat([BRACKETS.open, ...this.#unfinished, bytes.subarray(0, last), BRACKETS.close]);
      this.#lists.at(-1)?.push({ bytes: list, count: ends.length });
      this.#unfinished = [];
      counts.unfinishedBytes = 0;
    }
    const rest = bytes.subarray((last ?? -1) + 1);
    this.#unfinished.push(rest);
    counts.unfinishedBytes += rest.length;
  }
}

/** Lets go of each batch once it is read. */
function* oneByOne(batches: Batch[]): Generator<Batch> {
  const isOnlyBatch = batches.length === 1;
  batches.reverse();
  for (let batch = batches.pop(); batch !== undefined; batch = batches.pop()) {
    yield isOnlyBatch ? { bytes: batch.bytes, count: undefined } : batch;
  }
}

/** Parses a batch, which may only now prove the review a bad request. */
export function objectsOf(batch: Batch | Values[]): Values[] {
  if (Array.isArray(batch)) return batch;
  const objects = listAt(parse(textOfBytes(batch.bytes)));
  // Of `[{},]` the last batch may be `[]`, which is valid JSON.
  if (objects.length !== (batch.count ?? objects.length) || !objects.every(isMap)) throw notAReview();
  return objects;
}

function parse(text: string): Value {
  try {
    return parseJson(text);
  } catch (error) {
    throw error instanceof CozyschemaError ? badRequest(`the request body cannot be read: ${error.detail}`) : error;
  }
}

function notAReview(): KubeError {
  return badRequest(
    `expected a ${REVIEW.kind} of ${REVIEW.apiVersion} with request.uid, desiredAPIVersion and objects`,
  );
}
