import type { IncomingMessage } from "node:http";
import { setTimeout as delay } from "node:timers/promises";
import { CozyschemaError } from "../errors/errors.js";
import { kubeError, KubeError } from "./errors.js";
import { readEvents, readFailure, readObject } from "./response.js";
import { createTransport, describeNetworkError, type Exchange, ResponseTimeoutError } from "./transport.js";
import type { Connection, KubeClient, KubeRequest } from "./types.js";

/** A little over the 60 s after which kube-apiserver itself gives up on a request. */
const DEFAULT_TIMEOUT_MS = 65_000;
const MAX_THROTTLED_RETRIES = 4;
const MAX_RETRY_AFTER_SECONDS = 10;

export interface ClientOptions {
  /** How long the server may stay silent. An accepted watch gets its `timeoutSeconds` on top, or all the time. */
  timeoutMs?: number;
}

/** A request is sent again only when that cannot repeat a write: after 429, after 401, or if it is a GET. */
export function createKubeClient(connection: Connection, options: ClientOptions = {}): KubeClient {
  const { timeoutMs = DEFAULT_TIMEOUT_MS } = options;
  const transport = createTransport(connection, timeoutMs);

  async function open(exchange: Exchange): Promise<IncomingMessage> {
    let credentials = (await connection.credentials?.()) ?? {};
    let isRenewed = false;
    for (let throttled = 0; ;) {
      const response = await transport.send(exchange, credentials);
      const code = response.statusCode ?? 500;
      if (code >= 200 && code < 300) return response;
      const failure = await readFailure(response);
      if (code === 429 && throttled++ < MAX_THROTTLED_RETRIES) {
        await delay(retryAfterMs(response), undefined, { signal: exchange.signal });
        continue;
      }
      if (code !== 401 || isRenewed) throw failure;
      const renewed = (await connection.credentials?.(credentials)) ?? {};
      const { authorization, certificate } = credentials;
      if (renewed.authorization === authorization && renewed.certificate === certificate) throw failure;
      credentials = renewed;
      isRenewed = true;
    }
  }

  function explain(error: unknown, signal: KubeRequest["signal"]): KubeError {
    if (error instanceof KubeError) return error;
    if (signal?.aborted) return kubeError({ code: 499, reason: "Cancelled", message: "the request was cancelled" });
    if (error instanceof ResponseTimeoutError) {
      return kubeError({ code: 504, reason: "Timeout", message: `${transport.origin} did not answer in time` });
    }
    const why = describeNetworkError(error);
    const message = error instanceof CozyschemaError ? why : `cannot reach ${transport.origin}: ${why}`;
    return kubeError({ code: 503, reason: "ServiceUnavailable", message }, error);
  }

  return {
    async request(request) {
      try {
        return await readObject(await open(request));
      } catch (error) {
        throw explain(error, request.signal);
      }
    },

    async watch(request) {
      let response: IncomingMessage;
      try {
        response = await open({ ...request, method: "GET", query: { ...request.query, watch: "true" }, isWatch: true });
      } catch (error) {
        throw explain(error, request.signal);
      }
      const seconds = Number(request.query?.timeoutSeconds);
      response.setTimeout(seconds > 0 ? Math.min(seconds * 1000 + timeoutMs, 2 ** 31 - 1) : 0);
      return (async function* () {
        try {
          yield* readEvents(response);
        } catch (error) {
          if (!request.signal?.aborted) throw explain(error, request.signal);
        }
      })();
    },

    close: transport.close,
  };
}

function retryAfterMs(response: IncomingMessage): number {
  const seconds = Number(response.headers["retry-after"]);
  return 1000 * (seconds >= 0 ? Math.min(seconds, MAX_RETRY_AFTER_SECONDS) : 1);
}
