import { pino } from "pino";
import { Registry } from "prom-client";
import { describe, expect, it, onTestFinished } from "vitest";
import { CatalogState } from "../../src/definitions/catalog-state.js";
import { parseDefinition } from "../../src/definitions/definition.js";
import { kubeError } from "../../src/kube/errors.js";
import { startMigrationController } from "../../src/migration/controller.js";
import { type Chart, createChartVersions } from "../../src/releases/chart-version.js";
import { openEmbeddedStore } from "../../src/releases/embedded/index.js";
import { brokerDefinition, brokerRelease } from "../support/broker.js";
import { scratchFolder } from "../support/files.js";
import { waitFor } from "../support/process.js";

const OLD = { replicas: 3, users: { ann: { password: "hunter2" } } };
const NEW = { _version: "v1", replicas: 3, engine: "3.13", users: [{ name: "ann", password: "hunter2" }] };
const expecting = (expects?: string): Chart => ({ kind: "read", digest: `sha256:${expects}`, expects });

async function setUp(releases: Record<string, object | undefined> = {}) {
  const store = await openEmbeddedStore(scratchFolder());
  onTestFinished(() => store.close());
  for (const [name, values] of Object.entries(releases)) await store.create(brokerRelease(name, values));
  const [catalog, registry] = [new CatalogState(), new Registry()];
  const get = (name: string, namespace = "default") => store.get({ namespace, name: `broker-${name}` });
  const world = {
    store,
    get,
    chart: { kind: "no-source" } as Chart,
    log: "",
    /** The names in the controller's updates, in order. */
    writes: [] as string[],
    beforeWrite: async (release): Promise<unknown> => release,
    values: async (name: string, namespace?: string) => (await get(name, namespace)).spec.values,
    async edit(name: string, values: object) {
      const release = await get(name);
      return store.update({ ...release, spec: { ...release.spec, values } });
    },
    define: (names, annotations = {}) => catalog.replace([parseDefinition(brokerDefinition(names, { annotations }))]),
    metrics: () => registry.metrics(),
    /** Waits for these counts, with no release in another state. */
    reach: (states: Record<string, number>) =>
      waitFor(
        JSON.stringify(states),
        async () => {
          const { values } = await registry.getSingleMetric("cozyschema_migration_releases").get();
          const counts = values.filter(({ value }) => value > 0).map(({ labels, value }) => [labels.state, value]);
          expect(Object.fromEntries(counts)).toEqual(states);
          return true;
        },
        30_000,
      ),
    start(limits = {}) {
      const update = async (release) => {
        world.writes.push(release.metadata.name.replace("broker-", ""));
        await world.beforeWrite(release);
        return store.update(release);
      };
      const controller = startMigrationController({
        ...{ catalog, registry, store: { ...store, update } },
        charts: createChartVersions(async () => world.chart),
        limits: { concurrency: 4, rate: 0, maxFailures: 3, ...limits },
        log: pino({}, { write: (line) => (world.log += line) }),
      });
      onTestFinished(() => controller.stop());
    },
  };
  return world;
}

describe("the migration controller", () => {
  it("changes only the values, once, however many versions behind they are", async () => {
    const world = await setUp({ sparse: { ...OLD, _cluster: { a: 1 } }, empty: undefined, middle: NEW });
    const before = await world.get("sparse");
    world.define(["v1alpha1", "v1", "v2"]);
    world.start();
    await world.reach({ current: 3 });
    const values = { _version: "v2", _cluster: { a: 1 }, instances: 3, engine: "3.13", users: NEW.users };
    const metadata = { ...before.metadata, generation: 2, resourceVersion: expect.any(String) };
    expect(await world.get("sparse")).toEqual({ ...before, metadata, spec: { ...before.spec, values } });

    world.define(["v1alpha1", "v1", "v2"]);
    await world.store.create(brokerRelease("late", OLD));
    await world.reach({ current: 4 });
    expect(world.writes.sort()).toEqual(["empty", "late", "middle", "sparse"]);
    expect(await world.metrics()).toContain('cozyschema_releases{kind="Broker",version="v2"} 4');
  });

  it("leaves alone a kind that has one version", async () => {
    const world = await setUp({ a: OLD, z: { _version: "v9" } });
    world.define(["v1alpha1"]);
    world.start({ concurrency: 1 });
    await world.reach({ current: 1, blocked: 1 });
    expect(world.writes).toEqual([]);
  });

  it.each([
    ["a template that fails", { users: { root: { password: "hunter2" } } }, "root is reserved"],
    ["an unknown version", { ...OLD, _version: "v9" }, "v9"],
    ["an invalid result", { ...OLD, replicas: 0 }, "spec.replicas"],
    ["the new shape with no stamp", { users: NEW.users }, "users belongs to v1"],
    ["a later key with no stamp", { ...OLD, engine: "4.2" }, "engine belongs to v1"],
    ["the old shape under a new stamp", { ...OLD, _version: "v1" }, "set users as in v1alpha1"],
  ])("leaves a release with %s untouched until it is repaired", async (_, values, reason) => {
    const world = await setUp({ bad: values, good: OLD });
    world.define(["v1alpha1", "v1"]);
    world.start();
    await world.reach({ current: 1, blocked: 1 });
    expect(world.writes).toEqual(["good"]);
    expect(world.log).toContain(reason);
    expect(world.log + (await world.metrics())).not.toContain("hunter2");
    await world.edit("bad", OLD);
    await world.reach({ current: 2 });
    expect(await world.values("bad")).toEqual(NEW);
  });

  it("tries a blocked release again when its definition changes", async () => {
    const world = await setUp({ ahead: { _version: "v2", instances: 2 } });
    world.define(["v1alpha1", "v1"]);
    world.start();
    await world.reach({ blocked: 1 });
    world.define(["v1alpha1", "v1", "v2"]);
    await world.reach({ current: 1 });
  });

  it("keeps an edit that comes between its read and its write", async () => {
    const world = await setUp({ a: OLD });
    world.beforeWrite = async () =>
      world.writes.length <= 2 && world.edit("a", { ...OLD, replicas: 10 + world.writes.length });
    world.define(["v1alpha1", "v1"]);
    world.start();
    await world.reach({ current: 1 });
    expect(await world.values("a")).toEqual({ ...NEW, replicas: 12 });
  });

  it("carries on after failed writes, and reports a refused one without quoting it", async () => {
    const world = await setUp({ flaky: OLD, refused: OLD });
    world.beforeWrite = async ({ metadata }) => {
      const message = 'admission webhook "policy.example.com" denied the request: hunter2 is weak';
      if (metadata.name === "broker-refused") throw kubeError({ code: 403, reason: "Forbidden", message });
      if (world.writes.length < 4) throw kubeError({ code: 503, reason: "ServiceUnavailable", message: "away" });
    };
    world.define(["v1alpha1", "v1"]);
    world.start();
    await world.reach({ current: 1, blocked: 1 });
    expect(world.log).toContain("policy.example.com");
    expect(world.log).not.toContain("hunter2");
  });

  it("follows the chart, forward and back, and holds what cannot go back", async () => {
    const world = await setUp({ a: OLD, modern: OLD });
    world.chart = expecting(undefined);
    world.define(["v1alpha1", "v1"]);
    world.start();
    await world.reach({ waiting: 2 });
    expect(world.writes).toEqual([]);

    world.chart = expecting("v1");
    await world.reach({ current: 2 });
    const modern = await world.edit("modern", { ...NEW, engine: "4.2" });
    world.chart = expecting(undefined);
    await world.reach({ waiting: 1, held: 1 });
    expect(await world.values("a")).toEqual({ ...OLD, _version: "v1alpha1" });
    expect(await world.get("modern")).toEqual(modern);
  });

  it.each([
    ["cannot be read", { kind: "unreadable", reason: "away" }],
    ["expects a version that the definition lacks", expecting("v2")],
  ])("moves nothing while the chart %s", async (_, chart) => {
    const world = await setUp({ a: NEW, z: OLD });
    world.chart = chart;
    world.define(["v1alpha1", "v1"]);
    world.start({ concurrency: 1 });
    await world.reach({ current: 1, waiting: 1 });
    expect(world.writes).toEqual([]);
  });

  it.each([
    [{ "cozystack.io/migration-paused": "true" }, []],
    [{ "cozystack.io/migration-namespaces": "other, canary" }, ["b"]],
    [{ "cozystack.io/migration-selector": "tier=test" }, ["c"]],
    [{ "cozystack.io/migration-selector": "not a selector" }, []],
  ])("obeys %o", async (annotations, moved) => {
    const world = await setUp({ a: OLD });
    await world.store.create(brokerRelease("b", OLD, { namespace: "canary" }));
    await world.store.create(brokerRelease("c", OLD, { labels: { tier: "test" } }));
    world.define(["v1alpha1", "v1"], annotations);
    world.start();
    await world.reach({ paused: 3 - moved.length, ...(moved.length > 0 && { current: 1 }) });
    expect(world.writes).toEqual(moved);
    world.define(["v1alpha1", "v1"]);
    await world.reach({ current: 3 });
  });

  it.each([{ "cozystack.io/migration-paused": "upgrades-failing" }, { "cozystack.io/migration-namespaces": "other" }])(
    "lets a release go back despite %o",
    async (annotations) => {
      const world = await setUp({ a: NEW });
      world.chart = expecting(undefined);
      world.define(["v1alpha1", "v1"], annotations);
      world.start();
      await world.reach({ waiting: 1 });
      expect(await world.values("a")).toEqual({ ...OLD, _version: "v1alpha1" });
    },
  );

  it("has no more writes under way than its concurrency", async () => {
    const world = await setUp(Object.fromEntries([..."abcdefgh"].map((name) => [name, OLD])));
    const gates: (() => void)[] = [];
    world.beforeWrite = () => new Promise<void>((resolve) => gates.push(resolve));
    world.define(["v1alpha1", "v1"]);
    world.start({ concurrency: 2 });
    for (let done = 0; done < 8; done += 2) {
      await waitFor("two writes", () => gates.length >= 2);
      expect(gates).toHaveLength(2);
      for (const open of gates.splice(0)) open();
    }
    await world.reach({ current: 8 });
  });

  it("backs off from a writer that puts the old shape back", async () => {
    const world = await setUp({ a: OLD });
    world.define(["v1alpha1", "v1"]);
    world.start();
    await world.reach({ current: 1 });
    await world.edit("a", OLD);
    await world.reach({ contested: 1 });
    expect(world.writes).toEqual(["a"]);
    await world.reach({ current: 1 });
  });
});
