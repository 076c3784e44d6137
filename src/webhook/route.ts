import type { IncomingMessage, ServerResponse } from "node:http";
import { setImmediate as yieldToOthers } from "node:timers/promises";
import { badRequest, KubeError, kubeError } from "../kube/errors.js";
import { type ByteReservation, REVIEW_LIMITS, type ReviewLimits, shareBytes, overReviewLimit } from "./limits.js";
import { type AnswerWriter, answerReview, type Reviewer } from "./review.js";
import { readSmallReview, type Review, ReviewReader } from "./review-reader.js";

const JSON_TYPE = "application/json";

export type ReviewRoute = (request: IncomingMessage, response: ServerResponse) => Promise<void>;

/** Takes ConversionReviews by POST, from anyone. A refusal is thrown as a `KubeError`, for the caller to send. */
export function reviewRoute(reviewer: Reviewer, limits = REVIEW_LIMITS): ReviewRoute {
  const reserveBytes = shareBytes(limits);
  return async (request, response) => {
    const reservation = reserveBytes();
    // A caller that stops sending or reading must not keep its reservation.
    const deadline = setTimeout(() => response.destroy(), limits.milliseconds);
    try {
      if (request.method !== "POST") throw kubeError({ code: 405, reason: "MethodNotAllowed", message: "use POST" });
      const review = await readReview(request, reservation, limits);
      await answerReview(review, reviewer, writerTo(response));
    } catch (error) {
      if (error instanceof KubeError) reviewer.observer.refused(error.statusCode);
      throw error;
    } finally {
      clearTimeout(deadline);
      reservation.release();
    }
  };
}

/** After a refusal the rest of the body is discarded as it arrives, so that the caller can read the answer. */
function readReview(request: IncomingMessage, reservation: ByteReservation, limits: ReviewLimits): Promise<Review> {
  const declared = Number(request.headers["content-length"] ?? 0);
  if (declared > limits.reviewBytes) throw overReviewLimit("the bytes of a review", limits.reviewBytes);
  reservation.growTo(declared);

  return new Promise((resolve, reject) => {
    let reader: ReviewReader | undefined;
    let isSettled = false;
    const refuse = (error: unknown): void => {
      isSettled = true;
      reader = undefined;
      reject(error instanceof Error ? error : new Error(String(error)));
    };
    request.on("data", (chunk: Buffer) => {
      if (isSettled) return;
      try {
        const whole = chunk.length === declared ? readSmallReview(chunk) : undefined;
        if (whole !== undefined) {
          isSettled = true;
          return resolve(whole);
        }
        reader ??= new ReviewReader(limits);
        reader.write(chunk);
        reservation.growTo(reader.weight);
      } catch (error) {
        refuse(error);
      }
    });
    request.on("end", () => {
      try {
        if (!isSettled) resolve((reader ?? new ReviewReader(limits)).end());
      } catch (error) {
        refuse(error);
      }
    });
    request.on("error", () => refuse(badRequest("the request body was cut short")));
  });
}

function writerTo(response: ServerResponse): AnswerWriter {
  let leaving: AbortController | undefined;
  return {
    async write(piece) {
      if (response.destroyed) return false;
      if (!response.headersSent) response.writeHead(200, { "Content-Type": JSON_TYPE });
      await new Promise<void>((resolve) => {
        const settle = (): void => resolve(void response.off("close", settle));
        response.on("close", settle).write(piece, settle);
      });
      await yieldToOthers();
      return !response.destroyed;
    },
    end(piece) {
      if (!response.headersSent) {
        response.writeHead(200, { "Content-Type": JSON_TYPE, "Content-Length": Buffer.byteLength(piece) });
      }
      response.end(piece);
    },
    signal() {
      if (leaving === undefined) response.once("close", () => leaving?.abort());
      leaving ??= new AbortController();
      if (response.destroyed) leaving.abort();
      return leaving.signal;
    },
  };
}
