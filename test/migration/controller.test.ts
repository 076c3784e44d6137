import { describe, expect, it, onTestFinished } from "vitest";
import { kubeError } from "../../src/kube/errors.js";
import { KindMigrator } from "../../src/migration/kind-migrator.js";
import { createPace, DEFAULT_MIGRATION_LIMITS } from "../../src/migration/limits.js";
import { progressOf } from "../../src/migration/progress.js";
import { createChartVersions } from "../../src/releases/chart-version.js";
import { brokerDefinition, brokerRelease } from "../support/broker.js";
import { waitFor } from "../support/process.js";
import { createHistory, createWorld, expecting } from "./world.js";

const OLD = { replicas: 3, users: { ann: { password: "hunter2" } } };
const NEW = { _version: "v1", replicas: 3, engine: "3.13", users: [{ name: "ann", password: "hunter2" }] };

async function setUp(releases: Record<string, object | undefined> = {}) {
  const world = await createWorld("broker-");
  for (const [name, values] of Object.entries(releases)) await world.store.create(brokerRelease(name, values));
  const define = (names, annotations = {}) => world.apply(brokerDefinition(names, { annotations }));
  return Object.assign(world, { define });
}

describe("the migration controller", () => {
  it("changes only the values, once, however many versions behind they are", async () => {
    const world = await setUp({ sparse: { ...OLD, _cluster: { a: 1 } }, empty: undefined, middle: NEW });
    const before = await world.get("sparse");
    world.define(["v1alpha1", "v1", "v2"]);
    world.start();
    await world.reach({ current: 3 });
    const values = { _version: "v2", _cluster: { a: 1 }, instances: 3, engine: "3.13", users: NEW.users };
    const metadata = {
      ...before.metadata,
      generation: 2,
      resourceVersion: expect.any(String),
      annotations: { "cozystack.io/migration": expect.any(String) },
    };
    expect(await world.get("sparse")).toEqual({ ...before, metadata, spec: { ...before.spec, values } });

    world.define(["v1alpha1", "v1", "v2"]);
    await world.store.create(brokerRelease("late", OLD));
    await world.reach({ current: 4 });
    expect(world.writes.sort()).toEqual(["empty", "late", "middle", "sparse"]);
    expect(await world.metrics()).toContain('cozyschema_releases{kind="Broker",version="v2"} 4');
  });

  it("counts no release as current in the status before it has had its turn", async () => {
    const world = await setUp({ a: { ...OLD, _version: "v1" }, b: { ...OLD, _version: "v1" } });
    let letThrough;
    const gate = new Promise((resolve) => (letThrough = resolve));
    const migrator = new KindMigrator({
      definition: createHistory()(brokerDefinition(["v1alpha1", "v1"])),
      store: world.store,
      charts: createChartVersions(async (_, release) => {
        if (release.metadata.name === "broker-b") await gate;
        return world.chart;
      }),
      group: "apps.cozystack.io",
      limits: DEFAULT_MIGRATION_LIMITS,
      pace: createPace(0),
      observer: { stuck() {} },
    });
    onTestFinished(() => migrator.stop());
    await waitFor("the first turn", () => migrator.standings.some(({ state }) => state === "blocked"));
    const early = progressOf(migrator);
    letThrough();
    expect(early).toBeUndefined();
    const { fields } = await waitFor("the status", () => progressOf(migrator));
    expect(fields.releases.states).toMatchObject({ blocked: 2, current: 0 });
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
    expect(await world.values("a")).toEqual(OLD);
    expect((await world.get("modern")).spec).toEqual(modern.spec);
  });

  it.each([
    ["cannot be read", { kind: "unreadable", reason: "away" }],
    ["has lost its source", { kind: "missing", reason: "away" }],
    ["expects a version that the definition lacks", expecting("v2")],
  ])("moves nothing while the chart %s", async (_, chart) => {
    const world = await setUp({ a: NEW, z: OLD });
    world.chart = chart;
    world.define(["v1alpha1", "v1"]);
    world.start({ concurrency: 1 });
    await world.reach(chart.kind === "read" ? { waiting: 2 } : { current: 1, waiting: 1 });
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
