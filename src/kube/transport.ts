import http, { type ClientRequest, type IncomingMessage, type OutgoingHttpHeaders } from "node:http";
import https from "node:https";
import { isIP } from "node:net";
import { createSecureContext } from "node:tls";
import { urlToHttpOptions } from "node:url";
import { CozyschemaError, messageOf } from "../errors/errors.js";
import { stringifyJson } from "../values/json.js";
import type { Connection, Credentials, KubeRequest, Query } from "./types.js";

/** Our `User-Agent`, and so the field manager under which kube-apiserver records our writes. */
export const OWN_MANAGER = "cozyschema";

/** Requests beyond this wait for a connection, so that a burst does not become a burst of TLS handshakes. */
const MAX_SOCKETS = 64;
/** Well under the 90 s after which kube-apiserver drops an idle connection. */
const IDLE_SOCKET_MS = 30_000;
const TCP_KEEP_ALIVE_MS = 30_000;

export interface Exchange extends KubeRequest {
  isWatch?: boolean;
}

/** A request whose body and answer are bytes. */
export interface RawRequest {
  method: string;
  /** With the query. */
  path: string;
  headers: OutgoingHttpHeaders;
  isWatch?: boolean | undefined;
  signal?: AbortSignal | undefined;
}

export interface Transport {
  /** The server's address, without any password in it. */
  readonly origin: string;
  /** Resolves once the headers of the answer are in, whatever its status. */
  send: (exchange: Exchange, credentials: Credentials) => Promise<IncomingMessage>;
  /** Starts a request with exactly these headers. The caller sends the body, and handles `timeout` and `error`. */
  open: (request: RawRequest, credentials: Credentials) => ClientRequest;
  close: () => void;
}

export class ResponseTimeoutError extends Error {}

/** HTTP to one server, over connections that are kept open. */
export function createTransport(connection: Connection, timeoutMs: number, maxSockets = MAX_SOCKETS): Transport {
  const url = URL.canParse(connection.server) ? new URL(connection.server) : undefined;
  if (url?.protocol !== "https:" && url?.protocol !== "http:") {
    throw new CozyschemaError("cluster", "the address of the API server is not an http or https URL");
  }
  const protocol = url.protocol === "https:" ? https : http;
  const { hostname, port } = urlToHttpOptions(url);
  const prefix = url.pathname.replace(/\/+$/, "");
  let agents: Agents | undefined;

  /** A connection belongs to the certificate that it was made with. */
  function agentsFor({ certificate, key }: Credentials): Agents {
    if (agents !== undefined && agents.certificate === certificate && agents.key === key) return agents;
    close();
    return (agents = createAgents(protocol, { ...connection, maxSockets }, { certificate, key }));
  }

  function open({ method, path, headers, isWatch, signal }: RawRequest, credentials: Credentials): ClientRequest {
    const agent = agentsFor(credentials)[isWatch ? "unpooled" : "pool"];
    const request = protocol.request({
      hostname,
      port,
      method,
      path: prefix + path,
      headers,
      agent,
      signal,
      timeout: timeoutMs,
    });
    if (isWatch) request.on("response", ({ socket }) => socket.setKeepAlive(true, TCP_KEEP_ALIVE_MS));
    return request;
  }

  function send(exchange: Exchange, credentials: Credentials): Promise<IncomingMessage> {
    const body = exchange.body === undefined ? undefined : Buffer.from(stringifyJson(exchange.body));
    return new Promise((resolve, reject) => {
      let response: IncomingMessage | undefined;
      const path = exchange.path + formatQuery(exchange.query);
      const headers = { ...connection.headers, ...headersOf(exchange, credentials, body) };
      const request = open({ ...exchange, path, headers }, credentials);
      request.on("timeout", () => (response ?? request).destroy(new ResponseTimeoutError()));
      request.on("response", (answer) => {
        response = answer;
        resolve(answer);
      });
      request.on("error", (error) => {
        const canRepeat = exchange.method === "GET" && response === undefined && isStaleConnection(request, error);
        if (canRepeat) resolve(send(exchange, credentials));
        else reject(error);
      });
      request.end(body);
    });
  }

  function close(): void {
    for (const socket of Object.values(agents?.pool.freeSockets ?? {}).flat()) socket?.destroy();
  }

  return { origin: url.origin, send, open, close };
}

/** Whether a request failed only because the server had closed the connection while it lay in the pool. */
export function isStaleConnection(request: ClientRequest, error: NodeJS.ErrnoException): boolean {
  return request.reusedSocket && (error.code === "ECONNRESET" || error.code === "EPIPE");
}

/** Why a connection failed. With several addresses for one name, Node reports an AggregateError that has no message. */
export function describeNetworkError(error: unknown): string {
  return messageOf(error instanceof AggregateError ? error.errors[0] : error);
}

interface Agents extends Credentials {
  pool: http.Agent;
  /** A watch holds its connection for minutes, so it must not take one from the pool. */
  unpooled: http.Agent;
}

function createAgents(
  protocol: typeof http | typeof https,
  connection: Connection & { maxSockets: number },
  client: Credentials,
): Agents {
  const { certificateAuthority: ca, tlsServerName, maxSockets } = connection;
  const tls: https.AgentOptions = { rejectUnauthorized: connection.skipTlsVerify !== true };
  // Given PEM text instead, Node parses it for each connection and makes a key of it for each request.
  if (protocol === https) tls.secureContext = createSecureContext({ ca, cert: client.certificate, key: client.key });
  if (tlsServerName !== undefined && isIP(tlsServerName) === 0) tls.servername = tlsServerName;
  const pool = new protocol.Agent({ ...tls, keepAlive: true, maxSockets, timeout: IDLE_SOCKET_MS });
  return { ...client, pool, unpooled: new protocol.Agent(tls) };
}

function headersOf(exchange: Exchange, { authorization }: Credentials, body: Buffer | undefined): OutgoingHttpHeaders {
  const headers: OutgoingHttpHeaders = { accept: exchange.accept ?? "application/json", "user-agent": OWN_MANAGER };
  if (!exchange.isWatch) headers["accept-encoding"] = "gzip";
  if (authorization !== undefined) headers.authorization = authorization;
  if (body !== undefined) {
    const usual = exchange.method === "PATCH" ? "application/merge-patch+json" : "application/json";
    headers["content-type"] = exchange.contentType ?? usual;
    // Node leaves this out on DELETE, and kube-apiserver then ignores the DeleteOptions.
    headers["content-length"] = body.length;
  }
  return headers;
}

function formatQuery(query: Query = {}): string {
  const parameters = new URLSearchParams();
  for (const [name, value] of Object.entries(query)) if (value !== undefined) parameters.set(name, value);
  return parameters.size === 0 ? "" : `?${parameters.toString()}`;
}
