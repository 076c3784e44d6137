import { once } from "node:events";
import type { IncomingMessage, ServerResponse } from "node:http";
import { createServer } from "node:https";
import type { TLSSocket } from "node:tls";
import type { Logger } from "pino";
import type { KeyPair } from "../../kube/certificates.js";
import { loggable } from "../../kube/loggable.js";
import { CozyschemaError, messageOf } from "../../errors/errors.js";
import { toFailure } from "../failures.js";
import { sendFailure } from "./reply.js";

/** Longer than the 90 s after which Go's clients close an idle connection, so that they never reuse a closed one. */
const KEEP_ALIVE_MS = 120_000;
const RECEIVE_TIMEOUT_MS = 60_000;
/** A user's groups arrive as headers, and some users have hundreds. */
const MAX_HEADER_BYTES = 256 * 1024;
const SHUTDOWN_GRACE_MS = 20_000;

export type Handler = (request: IncomingMessage, response: ServerResponse) => Promise<void>;

export interface Listener {
  /** Sends the requests for a path, and for those under it, to a handler. The longest path wins. Nothing is checked. */
  mount(path: string, handler: Handler): void;
  /** `/readyz` fails while any check does. */
  addReadinessCheck(name: string, isReady: () => boolean): void;
  /** Takes effect for new connections. */
  setCertificate(pair: KeyPair): void;
  /** Sets the authorities against which a client's certificate is checked. */
  trustClients(authorities: string | undefined): void;
  /** The common name of the client's certificate, if an authority that is trusted now has signed it. */
  verifiedClientName(request: IncomingMessage): string | undefined;
  /** Resolves to the port. */
  listen(address: { host: string | undefined; port: number }): Promise<number>;
  /** Aborts when `close` is called. */
  readonly closing: AbortSignal;
  /** Stops accepting connections, and gives the requests in progress time to finish. */
  close(): Promise<void>;
}

export function createListener(log: Logger): Listener {
  /** The longest path comes first. */
  let mounts: { path: string; handler: Handler }[] = [];
  const checks = new Map<string, () => boolean>();
  const closing = new AbortController();
  const verified = new WeakMap<object, string>();
  const connections = new Set<{ destroy(): void }>();
  const disconnect = (): void => connections.forEach((connection) => connection.destroy());
  let unanswered = 0;
  let serving: KeyPair | undefined;
  let clientCa: string | undefined;

  const server = createServer({
    requestCert: true,
    rejectUnauthorized: false,
    maxHeaderSize: MAX_HEADER_BYTES,
    requestTimeout: RECEIVE_TIMEOUT_MS,
    keepAliveTimeout: KEEP_ALIVE_MS,
  });
  server.on("connection", (socket) => {
    connections.add(socket);
    socket.on("close", () => connections.delete(socket));
  });
  server.prependListener("secureConnection", (socket: TLSSocket) => {
    socket.disableRenegotiation();
    // A resumed session counts as authorized even without a certificate, so the name decides.
    const name: unknown = socket.authorized ? socket.getPeerCertificate().subject?.CN : undefined;
    if (clientCa !== undefined && typeof name === "string") verified.set(socket, name);
  });
  server.on("request", (request, response) => {
    const path = withoutQuery(request.url ?? "");
    unanswered++;
    response.on("close", () => {
      unanswered--;
      if (unanswered === 0 && closing.signal.aborted) disconnect();
    });
    if (closing.signal.aborted) response.setHeader("Connection", "close");
    if (path === "/livez") return sendHealth(response, []);
    if (path === "/readyz" || path === "/healthz") return sendHealth(response, [...checks]);
    const handler = mounts.find((mount) => isUnder(path, mount.path))?.handler;
    if (handler === undefined) return void response.writeHead(503).end();
    handler(request, response).catch((error: unknown) => {
      // Anyone who can reach the port can send a bad request, and must not fill the log with errors.
      log[toFailure(error).statusCode < 500 ? "debug" : "error"]({ error: loggable(error) }, "a request failed");
      sendFailure(response, error);
    });
  });

  function renewContext(): void {
    // An empty list, because the default is to trust every public authority.
    if (serving) server.setSecureContext({ cert: serving.certificate, key: serving.key, ca: clientCa ?? [] });
  }

  return {
    closing: closing.signal,
    mount(path, handler) {
      const others = mounts.filter((mount) => mount.path !== path);
      mounts = [...others, { path, handler }].sort((left, right) => right.path.length - left.path.length);
    },
    addReadinessCheck: (name, isReady) => void checks.set(name, isReady),
    setCertificate(pair) {
      if (pair.certificate === serving?.certificate) return;
      serving = pair;
      renewContext();
    },
    trustClients(authorities) {
      if (authorities === clientCa) return;
      clientCa = authorities;
      renewContext();
      // A certificate is checked once, in the handshake, so connections must not outlive the trust that they had.
      disconnect();
    },
    verifiedClientName: (request) => verified.get(request.socket),
    async listen({ host, port }) {
      try {
        await once(server.listen(port, host), "listening");
      } catch (error) {
        throw new CozyschemaError("program", `cannot listen on port ${port}: ${messageOf(error)}`, { cause: error });
      }
      const address = server.address();
      return typeof address === "object" && address !== null ? address.port : port;
    },
    async close() {
      closing.abort();
      const timer = setTimeout(disconnect, SHUTDOWN_GRACE_MS);
      // Node would wait for a connection that was opened and never used, as the aggregator's probes leave behind.
      if (unanswered === 0) disconnect();
      await new Promise((resolve) => server.close(resolve));
      clearTimeout(timer);
    },
  };
}

function withoutQuery(url: string): string {
  const queryStart = url.indexOf("?");
  return queryStart < 0 ? url : url.slice(0, queryStart);
}

function isUnder(path: string, parent: string): boolean {
  return parent === "/" || (path.startsWith(parent) && (path.length === parent.length || path[parent.length] === "/"));
}

function sendHealth(response: ServerResponse, checks: [string, () => boolean][]): void {
  const failed = checks.filter(([, isReady]) => !isReady()).map(([name]) => `[-]${name} failed\n`);
  response.writeHead(failed.length === 0 ? 200 : 503, { "Content-Type": "text/plain; charset=utf-8" });
  response.end(failed.join("") || "ok");
}
