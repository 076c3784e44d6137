import { randomBytes, timingSafeEqual } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { listSchemaFiles } from "../../definitions/package.js";
import { hash } from "../../host/index.js";
import { CozyschemaError, messageOf } from "../../errors/errors.js";
import type { FileEdit } from "../files.js";
import { htmlPage, readAsset } from "./assets.js";
import { PackageFolder } from "./package-folder.js";
import { UiRequestError } from "./request-error.js";

const MAX_BODY_BYTES = 16 * 1024 * 1024;
const ASSET_TYPES = { "page.js": "text/javascript", "worker.js": "text/javascript", "page.css": "text/css" };

export interface UiServer {
  /** The page's address. The token is in its fragment, which a browser sends to no server. */
  url: string;
  close(): Promise<void>;
}

interface UiReply {
  status?: number;
  type?: string;
  headers?: Record<string, string>;
  body?: string | Uint8Array;
}

/** Serves the page for one package on 127.0.0.1. The package may be broken: the page is where to mend it. */
export async function startUiServer(dir: string, { port = 0 }: { port?: number | undefined }): Promise<UiServer> {
  await listSchemaFiles(dir);
  const folder = new PackageFolder(dir);
  const token = randomBytes(24).toString("base64url");
  const assets = new Map<string, UiReply>();
  for (const [name, type] of Object.entries(ASSET_TYPES)) assets.set(`/${name}`, { type, body: await readAsset(name) });

  async function answer(request: IncomingMessage, nonce: string): Promise<UiReply> {
    refuseOtherSites(request);
    const [path = ""] = (request.url ?? "").split("?");
    if (path === "/api/files") {
      refuseWithoutToken(request, token);
      return answerFiles(request, folder);
    }
    const reply = path === "/" ? { type: "text/html", body: pageHtml(nonce) } : assets.get(path);
    if (reply === undefined) throw new UiRequestError(404, "there is no such page");
    if (request.method !== "GET" && request.method !== "HEAD") throw new UiRequestError(405, "use GET");
    return reply;
  }

  const server = createServer((request, response) => {
    const nonce = randomBytes(16).toString("base64url");
    void answer(request, nonce)
      .catch(replyToFailure)
      .then((reply) => send(response, reply, nonce));
  });
  await once(server.listen(port, "127.0.0.1"), "listening").catch((cause: unknown) => {
    throw new CozyschemaError("usage", `cannot listen on port ${port}: ${messageOf(cause)}`, { cause });
  });
  const address = server.address() as AddressInfo; // It is no pipe.
  return {
    url: `http://127.0.0.1:${address.port}/#token=${token}`,
    async close() {
      server.close().closeAllConnections();
      await once(server, "close");
    },
  };
}

/** A site can point its own name at 127.0.0.1, but cannot forge Host or Origin. Any port passes, for `ssh -L`. */
function refuseOtherSites({ headers: { host = "", origin } }: IncomingMessage): void {
  if (!/^(127\.0\.0\.1|localhost)(:\d+)?$/.test(host))
    throw new UiRequestError(403, "use the address that was printed");
  if (origin !== undefined && origin !== `http://${host}`) throw new UiRequestError(403, "other sites may not ask");
}

function refuseWithoutToken({ headers }: IncomingMessage, token: string): void {
  const given = Buffer.from(headers.authorization ?? "");
  const wanted = Buffer.from(`Bearer ${token}`);
  if (given.length === wanted.length && timingSafeEqual(given, wanted)) return;
  throw new UiRequestError(401, "the token is missing or out of date; open the address that cozyschema printed");
}

async function answerFiles(request: IncomingMessage, folder: PackageFolder): Promise<UiReply> {
  if (request.method === "PUT") await folder.save(await readEdits(request));
  else if (request.method !== "GET") throw new UiRequestError(405, "use GET or PUT");
  const body = JSON.stringify(await folder.read());
  const headers = { ETag: `"${hash("sha256", body, "base64url")}"` };
  const isKnown = request.method === "GET" && request.headers["if-none-match"] === headers.ETag;
  return isKnown ? { status: 304, headers } : { type: "application/json", headers, body };
}

async function readEdits(request: IncomingMessage): Promise<FileEdit[]> {
  const length = Number(request.headers["content-length"]);
  // With no Content-Length, `length` is NaN, and that is refused too.
  if (!(length <= MAX_BODY_BYTES)) throw new UiRequestError(413, `send a Content-Length of at most ${MAX_BODY_BYTES}`);
  const edits = await json(request).catch(() => undefined);
  const isValid = Array.isArray(edits) && edits.every(isFileEdit);
  if (isValid && new Set(edits.map(({ path }) => path)).size === edits.length) return edits;
  throw new UiRequestError(400, "send a JSON list of {path, text, base}, with each path once");
}

function isFileEdit(edit: unknown): edit is FileEdit {
  const { path, text, base } = (edit ?? {}) as Record<string, unknown>; // Any JSON value but null can be taken apart.
  return typeof path === "string" && typeof text === "string" && (base === null || typeof base === "string");
}

function replyToFailure(error: unknown): UiReply {
  return { status: error instanceof UiRequestError ? error.status : 500, type: "text/plain", body: messageOf(error) };
}

function send(response: ServerResponse, { status = 200, type, headers, body }: UiReply, nonce: string): void {
  const policy = [
    "default-src 'none'",
    "script-src 'self'",
    // CodeMirror adds a style element of its own, and gives it this nonce.
    `style-src 'self' 'nonce-${nonce}'`,
    "img-src data:",
    "connect-src 'self'",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
  ];
  response.writeHead(status, {
    ...headers,
    ...(type !== undefined && { "Content-Type": `${type}; charset=utf-8` }),
    "Content-Security-Policy": policy.join("; "),
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
  });
  response.end(body);
}

function pageHtml(nonce: string): string {
  return htmlPage({
    head: `<link rel="stylesheet" href="page.css" nonce="${nonce}">`,
    body: '<div id="root"></div>\n<script src="page.js"></script>',
  });
}
