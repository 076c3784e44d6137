import type { IncomingMessage } from "node:http";
import { badRequest, kubeError, type KubeError } from "../../kube/errors.js";

/**
 * kube-apiserver's own limit. See `MaxRequestBodyBytes` in
 * https://github.com/kubernetes/apiserver/blob/v0.35.0/pkg/server/config.go
 */
export const MAX_BODY_BYTES = 3 * 1024 * 1024;

/** The most that `readBody` will hold of a request. */
export function expectedBodyBytes({ headers }: IncomingMessage): number {
  if (headers["transfer-encoding"] !== undefined) return MAX_BODY_BYTES;
  const declared = Number(headers["content-length"] ?? 0);
  return declared > MAX_BODY_BYTES ? 0 : declared;
}

/** Reads a request's body. What is past the limit is discarded as it arrives, so that the client can read the 413. */
export function readBody(request: IncomingMessage, limit = MAX_BODY_BYTES): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    if (Number(request.headers["content-length"]) > limit) return reject(tooLarge(`limit is ${limit}`));
    const cutShort = (): void => reject(badRequest("the request body was cut short"));
    if (request.destroyed) return cutShort();
    const chunks: Buffer[] = [];
    let size = 0;
    request.on("data", (chunk: Buffer) => {
      size += chunk.length;
      if (size <= limit) return void chunks.push(chunk);
      chunks.length = 0;
      reject(tooLarge(`limit is ${limit}`));
    });
    request.on("end", () => resolve(Buffer.concat(chunks))).on("error", cutShort);
  });
}

export function tooLarge(why: string): KubeError {
  return kubeError({ code: 413, reason: "RequestEntityTooLarge", message: `Request entity too large: ${why}` });
}
