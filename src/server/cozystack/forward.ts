import type { ClientRequest, IncomingMessage, OutgoingHttpHeaders } from "node:http";
import { describeNetworkError, isStaleConnection } from "../../kube/transport.js";
import type { Credentials } from "../../kube/types.js";
import { unavailable } from "../failures.js";
import { clientLeft } from "../http/refusals.js";
import type { Forwarded, User } from "../types.js";
import type { CozystackServer } from "./cozystack-server.js";
import { impersonationHeaders } from "./impersonation.js";

/**
 * All that travels of a caller's headers. Ours carry a token that may impersonate anyone, so the list names what may
 * go and not what may not. The User-Agent is the default name of a field manager.
 */
const REQUEST_HEADERS = [
  "accept",
  "accept-encoding",
  "audit-id",
  "content-encoding",
  "content-length",
  "content-type",
  "kubectl-command",
  "kubectl-session",
  "traceparent",
  "user-agent",
  "x-forwarded-for",
];
/** These describe one connection, not the answer; see https://www.rfc-editor.org/rfc/rfc9110#section-7.6.1. */
const CONNECTION_HEADERS = new Set(["connection", "keep-alive", "te", "trailer", "transfer-encoding", "upgrade"]);
/** The pod behind a Service may have gone without a word. */
const CONNECT_TIMEOUT_MS = 5000;

/**
 * Passes a request on to Cozystack's server as its caller, who is authorized and admitted there, and the answer back.
 * Neither is parsed. Resolves when the answer has ended, and fails with 503 if there is none.
 */
export async function forward(server: CozystackServer, forwarded: Forwarded): Promise<void> {
  const credentials = (await server.credentials?.()) ?? {};
  const answer = await sendUpstream(server, forwarded, credentials);
  if (answer.statusCode === 401) {
    answer.resume();
    // It is our token that was refused. A caller who was told 401 would throw away their own.
    await server.credentials?.(credentials);
    throw unavailable("Cozystack's API server did not accept cozyschema's credentials");
  }
  return relay(answer, forwarded);
}

function sendUpstream(
  server: CozystackServer,
  forwarded: Forwarded,
  credentials: Credentials,
): Promise<IncomingMessage> {
  const { request, response, user, watchSignal } = forwarded;
  const { method = "GET", url: path = "/" } = request;
  const headers = outgoingHeaders(request, user, credentials);
  const hasBody = "transfer-encoding" in headers || Number(headers["content-length"]) > 0;

  return new Promise((resolve, reject) => {
    if (response.destroyed) return reject(clientLeft());
    const outgoing = server.transport.open({ method, path, headers, isWatch: watchSignal !== undefined }, credentials);
    let isAnswered = false;
    // Once an answer has ended, its connection is back in the pool and this does nothing.
    response.on("close", () => outgoing.destroy());
    outgoing.on("timeout", () => outgoing.destroy(new Error("it did not answer in time")));
    if (!outgoing.reusedSocket) limitConnecting(outgoing);
    outgoing.on("response", (answer) => {
      isAnswered = true;
      resolve(answer);
    });
    outgoing.on("error", (error) => {
      if (isAnswered) return;
      const canRepeat = method === "GET" && !hasBody && isStaleConnection(outgoing, error);
      if (response.destroyed) reject(clientLeft());
      else if (canRepeat) resolve(sendUpstream(server, forwarded, credentials));
      else reject(unavailable(`Cozystack's API server cannot be reached: ${describeNetworkError(error)}`, error));
    });
    if (hasBody) request.pipe(outgoing);
    else outgoing.end();
  });
}

function outgoingHeaders(request: IncomingMessage, user: User, { authorization }: Credentials): OutgoingHttpHeaders {
  const headers: OutgoingHttpHeaders = impersonationHeaders(user);
  for (const name of REQUEST_HEADERS) if (request.headers[name] !== undefined) headers[name] = request.headers[name];
  // Unless told, Node frames no body of a GET or a DELETE, and the server would read it as the next request.
  if (request.headers["transfer-encoding"] !== undefined) headers["transfer-encoding"] = "chunked";
  if (authorization !== undefined) headers.authorization = authorization;
  return headers;
}

function limitConnecting(outgoing: ClientRequest): void {
  const timer = setTimeout(() => outgoing.destroy(new Error("it accepts no connection")), CONNECT_TIMEOUT_MS);
  outgoing.once("socket", (socket) => socket.once("secureConnect", () => clearTimeout(timer)));
  outgoing.once("response", () => clearTimeout(timer)).once("close", () => clearTimeout(timer));
}

function relay(answer: IncomingMessage, { response, watchSignal }: Forwarded): Promise<void> {
  if (response.destroyed) return Promise.resolve();
  response.writeHead(answer.statusCode ?? 500, answerHeaders(answer));
  // An answer that was cut short must not look complete.
  answer.on("error", () => response.writableEnded || response.destroy());
  answer.pipe(response);

  if (watchSignal !== undefined && answer.statusCode === 200) {
    response.flushHeaders();
    answer.setTimeout(0);
    const end = (): void => {
      answer.unpipe(response);
      response.end();
    };
    if (watchSignal.aborted) end();
    else watchSignal.addEventListener("abort", end);
  }
  return new Promise((resolve) => response.on("close", resolve));
}

/** Names and values in turn, so that a repeated header such as Warning stays repeated. */
function answerHeaders({ rawHeaders }: IncomingMessage): string[] {
  const kept: string[] = [];
  for (let index = 0; index < rawHeaders.length; index += 2) {
    const [name = "", value = ""] = [rawHeaders[index], rawHeaders[index + 1]];
    if (!CONNECTION_HEADERS.has(name.toLowerCase())) kept.push(name, value);
  }
  return kept;
}
