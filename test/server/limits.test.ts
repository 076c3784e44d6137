import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { checkpoint } from "../../src/conversion/checkpoint.js";
import { parseDefinition } from "../../src/definitions/definition.js";
import { assess } from "../../src/migration/state.js";
import { MainThread } from "../../src/server/work/main-thread.js";
import { DEFAULT_WORK_LIMITS, WorkerPool } from "../../src/server/work/pool.js";
import { parseValues } from "../../src/values/yaml/index.js";
import { scratchFolder } from "../support/files.js";
import { startCozyschema, waitFor } from "../support/process.js";
import { openRaw } from "../support/serve.js";
import { startApi } from "./harness.js";
import { widget, widgetPath, widgetRelease } from "./widget.js";

const parts = (count: number, weight = 1) =>
  Object.fromEntries(Array.from({ length: count }, (_, index) => [`part-${index}`, { weight }]));
const old = (name: string, spec: object) => ({ ...widget(name, spec), apiVersion: "apps.cozystack.io/v1alpha1" });
const oldPath = (name = "") => widgetPath("ns", name, "v1alpha1");

describe("a request on a worker thread", () => {
  /** Everything that a client can see of some writes and reads. */
  async function transcript({ onWorkers }) {
    const { send, backend, logged, keepJobsOnMainThread } = await startApi();
    if (onWorkers) backend.workers.mainThread.tryToRun = () => undefined;
    else keepJobsOnMainThread();
    const runs = vi.spyOn(backend.workers, "run");
    const apply = (manager: string, spec: object) =>
      send("PATCH", `${oldPath("a")}?fieldManager=${manager}`, {
        body: old("a", spec),
        headers: { "content-type": "application/apply-patch+yaml" },
      });
    const extra = { big: 2n ** 62n, ["__proto__"]: { a: 1 } };
    const answers = [
      await send("POST", widgetPath("ns"), { body: widget("a", { finish: "matt", extra, unknown: 1 }) }),
      await send("PATCH", oldPath("a"), { body: { spec: { parts: parts(2) } } }),
      await send("PATCH", oldPath("a"), { body: { spec: { size: -1 } } }),
      await apply("one", { size: 5, parts: parts(3, 2) }),
      await apply("two", { tags: ["x"] }),
      await send("GET", widgetPath("ns")),
    ];
    const failed = await send("PATCH", oldPath("a"), { body: { spec: { colour: "cursed" } } });
    expect(failed.body).toMatchObject({
      code: 500,
      message: expect.stringContaining("this colour cannot be converted"),
    });
    expect(logged.at(-1)).toContain("this colour cannot be converted");
    expect(runs.mock.calls.length > 10).toBe(onWorkers);
    return answers.map(({ code, text, warnings }) => [
      code,
      warnings,
      text.replace(/"(uid|time|creationTimestamp)":"[^"]*"/g, ""),
    ]);
  }

  test("gets the answer that it would get on the main thread", async () => {
    const expected = await transcript({ onWorkers: false });
    expect(expected.map(([code]) => code)).toEqual([201, 200, 422, 409, 200, 200]);
    expect(await transcript({ onWorkers: true })).toEqual(expected);
  });

  test("is one that is large, also when only what is stored is", async () => {
    const { send, backend } = await startApi();
    await send("POST", oldPath(), { body: old("a", { parts: parts(3000) }) });
    const runs = vi.spyOn(backend.workers, "run");
    const { body } = await send("PATCH", oldPath("a"), { body: { spec: { size: 2 } } });
    expect(body.spec).toEqual({ size: 2, parts: parts(3000) });
    expect(runs.mock.calls.map(([task]) => task.job)).toContain("proposeAndConvert");
  });

  test("is refused past the deadline, stores nothing, and spoils no list", async () => {
    const { send, store } = await startApi({ workLimits: { deadlineMs: 1 } });
    const { body } = await send("POST", oldPath(), { body: old("a", { parts: parts(3000) }) });
    expect(body).toMatchObject({ code: 422, message: expect.stringContaining("the limit of 0.001 seconds") });
    await store.create(widgetRelease("ns", "large", { parts: parts(3000) }));
    const list = await send("GET", widgetPath("ns"));
    expect([list.body.items, list.warnings]).toEqual([[], [expect.stringMatching(/"large" .* the limit of/)]]);
  });
});

test.each([
  ["a spec that etcd could not hold", { extra: { text: "x".repeat(1_600_000) } }, "the limit is 1572864"],
  ["too many values", { extra: { list: Array(300_000).fill(0) } }, "at most 300000 values"],
])("%s gets 413", async (_, spec, limit) => {
  const { send } = await startApi();
  const { body } = await send("POST", widgetPath("ns"), { body: widget("a", spec) });
  expect(body).toMatchObject({ code: 413, message: expect.stringContaining(limit) });
});

test("one user's bodies get half of the room for them", async () => {
  const { send, backend, store } = await startApi({ limits: { maxBodyBytes: 3000 } });
  const held = new Promise(
    (resolve) => (backend.store.create = (release) => new Promise((go) => resolve(() => go(store.create(release))))),
  );
  const create = (name: string, user: string) =>
    send("POST", widgetPath("ns"), {
      body: widget(name, { serial: "x".repeat(1000) }),
      headers: { authorization: `Bearer ${user}` },
    });
  const first = create("a", "amy");
  const release = await held;
  backend.store.create = store.create;
  expect((await create("b", "amy")).body).toMatchObject({
    code: 429,
    message: expect.stringContaining("1500 for one user"),
  });
  expect((await create("b", "bob")).code).toBe(201);
  release();
  expect((await first).code).toBe(201);
});

test("a refusal names the first 100 errors, and counts the rest", async () => {
  const { send } = await startApi();
  const { body } = await send("POST", widgetPath("ns"), { body: widget("a", { tags: Array(20_000).fill(0) }) });
  // One more says that the rules were not checked.
  expect(body).toMatchObject({ code: 422, message: expect.stringMatching(/, and 19901 more]$/) });
  expect(body.details.causes).toHaveLength(100);
});

test("a user who leaves answers unread gets 429 until they are gone, and others do not", async () => {
  const { send, store, endpoint } = await startApi({ limits: { maxAnswerBytes: 4_000_000 } });
  // More than the buffers of a connection take.
  for (let index = 0; index < 30; index++) {
    await store.create(widgetRelease("ns", `w${index}`, { _version: "v1", serial: "x".repeat(1_000_000) }));
  }
  const unread = await openRaw(endpoint, "GET", widgetPath("ns"));
  expect(unread.statusCode).toBe(200);
  const get = (user: string) => send("GET", widgetPath("ns", "w0"), { headers: { authorization: `Bearer ${user}` } });
  expect((await get("tester")).body).toMatchObject({ code: 429, message: expect.stringContaining("unread answers") });
  expect((await get("other")).code).toBe(200);

  unread.destroy();
  await waitFor("room", async () => (await get("tester")).code === 200);
  expect((await send("GET", widgetPath("ns"))).body.items).toHaveLength(30);
});

describe("the pool", () => {
  function startPool(limits: object) {
    const file = join(scratchFolder(), "worker.mjs");
    const source = `export default (task) => {
      if (task === "spin") for (;;);
      if (task === "grow") for (const all = []; ; ) all.push({ text: String(Math.random()) });
      return task;
    };`;
    writeFileSync(file, source);
    const closed = new AbortController();
    onTestFinished(() => closed.abort());
    const workerUrl = new URL(`file://${file}`);
    const pool = new WorkerPool({ limits: { ...DEFAULT_WORK_LIMITS, ...limits }, workerUrl, signal: closed.signal });
    return (user: string, task: string, signal = new AbortController().signal) =>
      pool.run(task, { user, weight: 1, signal });
  }

  test("gives users turns", async () => {
    const run = startPool({ threads: 1 });
    const done = [];
    await Promise.all(["a1", "a2", "a3", "b1", "b2", "c1"].map(async (task) => done.push(await run(task[0], task))));
    expect(done).toEqual(["a1", "b1", "c1", "a2", "b2", "a3"]);
  });

  test("keeps a thread for others while one user has endless work, which ends when that client leaves", async () => {
    const run = startPool({ maxWaitingWeight: 2, deadlineMs: 600_000 });
    const client = new AbortController();
    const endless = Promise.allSettled([1, 2, 3].map(() => run("amy", "spin", client.signal)));
    await expect(run("amy", "more")).rejects.toMatchObject({ statusCode: 429 });
    expect(await run("bob", "quick")).toBe("quick");
    client.abort();
    expect((await endless).map(({ reason }) => reason.statusCode)).toEqual([499, 499, 499]);
  });

  test("outlives a job that runs out of memory", async () => {
    const run = startPool({ heapMegabytes: 32, deadlineMs: 600_000 });
    await expect(run("amy", "grow")).rejects.toThrow("the limit of 32 MiB");
    expect(await run("amy", "next")).toBe("next");
  });
});

test("the main thread gives up a long job, and then sends that user's jobs away for a while", () => {
  let now = 0;
  const clock = vi.spyOn(performance, "now").mockImplementation(() => now);
  onTestFinished(() => clock.mockRestore());
  const thread = new MainThread();
  const taking = (milliseconds: number) => () => {
    now += milliseconds;
    checkpoint();
    return "done";
  };
  expect(thread.tryToRun("amy", taking(20))).toEqual({ result: "done" });
  expect(thread.tryToRun("amy", taking(200))).toBeUndefined();
  expect([thread.tryToRun("amy", taking(1)), thread.tryToRun("bob", taking(1))]).toEqual([
    undefined,
    { result: "done" },
  ]);
  now += 1000;
  expect(thread.tryToRun("amy", taking(1))).toEqual({ result: "done" });
});

test("a value that a conversion makes into a key stays out of what events and logs say", () => {
  const entries = {
    type: "object",
    additionalProperties: { type: "object", properties: { ttl: { type: "integer", minimum: 1 } } },
  };
  const to = "byToken:\n{{- range .tokens }}\n  {{ upper . }}: {ttl: 0}\n{{- end }}";
  const version = (name: string, properties: object, fields: object) => ({
    name,
    schema: { type: "object", properties },
    ...fields,
  });
  const versions = [
    version(
      "v1alpha1",
      { tokens: { type: "array", items: { type: "string" } }, users: entries },
      { conversion: { to, from: "tokens: []" } },
    ),
    version("v1", { byToken: entries, users: entries }, { storage: true }),
  ];
  const application = { kind: "Widget", singular: "widget", plural: "widgets", legacyDefault: "v1alpha1", versions };
  const definition = parseDefinition({ metadata: { name: "widget" }, spec: { application } });
  const release = widgetRelease("ns", "a", { tokens: ["s3.cret"], users: { amy: { ttl: 0 } } });
  const { kind, reason } = assess({ definition, release, chart: { kind: "read", expects: "v1" } });
  expect(kind).toBe("blocked");
  expect(reason).toContain("spec.byToken.*.*.ttl");
  expect(reason).toContain("spec.users.amy.ttl");
});

test("serve ends at SIGTERM while it waits for a cluster that does not answer", async () => {
  const silent = createServer(() => {});
  await once(silent.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => silent.close().closeAllConnections());
  const kubeconfig = join(scratchFolder(), "kubeconfig");
  const config = {
    clusters: [{ name: "c", cluster: { server: `http://127.0.0.1:${silent.address().port}` } }],
    contexts: [{ name: "c", context: { cluster: "c" } }],
    "current-context": "c",
  };
  writeFileSync(kubeconfig, JSON.stringify(config));
  const serve = startCozyschema(["serve", "--kubeconfig", kubeconfig, "--port", "0", "--external-name", "localhost"]);
  await once(silent, "request");
  // The first process of a container gets only the signals that it handles, so an exit by the signal is not enough.
  expect(await serve.stop("SIGTERM")).toEqual({ code: 0, signal: null });
});

test("YAML is written item by item, and says what the JSON says", async () => {
  const { send } = await startApi();
  const expectSame = async (path: string) => {
    const yaml = await send("GET", path, { headers: { accept: "application/yaml" } });
    expect(yaml.headers["content-type"]).toBe("application/yaml");
    expect(parseValues(yaml.text)).toEqual((await send("GET", path)).body);
  };
  await expectSame(oldPath());
  await send("POST", oldPath(), { body: old("a", { parts: parts(3000) }) });
  await send("POST", oldPath(), { body: old("b", { serial: "two\nlines\n\n" }) });
  for (const name of ["", "a"]) await expectSame(oldPath(name));
});
