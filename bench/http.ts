import { Agent, request } from "node:https";
import type { Endpoint } from "../test/support/serve.js";

/** Calls a server over kept connections and parses nothing, so that the time is the server's. Throws on a failure. */
export function createCaller({ server, token, tls }: Endpoint) {
  const agent = new Agent({ ...tls, keepAlive: true });
  return async (method: string, path: string, body?: string, contentType = "application/json") => {
    const headers = { "content-type": contentType, ...(token && { authorization: `Bearer ${token}` }) };
    const response = await new Promise((resolve, reject) =>
      request(server, { agent, method, path, headers }, resolve).on("error", reject).end(body),
    );
    const answer = Buffer.concat(await response.toArray());
    if (response.statusCode >= 300) throw new Error(`${method} ${path}: ${answer.subarray(0, 500)}`);
    return answer;
  };
}

export async function inParallel<T>(items: T[], width: number, work: (item: T) => Promise<unknown>) {
  const waiting = items.values();
  const worker = async () => {
    for (const item of waiting) await work(item);
  };
  await Promise.all(Array.from({ length: width }, worker));
}
