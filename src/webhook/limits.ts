import { kubeError, type KubeError } from "../kube/errors.js";

const MIB = 1024 * 1024;

/** What bounds the work and memory of the webhook. Anyone who can reach the port can call it. */
export const REVIEW_LIMITS = {
  /** kube-apiserver sends all the objects of a list in one review. */
  reviewBytes: 128 * MIB,
  reviewObjects: 1_000_000,
  /** kube-apiserver takes 3 MiB in a request, and an apply merges that with what is stored. */
  objectBytes: 6 * MIB,
  /**
   * As in a request to the API. A worker that runs out of heap is ended cleanly only if no single allocation is far past
   * the limit; otherwise V8 aborts the whole process. Parsing or indexing millions of values would be such a one.
   */
  objectValues: 300_000,
  /** All that a review has besides its objects. */
  envelopeBytes: 64 * 1024,
  bytesInFlight: 256 * MIB,
  /** This much of `bytesInFlight` is kept for small reviews, so that lists cannot hold up gets and writes. */
  bytesKeptForSmall: 32 * MIB,
  smallReviewBytes: MIB,
  /** kube-apiserver itself gives up after 30 seconds. */
  milliseconds: 60_000,
};

export type ReviewLimits = typeof REVIEW_LIMITS;

export function overReviewLimit(what: string, limit: number): KubeError {
  const message = `Request entity too large: the limit on ${what} is ${limit}`;
  return kubeError({ code: 413, reason: "RequestEntityTooLarge", message });
}

/** One review's part of the bytes in flight. */
export interface ByteReservation {
  /** Raises the reservation to this many bytes, or fails with a 429, after which kube-apiserver tries again. */
  growTo(bytes: number): void;
  release(): void;
}

/** Gives a function that opens an empty reservation of the bytes that all reviews share. */
export function shareBytes({
  bytesInFlight,
  bytesKeptForSmall,
  smallReviewBytes,
}: ReviewLimits): () => ByteReservation {
  let total = 0;
  return () => {
    let held = 0;
    return {
      growTo(bytes) {
        if (bytes <= held) return;
        const limit = bytes > smallReviewBytes ? bytesInFlight - bytesKeptForSmall : bytesInFlight;
        if (total - held + bytes > limit) {
          const message = `Too many requests: the limit on the bytes of reviews in flight is ${limit}; try again later`;
          throw kubeError({ code: 429, reason: "TooManyRequests", message, details: { retryAfterSeconds: 1 } });
        }
        total += bytes - held;
        held = bytes;
      },
      release() {
        total -= held;
        held = 0;
      },
    };
  };
}
