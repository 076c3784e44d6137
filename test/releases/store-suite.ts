import { randomUUID } from "node:crypto";
import { expect, it, onTestFinished } from "vitest";
import type { ReleaseStore } from "../../src/releases/store.js";
import { waitFor } from "../support/process.js";

interface Subject {
  store: () => ReleaseStore;
  createNamespace: (name: string) => Promise<unknown>;
}

export function release(namespace: string, name: string, metadata = {}, values = {}) {
  return {
    apiVersion: "helm.toolkit.fluxcd.io/v2",
    kind: "HelmRelease",
    metadata: { namespace, name, ...metadata },
    spec: { interval: "5m0s", chartRef: { kind: "ExternalArtifact", name: "chart" }, values },
  };
}

export const withValues = (stored, values) => ({ ...stored, spec: { ...stored.spec, values } });
const withMetadata = (stored, metadata) => ({ ...stored, metadata: { ...stored.metadata, ...metadata } });
const names = (list) => list.items.map((item) => item.metadata.name);
const failure = (statusCode: number, reason: string) => ({ statusCode, reason });

export async function take(events, count: number) {
  const taken = [];
  for await (const event of events) if (taken.push(event) === count) break;
  return taken;
}

/** What every ReleaseStore does. */
export function storeSuite({ store: storeOf, createNamespace }: Subject) {
  async function setUp() {
    const namespace = `n-${randomUUID()}`;
    await createNamespace(namespace);
    const store = storeOf();
    const abort = new AbortController();
    onTestFinished(() => abort.abort());
    return {
      store,
      namespace,
      abort,
      key: { namespace, name: "a" },
      create: (name = "a", metadata = {}, values = {}) => store.create(release(namespace, name, metadata, values)),
      list: (query = {}) => store.list({ namespace, query }),
      watch: (query = {}) => store.watch({ namespace, query, signal: abort.signal }),
    };
  }

  it("gives a new release its identity, and keeps its values exactly", async () => {
    const { store, key, create } = await setUp();
    const values = { big: 9007199254740993n, nothing: null, ["__proto__"]: { x: 1 } };
    const created = await create("a", { uid: "mine", labels: {} }, values);
    expect(created.metadata).toMatchObject({ generation: 1, uid: expect.stringMatching(/^[-0-9a-f]{36}$/) });
    expect(created.metadata.creationTimestamp).toMatch(/^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ$/);
    expect(created.metadata).not.toHaveProperty("labels");
    expect(created.spec.values).toEqual(values);
    expect(Object.keys(created.spec.values)).toContain("__proto__");
    expect(await store.get(key)).toEqual(created);
  });

  it("hands out copies", async () => {
    const { store, key, create, list } = await setUp();
    for (const copy of [await create(), await store.get(key), (await list()).items[0]]) copy.spec.values.x = 1;
    expect((await store.get(key)).spec.values).toEqual({});
  });

  it("refuses a name that is taken, and does not find one that is not", async () => {
    const { store, key, namespace, create } = await setUp();
    await expect(store.get(key)).rejects.toMatchObject(failure(404, "NotFound"));
    await expect(store.delete(key)).rejects.toMatchObject(failure(404, "NotFound"));
    const absent = release(namespace, "a", { resourceVersion: "1" });
    await expect(store.update(absent)).rejects.toMatchObject(failure(404, "NotFound"));
    await create();
    await expect(create()).rejects.toMatchObject(failure(409, "AlreadyExists"));
  });

  it.each([
    ["metadata.name", { name: "Upper" }],
    ["metadata.labels", { labels: { a: "no spaces" } }],
    ["metadata.labels", { labels: { "a/b/c": "x" } }],
    ["metadata.annotations", { annotations: { a: "x".repeat(262_144) } }],
    ["metadata.finalizers", { finalizers: ["not valid"] }],
  ])("refuses bad %s", async (field, metadata) => {
    const { create, list } = await setUp();
    const error = await create("a", metadata).catch((thrown) => thrown);
    expect(error).toMatchObject(failure(422, "Invalid"));
    expect(error.status.details.causes[0].field).toBe(field);
    expect(names(await list())).toEqual([]);
  });

  it("counts generations of the spec only, and does not store an update that changes nothing", async () => {
    const { store, create } = await setUp();
    // kube-apiserver stores the default of `status` with the first update.
    const created = await store.update(await create());
    expect(await store.update({ ...created, status: { observedGeneration: 7 } })).toEqual(created);
    const labelled = await store.update(withMetadata(created, { labels: { a: "b" }, generation: 9 }));
    expect(labelled.metadata).toMatchObject({ generation: 1, uid: created.metadata.uid });
    expect(labelled.metadata.resourceVersion).not.toBe(created.metadata.resourceVersion);
    expect((await store.update(withValues(labelled, { x: 1 }))).metadata.generation).toBe(2);
  });

  it("lets one of several updates from the same read through", async () => {
    const { store, key, create } = await setUp();
    const created = await create();
    const results = await Promise.allSettled([1, 2, 3].map((x) => store.update(withValues(created, { x }))));
    expect(results.flatMap(({ value }) => value ?? [])).toEqual([await store.get(key)]);
    expect(results.flatMap(({ reason }) => reason?.reason ?? [])).toEqual(["Conflict", "Conflict"]);
  });

  it("refuses an update with no resourceVersion, or for another uid", async () => {
    const { store, namespace, create } = await setUp();
    const created = await create();
    await expect(store.update(release(namespace, "a"))).rejects.toMatchObject(failure(422, "Invalid"));
    await expect(store.update(withMetadata(created, { uid: "x" }))).rejects.toMatchObject(failure(409, "Conflict"));
  });

  it("answers a dry run in full and stores nothing", async () => {
    const { store, key, namespace, create, list } = await setUp();
    const created = await create();
    expect((await store.create(release(namespace, "b"), { dryRun: true })).metadata.uid).toBeTypeOf("string");
    const updated = await store.update(withValues(created, { x: 1 }), { dryRun: true });
    expect(updated).toMatchObject({ metadata: { generation: 2 }, spec: { values: { x: 1 } } });
    expect(await store.delete(key, { dryRun: ["All"] })).toBeUndefined();
    expect((await list()).items).toEqual([created]);
  });

  it("deletes only when the preconditions hold", async () => {
    const { store, key, create, list } = await setUp();
    const { uid, resourceVersion } = (await create()).metadata;
    for (const preconditions of [{ uid: "other" }, { uid, resourceVersion: "1" }]) {
      await expect(store.delete(key, { preconditions })).rejects.toMatchObject(failure(409, "Conflict"));
    }
    expect(await store.delete(key, { preconditions: { uid, resourceVersion } })).toBeUndefined();
    expect(names(await list())).toEqual([]);
  });

  it("keeps a deleted release until its last finalizer goes", async () => {
    const { store, key, create, list } = await setUp();
    await create("a", { finalizers: ["example.com/a"] });
    const marked = await store.delete(key);
    expect(marked.metadata).toMatchObject({ deletionTimestamp: expect.any(String), generation: 2 });
    expect(await store.delete(key)).toEqual(marked);
    const more = withMetadata(marked, { finalizers: ["example.com/a", "example.com/b"] });
    await expect(store.update(more)).rejects.toMatchObject(failure(422, "Invalid"));
    await store.update(withMetadata(marked, { finalizers: [] }));
    expect(names(await list())).toEqual([]);
  });

  it("selects by label, field and namespace, in the order of names", async () => {
    const [{ store, namespace, create, list }, other] = [await setUp(), await setUp()];
    for (const name of ["c", "a", "b"]) await create(name, { labels: { name, run: namespace } });
    await other.create("d", { labels: { run: namespace } });
    expect(names(await list())).toEqual(["a", "b", "c"]);
    expect(names(await list({ labelSelector: "name notin (b)" }))).toEqual(["a", "c"]);
    expect(names(await list({ fieldSelector: "metadata.name=b" }))).toEqual(["b"]);
    expect((await store.list({ query: { labelSelector: `run=${namespace}` } })).items).toHaveLength(4);
    for (const query of [{ labelSelector: "a in b" }, { fieldSelector: "spec.x=1" }, { continue: "nonsense" }]) {
      await expect(list(query)).rejects.toMatchObject({ statusCode: 400 });
    }
  });

  it("pages through one snapshot, whatever changes meanwhile", async () => {
    const { store, namespace, create, list } = await setUp();
    const before = [await create("a"), await create("b"), await create("c"), await create("d")];
    const first = await list({ limit: "2" });
    await store.update(withValues(before[2], { x: 1 }));
    await store.delete({ namespace, name: "d" });
    await create("e");
    const second = await list({ limit: "3", continue: first.metadata.continue });
    expect([...first.items, ...second.items]).toEqual(before);
    expect(second.metadata.resourceVersion).toBe(first.metadata.resourceVersion);
    expect(second.metadata.continue || undefined).toBeUndefined();
  });

  it("resumes a watch, and shows a release entering and leaving its selector", async () => {
    const { store, key, create, watch } = await setUp();
    const created = await create();
    const entered = await store.update(withMetadata(created, { labels: { on: "yes" } }));
    const events = await watch({ resourceVersion: created.metadata.resourceVersion, labelSelector: "on" });
    const edited = await store.update(withValues(entered, { x: 1 }));
    const left = await store.update(withMetadata(edited, { labels: {} }));
    const back = await store.update(withMetadata(left, { labels: { on: "yes" } }));
    await store.delete(key);
    const seen = await take(events, 5);
    expect(seen.map(({ type }) => type)).toEqual(["ADDED", "MODIFIED", "DELETED", "ADDED", "DELETED"]);
    const versions = seen.map(({ object }) => object.metadata.resourceVersion);
    expect(versions.slice(0, 4)).toEqual([entered, edited, left, back].map((step) => step.metadata.resourceVersion));
    expect(Number(versions[4])).toBeGreaterThan(Number(versions[3]));
  });

  it("starts a watch with no resourceVersion from what exists", async () => {
    const { create, watch } = await setUp();
    const first = await create("a");
    const events = await watch();
    const second = await create("b");
    expect(await take(events, 2)).toEqual([first, second].map((object) => ({ type: "ADDED", object })));
  });

  it("tells a watcher how far the store has come before the watch times out", async () => {
    const { create, watch } = await setUp();
    const { resourceVersion } = (await create()).metadata;
    const elsewhere = await setUp();
    let count = 0;
    // kube-apiserver sends one only if the store has moved on by two seconds before the end.
    const bookmark = await waitFor("a bookmark", async () => {
      const events = await watch({ resourceVersion, timeoutSeconds: "4", allowWatchBookmarks: "true" });
      await elsewhere.create(`r${count++}`);
      return (await take(events, 1))[0];
    });
    expect(bookmark.type).toBe("BOOKMARK");
    expect(Number(bookmark.object.metadata.resourceVersion)).toBeGreaterThan(Number(resourceVersion));
  });

  it("ends a watch when its signal aborts", async () => {
    const { abort, watch } = await setUp();
    const seen = take(await watch(), 1);
    abort.abort();
    expect(await seen).toEqual([]);
  });
}
