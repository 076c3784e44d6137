import type { IncomingMessage, ServerResponse } from "node:http";
import { finished } from "node:stream/promises";
import type { Registry } from "prom-client";
import { loggable } from "../kube/loggable.js";
import { CozyschemaError } from "../errors/errors.js";
import { discoveryDocument } from "./discovery/discovery.js";
import { describeApi } from "./discovery/openapi.js";
import { accessDenied, toFailure, unauthorized, unknownPath } from "./failures.js";
import { expectedBodyBytes, readBody } from "./http/body.js";
import { ConcurrencyLimit } from "./http/concurrency-limit.js";
import type { Handler } from "./http/listener.js";
import { sendEvents, sendFailure, sendReply } from "./http/reply.js";
import { type UnsentAnswer, UnsentAnswers } from "./http/unsent-answers.js";
import { warningHeaders } from "./http/warnings.js";
import { createServerMetrics } from "./metrics.js";
import { serveResource } from "./resource/dispatch.js";
import { attributesOf, parseRequestUrl, routeOf } from "./route.js";
import type { Access, Attributes, Backend, Call, Forwarder, Reply, ResourceRoute, User } from "./types.js";

/** How long a client may read nothing of its answer. */
const READ_TIMEOUT_MS = 60_000;
/** The buffers of the connection take a smaller answer at once, whether or not the client reads. */
const SMALL_ANSWER_BYTES = 16 * 1024;

export interface RequestLimits {
  /** Requests in progress, watches aside. */
  maxRequests: number;
  maxWatches: number;
  /** The bodies of all requests in progress. */
  maxBodyBytes: number;
  /** The answers that clients have yet to read. */
  maxAnswerBytes: number;
  /** How long a watcher may read nothing while an event waits for it. */
  watcherTimeoutMs: number;
}

export const DEFAULT_REQUEST_LIMITS: RequestLimits = {
  maxRequests: 400,
  maxWatches: 4000,
  maxBodyBytes: 48 * 1024 * 1024,
  maxAnswerBytes: 192 * 1024 * 1024,
  watcherTimeoutMs: 15_000,
};

interface ApiOptions {
  backend: Backend;
  access: Access;
  registry: Registry;
  limits: RequestLimits;
  /** Aborts when the server begins to shut down. */
  closing: AbortSignal;
  /** Gets the first look at each authenticated request. */
  intercept?: (call: Call) => Promise<Reply | undefined>;
  forwarder?: Forwarder | undefined;
}

/** What is known of a request so far, for the log and the metrics. */
interface Trace {
  user?: User;
  route?: ResourceRoute | undefined;
  isForwarded?: boolean;
  error?: unknown;
  unsent?: UnsentAnswer;
}

/** The application API: it authenticates, limits, authorizes, answers and records each request. */
export function createApi({ backend, access, registry, limits, closing, intercept, forwarder }: ApiOptions): Handler {
  const metrics = createServerMetrics(registry);
  const requests = new ConcurrencyLimit(limits.maxRequests, "requests in progress");
  const watches = new ConcurrencyLimit(limits.maxWatches, "open watches");
  const bodies = new ConcurrencyLimit(limits.maxBodyBytes, "bytes in the bodies of requests in progress");
  const answers = new UnsentAnswers(limits.maxAnswerBytes);
  const watchers = new Set<AbortController>();
  closing.addEventListener("abort", () => watchers.forEach((watcher) => watcher.abort()));

  async function authorize(user: User, attributes: Attributes): Promise<void> {
    if (!(await access.isAllowed(user, attributes))) throw accessDenied(user, attributes);
  }

  async function answer(call: Call, route: ResourceRoute | undefined): Promise<Reply> {
    const intercepted = await intercept?.(call);
    if (intercepted !== undefined) return intercepted;
    if (route !== undefined) {
      await authorize(call.user, attributesOf(route, call.query));
      return serveResource(backend, call, route);
    }
    if (call.method !== "GET") throw unknownPath();
    if (call.segments.join("/") === "metrics") {
      await authorize(call.user, { verb: "get", path: "/metrics" });
      return { kind: "text", contentType: registry.contentType, text: await registry.metrics() };
    }
    // Any user may read these, as in every cluster; the aggregator itself asks for them with no rights.
    const object =
      call.segments[0] === "openapi" ? describeApi(backend, call.segments) : discoveryDocument(backend, call.segments);
    return { kind: "object", code: 200, object };
  }

  async function respond(response: ServerResponse, call: Call, route: ResourceRoute | undefined): Promise<void> {
    const reply = await answer(call, route).finally(() => {
      if (call.warnings.size > 0) response.setHeader("Warning", warningHeaders(call.warnings));
    });
    if (reply.kind !== "events") {
      awaitReader(response, call.unsent, sendReply(response, reply));
      // A list counts as a request until the client has read it.
      if (reply.kind === "chunks") await finished(response).catch(() => {});
      return;
    }
    metrics.watches.inc();
    const reader = { timeoutMs: limits.watcherTimeoutMs, unsent: call.unsent };
    const outcome = await sendEvents(response, reply.events, reader).finally(() => metrics.watches.dec());
    if (outcome === "dropped") metrics.droppedWatches.inc();
  }

  async function handle(request: IncomingMessage, response: ServerResponse, trace: Trace): Promise<void> {
    const client = new AbortController();
    const watcher = new AbortController();
    watchers.add(watcher);
    if (closing.aborted) watcher.abort();
    response.on("close", () => {
      watchers.delete(watcher);
      if (!response.writableFinished) client.abort();
      if (!response.writableFinished || trace.route?.verb === "watch") watcher.abort();
    });

    const user = await access.authenticate(request);
    if (user === undefined) throw unauthorized();
    trace.user = user;
    const unsent = answers.open(user.name, response);
    trace.unsent = unsent;
    unsent.assertRoom();
    const call: Call = {
      ...parseRequestUrl(request.url ?? "/"),
      method: request.method ?? "GET",
      headers: request.headers,
      user,
      signal: client.signal,
      watchSignal: watcher.signal,
      warnings: new Set(),
      unsent,
      readBody: () => readBody(request),
      authorize: (attributes) => authorize(user, attributes),
    };
    const route = routeOf(call);
    trace.route = route;
    // Discovery is the aggregator's availability probe: refusing it under load would take the whole API away.
    if (route === undefined) return respond(response, call, route);
    const isWatch = route.verb === "watch";
    return (isWatch ? watches : requests).hold(user.name, () => {
      if (!forwarder?.takes(route, call.segments)) {
        return bodies.hold(user.name, () => respond(response, call, route), expectedBodyBytes(request));
      }
      trace.isForwarded = true;
      return forwarder.forward(route, { request, response, user, watchSignal: isWatch ? watcher.signal : undefined });
    });
  }

  /** Labels hold only names that are served, or a client could make series without end. */
  function servedNames({ route, isForwarded }: Trace): { resource: string; version: string } {
    if (route && isForwarded && forwarder?.offers(route.resource)) return route;
    const definition = backend.catalog.definitions().find(({ plural }) => plural === route?.resource);
    const version = definition?.converter.versions.find(({ name }) => name === route?.version);
    return { resource: definition?.plural ?? "", version: version?.name ?? "" };
  }

  function record(trace: Trace, code: number, seconds: number): void {
    const { user, route, error, isForwarded } = trace;
    const { resource, version } = servedNames(trace);
    const labels = { verb: route?.verb ?? "", resource };
    metrics.requests.inc({ ...labels, version, code });
    if (route?.verb !== "watch") metrics.duration.observe(labels, seconds);

    const isRead = route === undefined || ["get", "list", "watch"].includes(route.verb);
    const entry = { ...route, user: user?.name, forwarded: isForwarded, code, ms: Math.round(seconds * 1000) };
    if (code < 500 || !("error" in trace)) return backend.log[isRead ? "debug" : "info"](entry, "request");
    backend.log[error instanceof CozyschemaError ? "warn" : "error"](
      { ...entry, error: loggable(error) },
      "request failed",
    );
  }

  return async (request, response) => {
    const started = performance.now();
    const trace: Trace = {};
    try {
      await handle(request, response, trace);
    } catch (error) {
      trace.error = error;
      awaitReader(response, trace.unsent, sendFailure(response, error));
    }
    const code = "error" in trace ? toFailure(trace.error).statusCode : response.statusCode;
    record(trace, code, (performance.now() - started) / 1000);
  };
}

/** Counts an answer of some bytes until it has been read, and closes the connection of a client that stops reading. */
function awaitReader(response: ServerResponse, unsent: UnsentAnswer | undefined, bytes: number): void {
  if (bytes <= SMALL_ANSWER_BYTES) return;
  unsent?.resize(bytes);
  response.setTimeout(READ_TIMEOUT_MS);
}
