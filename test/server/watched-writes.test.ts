import { expect, test, vi } from "vitest";
import { kubeError } from "../../src/kube/errors.js";
import { startApi } from "./harness.js";
import { widget, widgetPath, widgetRelease } from "./widget.js";

const key = { namespace: "ns", name: "widget-a" };
const path = widgetPath("ns", "a");
const APPLY = { "content-type": "application/apply-patch+yaml" };
const JSON_PATCH = { "content-type": "application/json-patch+json" };

/** A watch that shows a release with the values `watched`, though another writer has since stored `current`. */
async function start(watched: object, current?: object) {
  const api = await startApi();
  const seen = await api.store.create(widgetRelease("ns", "a", { _version: "v1", ...watched }));
  if (current) await api.store.update({ ...seen, spec: { ...seen.spec, values: { _version: "v1", ...current } } });
  api.backend.store.recall = () => structuredClone(seen);
  const values = async () => (await api.store.get(key)).spec.values;
  return { ...api, values, get: vi.spyOn(api.backend.store, "get") };
}

test("a write needs no read while the watch is up to date", async () => {
  const { send, values, get } = await start({ size: 1 });
  expect((await send("PATCH", path, { body: { spec: { size: 2 } } })).code).toBe(200);
  expect(await values()).toMatchObject({ size: 2 });
  expect(get).not.toHaveBeenCalled();
});

test.each(["", "?dryRun=All"])("a write%s keeps an edit that the watch has not shown yet", async (query) => {
  const { send } = await start({ size: 1 }, { size: 1, colour: "red" });
  const { body } = await send("PATCH", path + query, { body: { spec: { size: 2 } } });
  expect(body.spec).toMatchObject({ size: 2, colour: "red" });
});

test("a write that changes nothing of what the watch shows still undoes a later edit", async () => {
  const { send, values } = await start({ size: 1 }, { size: 5 });
  await send("PATCH", path, { body: { spec: { size: 1 } } });
  expect(await values()).toMatchObject({ size: 1 });
});

test("a write is refused only for what is stored now", async () => {
  const { send, store } = await start({ size: 1 }, { size: 5 });
  const expecting = (value: number) => ({ body: [{ op: "test", path: "/spec/size", value }], headers: JSON_PATCH });
  expect((await send("PATCH", path, expecting(5))).code).toBe(200);
  expect((await send("PATCH", path, expecting(1))).code).toBe(422);

  const { resourceVersion } = (await store.get(key)).metadata;
  expect((await send("PUT", path, { body: widget("a", { size: 6 }, { resourceVersion }) })).code).toBe(200);
  expect((await send("PUT", path, { body: widget("a", { size: 7 }, { resourceVersion }) })).code).toBe(409);
});

test("a release that is gone is not found by a patch, and created by an apply", async () => {
  const { send, store } = await start({ size: 1 });
  await store.delete(key);
  for (const size of [1, 2]) expect((await send("PATCH", path, { body: { spec: { size } } })).code).toBe(404);
  const applied = await send("PATCH", `${path}?fieldManager=m`, { body: widget("a", { size: 1 }), headers: APPLY });
  expect(applied.code).toBe(201);
});

test("a write that may have been stored is not made again", async () => {
  const { send, backend, store, values } = await start({ tags: [] });
  backend.store.update = async (release) => {
    await store.update(release);
    throw kubeError({ code: 504, reason: "Timeout", message: "no answer in time" });
  };
  const body = [{ op: "add", path: "/spec/tags/-", value: "once" }];
  expect((await send("PATCH", path, { body, headers: JSON_PATCH })).code).toBe(504);
  expect((await values()).tags).toEqual(["once"]);
});
