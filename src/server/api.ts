import type { IncomingMessage, ServerResponse } from "node:http";
import { finished } from "node:stream/promises";
import type { Registry } from "prom-client";
import { loggable } from "../kube/loggable.js";
import { CozyschemaError } from "../values/errors.js";
import { discover } from "./discovery/discovery.js";
import { describeApi } from "./discovery/openapi.js";
import { accessDenied, toFailure, unauthorized, unknownPath } from "./failures.js";
import { readBody } from "./http/body.js";
import type { Handler } from "./http/listener.js";
import { sendEvents, sendFailure, sendReply } from "./http/reply.js";
import { Seats } from "./http/seats.js";
import { warningHeaders } from "./http/warnings.js";
import { createServerMetrics } from "./metrics.js";
import { serveResource } from "./resource/dispatch.js";
import { attributesOf, parseUrl, routeOf } from "./route.js";
import type { Access, Attributes, Backend, Call, Reply, ResourceRoute, User } from "./types.js";

const READER_PATIENCE_MS = 60_000;

export interface Limits {
  /** Requests in progress, watches aside. */
  maxRequests: number;
  maxWatches: number;
  /** How long a watcher may read nothing while an event waits for it. */
  watcherPatienceMs: number;
}

export const DEFAULT_LIMITS: Limits = { maxRequests: 400, maxWatches: 4000, watcherPatienceMs: 15_000 };

interface ApiOptions {
  backend: Backend;
  access: Access;
  registry: Registry;
  limits: Limits;
  /** Aborts when the server begins to shut down. */
  closing: AbortSignal;
  /** Gets the first look at each authenticated request. */
  intercept?: (call: Call) => Promise<Reply | undefined>;
}

/** What is known of a request so far, for the log and the metrics. */
interface Trace {
  user?: User;
  route?: ResourceRoute | undefined;
  error?: unknown;
}

/** The application API: it authenticates, limits, authorizes, answers and records each request. */
export function createApi({ backend, access, registry, limits, closing, intercept }: ApiOptions): Handler {
  const metrics = createServerMetrics(registry);
  const requests = new Seats(limits.maxRequests);
  const watches = new Seats(limits.maxWatches);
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
      call.segments[0] === "openapi" ? describeApi(backend, call.segments) : discover(backend, call.segments);
    return { kind: "object", code: 200, object };
  }

  async function respond(response: ServerResponse, call: Call, route: ResourceRoute | undefined): Promise<void> {
    const reply = await answer(call, route).finally(() => {
      if (call.warnings.size > 0) response.setHeader("Warning", warningHeaders(call.warnings));
    });
    if (reply.kind !== "events") {
      sendReply(response, reply);
      // A list is in memory until the client has read it, and keeps its seat for as long.
      if (reply.kind === "json") await finished(response.setTimeout(READER_PATIENCE_MS)).catch(() => {});
      return;
    }
    metrics.watches.inc();
    const outcome = await sendEvents(response, reply.events, limits.watcherPatienceMs).finally(() =>
      metrics.watches.dec(),
    );
    if (outcome === "dropped") metrics.droppedWatches.inc();
  }

  async function handle(request: IncomingMessage, response: ServerResponse, trace: Trace): Promise<void> {
    const [client, watcher] = [new AbortController(), new AbortController()];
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
    const call: Call = {
      ...parseUrl(request.url ?? "/"),
      method: request.method ?? "GET",
      headers: request.headers,
      user,
      signal: client.signal,
      watchSignal: watcher.signal,
      warnings: new Set(),
      readBody: () => readBody(request),
      authorize: (attributes) => authorize(user, attributes),
    };
    const route = (trace.route = routeOf(call));
    // Discovery is the aggregator's availability probe: refusing it under load would take the whole API away.
    if (route === undefined) return respond(response, call, route);
    return (route.verb === "watch" ? watches : requests).hold(user.name, () => respond(response, call, route));
  }

  function record({ user, route, error }: Trace, code: number, seconds: number): void {
    const definition = backend.catalog.definitions().find(({ plural }) => plural === route?.resource);
    // Labels hold only names that we serve, or a client could make series without end.
    const version = definition?.converter.versions.find(({ name }) => name === route?.version)?.name ?? "";
    const labels = { verb: route?.verb ?? "", resource: definition?.plural ?? "" };
    metrics.requests.inc({ ...labels, version, code });
    if (route?.verb !== "watch") metrics.duration.observe(labels, seconds);

    const isRead = route === undefined || ["get", "list", "watch"].includes(route.verb);
    const entry = { ...route, user: user?.name, code, ms: Math.round(seconds * 1000) };
    if (code < 500) return backend.log[isRead ? "debug" : "info"](entry, "request");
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
      sendFailure(response, error);
    }
    const code = "error" in trace ? toFailure(trace.error).statusCode : response.statusCode;
    record(trace, code, (performance.now() - started) / 1000);
  };
}
