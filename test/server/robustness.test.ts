import { once } from "node:events";
import { connect } from "node:tls";
import { describe, expect, test, vi } from "vitest";
import { assess } from "../../src/migration/state.js";
import { waitFor } from "../support/process.js";
import { GROUP, openRaw, raw } from "../support/serve.js";
import { startApi } from "./harness.js";
import { widget, widgetPath, widgetRelease } from "./widget.js";

const collection = widgetPath("ns");
const as = (kind: string) => ({ accept: `application/json;as=${kind};g=meta.k8s.io;v=v1` });
const namesIn = ({ body }) => body.items.map(({ metadata }) => metadata.name);

describe.each([
  { fault: "has no conversion path", values: { _version: "v9" }, code: 410, says: "v9" },
  { fault: "makes its template fail", values: { colour: "cursed" }, code: 500, says: "v1alpha1" },
])("a release that $fault", ({ values, code, says }) => {
  async function start() {
    const api = await startApi();
    for (const name of ["a", "bad", "c"])
      await api.store.create(widgetRelease("ns", name, name === "bad" ? values : {}));
    return api;
  }
  const bad = widgetPath("ns", "bad");

  test(`answers ${code}, and is not written`, async () => {
    const { send, backend } = await start();
    const update = vi.spyOn(backend.store, "update");
    expect(await send("GET", bad)).toMatchObject({ code, body: { message: expect.stringContaining(says) } });
    expect((await send("PATCH", bad, { body: { spec: { size: 2 } } })).code).toBe(code);
    expect(update).not.toHaveBeenCalled();
  });

  test("is left out of lists with a warning, but not out of metadata", async () => {
    const { send } = await start();
    const list = await send("GET", collection);
    expect(namesIn(list)).toEqual(["a", "c"]);
    expect(list.warnings).toEqual([expect.stringContaining('"bad" in the namespace ns')]);
    expect(namesIn(await send("GET", collection, { headers: as("PartialObjectMetadataList") }))).toEqual([
      "a",
      "bad",
      "c",
    ]);
    expect((await send("GET", bad, { headers: as("PartialObjectMetadata") })).code).toBe(200);
  });

  test("can have its metadata patched and be deleted, and watchers carry on", async () => {
    const { send, watch, store } = await start();
    const watcher = await watch(`${collection}?watch=true`);
    await send("PATCH", bad, { body: { metadata: { finalizers: ["example.org/hold"] } } });
    expect((await store.get({ namespace: "ns", name: "widget-bad" })).spec.values).toEqual(values);
    expect(namesIn(await send("DELETE", collection))).toEqual(["a", "bad", "c"]);
    expect((await send("PATCH", bad, { body: { metadata: { finalizers: null } } })).code).toBe(200);
    await waitFor("the last event", () => watcher.events.length === 5);
    expect(watcher.summary()).toEqual(["ADDED a", "ADDED c", "DELETED a", "DELETED c", "DELETED bad"]);
  });
});

test("warnings that do not fit are counted", async () => {
  const { send } = await startApi();
  const spec = Object.fromEntries(Array.from({ length: 100 }, (_, index) => [`${"x".repeat(80)}${index}`, 1]));
  const { warnings } = await send("POST", collection, { body: widget("a", spec) });
  expect(warnings.at(-1)).toBe(`and ${101 - warnings.length} more warnings`);
});

test("a list names each of a hundred releases that it leaves out", async () => {
  const { send, backend } = await startApi();
  const names = Array.from({ length: 100 }, (_, index) => `bad-${index}`);
  const items = names.map((name) => widgetRelease("ns", name, { _version: "v9" }));
  backend.store.list = async () => ({ items, metadata: {} });
  const { warnings } = await send("GET", collection);
  expect(warnings.join().match(/bad-\d+/g)).toEqual(names);
});

test("a value that a template's failure quotes reaches the caller, and neither the log nor an event", async () => {
  const { send, store, definition, logged } = await startApi();
  const parts = [{ name: "hunter2" }, { name: "hunter2" }];
  const release = await store.create(widgetRelease("ns", "a", { _version: "v1", parts }));
  expect(await send("GET", widgetPath("ns", "a", "v1alpha1"))).toMatchObject({
    code: 500,
    text: expect.stringContaining("hunter2"),
  });
  await waitFor("the log", () => logged.length === 1);
  expect(JSON.parse(logged[0]).error).toContain("the key *** is given twice");
  const state = assess({ definition, release, chart: { kind: "read", expects: "v1alpha1" } });
  expect(state).toEqual({ kind: "blocked", reason: expect.stringContaining("the key *** is given twice") });
});

test("a release that is too deep to walk, or that meets a bug, spoils no list", async () => {
  const { send, backend, definition, logged, keepJobsOnMainThread } = await startApi();
  // A worker has a converter of its own, without the bug.
  keepJobsOnMainThread();
  let extra = {};
  for (let depth = 0; depth < 9000; depth++) extra = { extra };
  const items = [
    widgetRelease("ns", "deep", extra),
    widgetRelease("ns", "bug", { size: 13 }),
    widgetRelease("ns", "a"),
  ];
  backend.store.list = async () => ({ items, metadata: {} });
  const { read } = definition.converter;
  definition.converter.read = (stored, version) => (stored.values.size === 13 ? null.unlucky : read(stored, version));
  const list = await send("GET", collection);
  expect(namesIn(list)).toEqual(["a"]);
  expect(list.warnings).toEqual([
    expect.stringContaining("more than 200 deep"),
    expect.stringContaining("server's log"),
  ]);
  expect(logged[0]).toContain("TypeError");
});

test("nothing answers 404 while definitions are unloaded or broken", async () => {
  const { send, catalog } = await startApi({ isLoaded: false });
  const paths = [widgetPath("ns", "a"), collection, `/apis/${GROUP}/v1`];
  const codes = () => Promise.all(paths.map(async (path) => (await send("GET", path)).code));
  expect(await codes()).toEqual([503, 503, 503]);
  catalog.replace(
    [],
    [{ name: "widget", kind: "Widget", plural: "widgets", versions: ["v1"], reason: "its template is wrong" }],
  );
  expect(await codes()).toEqual([503, 503, 200]);
  catalog.replace([]);
  expect(await codes()).toEqual([404, 404, 404]);
});

describe("a long list", () => {
  async function start(values = {}) {
    const api = await startApi();
    const all = Array.from({ length: 1200 }, (_, index) => widgetRelease("ns", `w${1000 + index}`, values));
    const list = vi.spyOn(api.backend.store, "list").mockImplementation(async ({ query }) => {
      const start = Number(query.continue ?? 0);
      const end = start + Number(query.limit);
      return {
        items: all.slice(start, end),
        metadata: { resourceVersion: "5", ...(end < all.length && { continue: String(end) }) },
      };
    });
    return { ...api, list };
  }

  test("is read in pages, whatever the client's limit", async () => {
    const { send, list } = await start();
    expect(new Set(namesIn(await send("GET", collection))).size).toBe(1200);
    const { body } = await send("GET", `${collection}?limit=700`);
    expect([body.items.length, body.metadata.continue]).toEqual([700, "700"]);
    expect(list.mock.calls.map(([{ query }]) => query.limit)).toEqual(["500", "500", "500", "500", "200"]);
  });

  test("lets other work run between its items", async () => {
    const { send, definition, keepJobsOnMainThread } = await start();
    keepJobsOnMainThread();
    const read = definition.converter.read.bind(definition.converter);
    let [turn, isWaiting] = [0, false];
    const readsByTurn = [];
    definition.converter.read = (...args) => {
      readsByTurn[turn] = (readsByTurn[turn] ?? 0) + 1;
      if (!isWaiting) setImmediate(() => ([turn, isWaiting] = [turn + 1, false]));
      isWaiting = true;
      for (const until = performance.now() + 0.1; performance.now() < until;);
      return read(...args);
    };
    await send("GET", collection);
    expect(Math.max(...readsByTurn)).toBeLessThan(100);
  });

  test("of bad releases keeps its warnings within what proxies accept", async () => {
    const { warnings } = await (await start({ _version: "v9é\n" })).send("GET", collection);
    expect(warnings.join().length).toBeLessThan(4200);
    const named = warnings.join().match(/ the namespace ns| ns\//g).length;
    expect(warnings.at(-1)).toBe(`skipped ${1200 - named} more`);
  });
});

describe("a watch", () => {
  test("sends the initial events and marks their end", async () => {
    const { send, watch } = await startApi();
    const { body } = await send("POST", collection, { body: widget("a") });
    const options = "watch=true&allowWatchBookmarks=true&resourceVersionMatch=NotOlderThan&sendInitialEvents";
    const [withState, without] = [
      await watch(`${collection}?${options}=true`),
      await watch(`${collection}?${options}=false`),
    ];
    await send("POST", collection, { body: widget("b") });
    await waitFor("the events", () => withState.events.length >= 3 && without.events.length >= 1);
    expect(withState.summary().slice(0, 3)).toEqual(["ADDED a", "BOOKMARK", "ADDED b"]);
    expect(withState.events[1].object).toEqual({
      apiVersion: `${GROUP}/v1`,
      kind: "Widget",
      metadata: {
        resourceVersion: body.metadata.resourceVersion,
        annotations: { "k8s.io/initial-events-end": "true" },
      },
    });
    expect(without.summary()[0]).toBe("ADDED b");
    expect((await send("GET", `${collection}?watch=true&sendInitialEvents=true`)).code).toBe(422);
  });

  test("from a resourceVersion that has expired ends with 410", async () => {
    const { send, watch } = await startApi({ storeOptions: { historyLength: 1 } });
    const { body } = await send("POST", collection, { body: widget("a") });
    for (const size of [2, 3, 4]) await send("PATCH", widgetPath("ns", "a"), { body: { spec: { size } } });
    const watcher = await watch(`${collection}?watch=true&resourceVersion=${body.metadata.resourceVersion}`);
    await watcher.ended;
    expect(watcher.events).toMatchObject([{ type: "ERROR", object: { kind: "Status", code: 410 } }]);
  });

  test("outlives a change of its definition, and ends with it", async () => {
    const { send, watch, catalog, definition, store } = await startApi();
    const watcher = await watch(`${collection}?watch=true`);
    catalog.replace([{ ...definition }]);
    await send("POST", collection, { body: widget("a") });
    await waitFor("the event", () => watcher.events.length === 1);
    catalog.replace([]);
    await store.create(widgetRelease("ns", "b"));
    await watcher.ended;
    expect(watcher.summary()).toEqual(["ADDED a"]);
  });

  test("is dropped when its client stops reading, and frees the store's watch", async () => {
    const { endpoint, backend, registry } = await startApi({ limits: { watcherTimeoutMs: 100 } });
    const object = widgetRelease("ns", "a", { _version: "v1", extra: { text: "x".repeat(100_000) } });
    let isFreed = false;
    backend.store.watch = async () =>
      (async function* () {
        try {
          for (;;) yield { type: "MODIFIED", object };
        } finally {
          isFreed = true;
        }
      })();
    const response = await openRaw(endpoint, "GET", `${collection}?watch=true&resourceVersion=1`);
    await waitFor("the drop", async () => (await registry.metrics()).includes("cozyschema_dropped_watches_total 1"));
    expect(isFreed).toBe(true);
    response.destroy();
  });

  test("is let go when its client leaves", async () => {
    const { watch, registry } = await startApi();
    const { response } = await watch(`${collection}?watch=true`);
    expect(await registry.metrics()).toContain("cozyschema_open_watches 1");
    response.destroy();
    await waitFor("the watch to end", async () => (await registry.metrics()).includes("cozyschema_open_watches 0"));
  });
});

/** Holds up every read of the store until `release` is called. */
function stall({ backend, store }) {
  let release;
  const gate = new Promise((resolve) => (release = resolve));
  return { release, get: vi.spyOn(backend.store, "get").mockImplementation((key) => gate.then(() => store.get(key))) };
}

test("overload gets 429, one user cannot take every seat, and probes still pass", async () => {
  const api = await startApi({ limits: { maxRequests: 4 } });
  const { release, get } = stall(api);
  const ask = (token: string, path = widgetPath("ns", "a")) => raw({ ...api.endpoint, token }, "GET", path);
  const held = [ask("greedy"), ask("greedy")];
  await waitFor("two requests", () => get.mock.calls.length === 2);
  expect(await ask("greedy")).toMatchObject({ code: 429, headers: { "retry-after": "1" } });
  held.push(ask("second"), ask("third"));
  await waitFor("four requests", () => get.mock.calls.length === 4);
  expect((await ask("fourth")).code).toBe(429);
  for (const path of ["/livez", `/apis/${GROUP}/v1`]) expect((await ask("fourth", path)).code).toBe(200);
  release();
  await Promise.all(held);
  expect((await ask("greedy")).code).toBe(404);
});

test("shutting down ends watches cleanly and lets other requests finish", async () => {
  const api = await startApi();
  await api.send("POST", collection, { body: widget("a") });
  const watcher = await api.watch(`${collection}?watch=true`);
  const { release, get } = stall(api);
  const pending = api.send("GET", widgetPath("ns", "a"));
  await waitFor("the request", () => get.mock.calls.length === 1);
  const closed = api.listener.close();
  await watcher.ended;
  release();
  expect((await pending).code).toBe(200);
  await closed;
});

test("shutting down does not wait for a connection that sends nothing", async () => {
  const { endpoint, listener } = await startApi();
  const socket = connect({ ...endpoint.tls, host: "127.0.0.1", port: Number(new URL(endpoint.server).port) });
  await once(
    socket.on("error", () => {}),
    "secureConnect",
  );
  // With the timers stopped, the grace period never ends.
  vi.useFakeTimers({ toFake: ["setTimeout"] });
  await expect(listener.close().finally(vi.useRealTimers)).resolves.toBeUndefined();
});

test("a body without a length is cut off at the limit too", async () => {
  const { send } = await startApi();
  const body = JSON.stringify(widget("a", { extra: { text: "x".repeat(3_200_000) } }));
  expect((await send("POST", collection, { body, isChunked: true })).code).toBe(413);
});

test("a JSON patch cannot blow an application up", async () => {
  const { send } = await startApi();
  await send("POST", collection, { body: widget("a", { extra: { x: {} } }) });
  const patch = (body: object[]) =>
    send("PATCH", widgetPath("ns", "a"), { body, headers: { "content-type": "application/json-patch+json" } });
  const doubling = Array.from({ length: 60 }, (_, index) => ({
    op: "copy",
    from: "/spec/extra",
    path: `/spec/extra/k${index}`,
  }));
  expect((await patch(doubling)).code).toBe(413);
  expect((await patch(Array(500).fill({ op: "copy", from: "/spec/extra", path: "/spec/extra/x" }))).code).toBe(422);
});

test("logs and metrics name requests, and hold no values", async () => {
  const { send, logged, registry, backend } = await startApi();
  await send("POST", collection, { body: widget("a", { colour: "hunter2" }) });
  await send("POST", collection, { body: widget("b", { colour: "hunter2-is-too-long" }) });
  await send("POST", collection, { body: '{"hunter2' });
  await send("GET", `/apis/${GROUP}/hunter/namespaces/ns/hunters`);
  backend.store.get = () => Promise.reject(new TypeError("cannot read hunter2"));
  expect((await send("GET", widgetPath("ns", "a"))).text).not.toContain("hunter2");
  await waitFor("the log", () => logged.length === 5);
  expect(JSON.parse(logged[0])).toMatchObject({
    level: "info",
    verb: "create",
    resource: "widgets",
    user: "tester",
    code: 201,
  });
  expect(JSON.parse(logged[4])).toMatchObject({ level: "error", error: expect.stringMatching(/^TypeError at /) });
  expect(logged.join()).not.toContain("hunter2");
  const metrics = await registry.metrics();
  expect(metrics).toContain('cozyschema_requests_total{verb="create",resource="widgets",version="v1",code="422"} 1');
  expect(metrics).not.toContain("hunter");
});
