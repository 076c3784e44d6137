import { describe, expect, test, vi } from "vitest";
import { applyStrategicMergePatch } from "../../src/server/patches/strategic-merge-patch.js";
import { startApi } from "./harness.js";
import { widget, widgetPath, widgetRelease } from "./widget.js";

const path = widgetPath("ns", "a");
const owner = (uid: string) => ({ apiVersion: "v1", kind: "ConfigMap", name: "owner", uid });

describe("a PUT without a resourceVersion", () => {
  const metadata = { labels: { a: "b" }, finalizers: ["example.org/hold"], ownerReferences: [owner("1")] };

  test("keeps finalizers and owners unless it names them, and outlasts another writer", async () => {
    const { send, backend, store } = await startApi();
    await send("POST", widgetPath("ns"), { body: widget("a", {}, metadata) });
    backend.store.update = async (release) => {
      backend.store.update = store.update;
      const current = await store.get({ namespace: "ns", name: "widget-a" });
      await store.update({ ...current, spec: { ...current.spec, suspend: true } });
      return store.update(release);
    };
    const { body } = await send("PUT", path, { body: widget("a", { size: 2 }) });
    expect(body).toMatchObject({
      spec: { size: 2 },
      metadata: { finalizers: metadata.finalizers, ownerReferences: [owner("1")] },
    });
    expect(body.metadata.labels).toBeUndefined();
    const emptied = await send("PUT", path, { body: widget("a", {}, { finalizers: [], ownerReferences: [] }) });
    expect([emptied.body.metadata.finalizers, emptied.body.metadata.ownerReferences]).toEqual([undefined, undefined]);
  });
});

describe("a strategic merge patch", () => {
  const metadata = { finalizers: ["a", "b"], ownerReferences: [owner("1"), owner("2")] };
  const spec = { tags: ["x"], extra: { one: 1, two: 2 } };

  test.each([
    [
      "merges maps and replaces lists",
      { spec: { tags: ["y"], extra: { one: null, $ref: 3 } } },
      { spec: { tags: ["y"], extra: { two: 2, $ref: 3 } } },
    ],
    [
      "replaces a map on request",
      { spec: { extra: { $patch: "replace", three: 3 } } },
      { spec: { ...spec, extra: { three: 3 } } },
    ],
    ["retains only some keys", { spec: { $retainKeys: ["tags"] } }, { spec: { tags: ["x"] } }],
    [
      "adds, removes and orders finalizers",
      {
        metadata: {
          finalizers: ["c"],
          "$deleteFromPrimitiveList/finalizers": ["a"],
          "$setElementOrder/finalizers": ["c", "b"],
        },
      },
      { metadata: { ...metadata, finalizers: ["c", "b"] } },
    ],
    [
      "finds owners by their uid",
      {
        metadata: {
          ownerReferences: [
            { uid: "1", $patch: "delete" },
            { uid: "2", controller: true },
          ],
        },
      },
      { metadata: { ...metadata, ownerReferences: [{ ...owner("2"), controller: true }] } },
    ],
  ])("%s", (_, patch, changed) => {
    expect(applyStrategicMergePatch({ metadata, spec }, patch)).toEqual({ metadata, spec, ...changed });
  });

  test("that would delete one item of a list in the spec is refused, since the rest would go too", async () => {
    const { send } = await startApi();
    await send("POST", widgetPath("ns"), { body: widget("a", { parts: [{ name: "x" }, { name: "y" }] }) });
    const headers = { "content-type": "application/strategic-merge-patch+json" };
    const patch = (spec: object) => send("PATCH", path, { body: { spec }, headers });
    expect((await patch({ parts: [{ name: "x", $patch: "delete" }] })).code).toBe(400);
    expect((await patch({ size: 2 })).body.spec).toMatchObject({ size: 2, parts: [{ name: "x" }, { name: "y" }] });
  });
});

test.each([
  [{ propagationPolicy: "Foreground" }, 0],
  [{ propagationPolicy: "Orphan" }, 1],
  [{ orphanDependents: true }, 1],
])("a delete with %j asks for no finalizer on the release", async (body, warnings) => {
  const { send, backend, store } = await startApi();
  const { metadata } = await store.create(widgetRelease("ns", "a"));
  const deletes = vi.spyOn(backend.store, "delete");
  expect((await send("DELETE", path, { body })).warnings).toHaveLength(warnings);
  expect(deletes.mock.calls[0][1]).toEqual({
    apiVersion: "v1",
    kind: "DeleteOptions",
    preconditions: { uid: metadata.uid },
  });
});

test.each([
  ["has not been seen", undefined, -1],
  ["has been reconciled", { observedGeneration: 2, lastAttemptedGeneration: 2 }, 2],
  ["was written while Flux tried the generation before", { observedGeneration: 2, lastAttemptedGeneration: 1 }, 1],
])("the observedGeneration of a release that %s", async (_, status, expected) => {
  const { send, backend } = await startApi();
  backend.store.get = async () => ({ ...widgetRelease("ns", "a"), status });
  expect((await send("GET", path)).body.status).toEqual({ observedGeneration: expected });
});
