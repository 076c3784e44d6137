import { setImmediate as nextTurn } from "node:timers/promises";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { kubeError } from "../../src/kube/errors.js";
import { openEmbeddedStore } from "../../src/releases/embedded/index.js";
import { withMirror } from "../../src/releases/mirrored-store.js";
import { scratchFolder } from "../support/files.js";
import { waitFor } from "../support/process.js";
import { release, withValues } from "./store-suite.js";

const GROUP = "apps.example.org";
const ANY = { resourceVersion: "0" };
const key = (name: string) => ({ namespace: "n", name });

async function setUp() {
  const store = await openEmbeddedStore(scratchFolder());
  const stopping = new AbortController();
  onTestFinished(async () => {
    stopping.abort();
    await store.close();
  });
  const spied = { ...store, get: vi.fn(store.get), list: vi.fn(store.list), watch: vi.fn(store.watch) };
  const mirrored = withMirror(spied, { group: GROUP, signal: stopping.signal });
  const create = (name: string, values = {}, group = GROUP) =>
    store.create(release("n", name, { labels: { "apps.cozystack.io/application.group": group } }, values));
  /** Gives the release if the mirror answered by itself. */
  const recall = async (name: string) => {
    spied.get.mockClear();
    const answer = await mirrored.get(key(name), ANY);
    return spied.get.mock.calls.length === 0 && answer;
  };
  const isWatching = () => spied.watch.mock.calls.some(([{ signal }]) => !signal.aborted);
  return { store, spied, mirrored, stopping, create, recall, isWatching };
}

describe("the mirror of releases", () => {
  it("answers with what is stored, and follows changes and deletions", async () => {
    const { store, mirrored, create, recall } = await setUp();
    const stored = await create("a", JSON.parse('{"__proto__":{"b":1}}'));
    expect(await mirrored.get(key("a"), ANY)).toEqual(stored);
    expect(await waitFor("the mirror", () => recall("a"))).toEqual(stored);

    await store.update(withValues(stored, { id: 2n ** 60n }));
    await waitFor("the change", async () => (await recall("a")).spec.values.id === 2n ** 60n);
    await store.delete(key("a"));
    await waitFor("the 404", async () => (await recall("a").catch((error) => error)).statusCode === 404);
  });

  it.each([[undefined], [{}], [{ resourceVersion: "" }], [{ resourceVersion: "1" }]])(
    "leaves a read with %j to the store",
    async (query) => {
      const { spied, mirrored, create, recall } = await setUp();
      await create("a");
      await mirrored.get(key("a"), query);
      expect(spied.list).not.toHaveBeenCalled();
      await waitFor("the mirror", () => recall("a"));
      await mirrored.get(key("a"), query);
      expect(spied.get).toHaveBeenCalledExactlyOnceWith(key("a"), query);
    },
  );

  it("asks the store for what it has not seen", async () => {
    const { mirrored, create, recall } = await setUp();
    await create("a");
    const other = await create("other", {}, "apps.elsewhere.org");
    await waitFor("the mirror", () => recall("a"));
    expect(await recall("other")).toBe(false);
    expect(await mirrored.get(key("other"), ANY)).toEqual(other);
  });

  it("starts no watch of its own while the controller has one, nor for a write", async () => {
    const { spied, mirrored, create, recall, isWatching } = await setUp();
    const stored = await create("a");
    expect(mirrored.recall(key("a"))).toBeUndefined();
    const controller = { isWatching: true, find: (name) => (name === "n/a" ? stored : undefined) };
    mirrored.useWatchesOf(controller);
    expect(await recall("a")).toBe(stored);
    expect(spied.list).not.toHaveBeenCalled();

    Object.assign(controller, { isWatching: false, find: () => undefined });
    await waitFor("the mirror", () => recall("a"));
    controller.isWatching = true;
    await recall("a");
    expect(isWatching()).toBe(false);
  });

  it("does not offer a release that is older than our own last write", async () => {
    const { mirrored, create } = await setUp();
    let watched = await create("a");
    mirrored.useWatchesOf({ isWatching: true, find: () => watched });
    const written = await mirrored.update(withValues(watched, { replicas: 2 }));
    expect(mirrored.recall(key("a"))).toBeUndefined();
    watched = written;
    expect(mirrored.recall(key("a"))).toBe(written);
  });

  it("forgets everything when its watch fails", async () => {
    const { store, spied, create, recall } = await setUp();
    const stored = await create("a");
    let fail;
    spied.watch.mockImplementationOnce(() => new Promise((_, reject) => (fail = reject)));
    await waitFor("the mirror", () => recall("a"));
    await store.update(withValues(stored, { size: 2 }));
    expect((await recall("a")).spec.values).toEqual({});

    const refusal = kubeError({ code: 403, reason: "Forbidden", message: "no longer allowed" });
    spied.list.mockRejectedValue(refusal);
    spied.watch.mockRejectedValue(refusal);
    fail(refusal);
    await waitFor("a read from the store", async () => (await recall("a")) === false);
  });

  it("does not list every release again for each read while it cannot watch", async () => {
    const { spied, mirrored, create, recall } = await setUp();
    const clock = vi.spyOn(performance, "now");
    onTestFinished(() => clock.mockRestore());
    const stored = await create("a");
    const watch = spied.watch.getMockImplementation();
    spied.watch.mockRejectedValue(kubeError({ code: 429, reason: "TooManyRequests", message: "too many requests" }));
    for (let read = 0; read < 20; read++) {
      expect(await mirrored.get(key("a"), ANY)).toEqual(stored);
      await nextTurn();
    }
    expect(spied.list).toHaveBeenCalledOnce();

    spied.watch.mockImplementation(watch);
    clock.mockReturnValue(performance.now() + 30_000);
    await waitFor("a new mirror", () => recall("a"));
  });

  it("ends its watch when nobody asks, and with the server", async () => {
    const { create, recall, isWatching, stopping } = await setUp();
    const timers = vi.spyOn(globalThis, "setTimeout");
    onTestFinished(() => timers.mockRestore());
    await create("a");
    await waitFor("the watch", async () => (await recall("a")) && isWatching());
    const [onIdle] = timers.mock.calls.find(([, ms]) => ms === 10 * 60_000);
    onIdle();
    expect(isWatching()).toBe(false);

    await waitFor("a new watch", async () => (await recall("a")) && isWatching());
    stopping.abort();
    expect(await recall("a")).toBe(false);
    expect(isWatching()).toBe(false);
  });
});
