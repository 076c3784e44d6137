import { pino } from "pino";
import { afterAll, beforeAll, expect, it } from "vitest";
import { watchDefinitions } from "../../src/definitions/cluster-catalog.js";
import { startInformer } from "../../src/kube/informer.js";
import { startMigrationController } from "../../src/migration/controller.js";
import { clusterChartVersions } from "../../src/releases/cluster-charts.js";
import { createClusterStore } from "../../src/releases/cluster-store.js";
import { type Cluster, startCluster, waitFor } from "../support/cluster.js";
import { conditionOf, describeFlux, type Flux, retrying, startFlux } from "../support/flux/index.js";
import { cozyschema } from "../support/run.js";
import { installCrds, releasePath } from "../support/serve.js";
import { type Form, rolesChart, rolesDefinition, rolesRelease } from "./roles.js";

// The full proof: COZYSCHEMA_FLEET=100 npx vitest run test/migration/rollout -t "real helm"
const SIZE = Number(process.env.COZYSCHEMA_FLEET ?? 5);
const PATIENCE_MS = 90_000 + 3000 * SIZE;
const timeout = 5 * PATIENCE_MS;

const names = Array.from({ length: SIZE }, (_, index) => `r${index}`);
const valuesOf = (name: string) => ({ roles: { admin: [`${name}-admin`], readonly: [`${name}-reader`] } });
const grantsOf = (name: string) => ({ admins: `${name}-admin`, readers: `${name}-reader`, replicas: "1" });

describeFlux(`a rollout to ${SIZE} releases`, (fluxKind) => {
  let cluster: Cluster;
  let flux: Flux;
  let stopController: () => Promise<void>;

  function startController() {
    const { client } = cluster;
    const [abort, log] = [new AbortController(), pino({ level: "silent" })];
    const controller = startMigrationController({
      ...{ log, store: createClusterStore(client), charts: clusterChartVersions(client) },
      catalog: watchDefinitions({ client, log, signal: abort.signal }),
      cluster: { client, namespace: "default" },
    });
    stopController = () => controller.stop().then(() => abort.abort());
  }

  const get = (path: string, query?) => cluster.client.request({ method: "GET", path, query });
  const definition = () => get("/apis/cozystack.io/v1alpha1/applicationdefinitions/roles");
  const define = (form: Form) => cluster.apply(rolesDefinition(form));
  const offer = async (which) => flux.offer({ namespace: "default", name: "roles" }, await rolesChart(which));
  const command = (...args: string[]) => cozyschema([...args, `--kubeconfig=${cluster.kubeconfig}`]);
  const allReady = (ready: "True" | "False" = "True") => flux.untilAll(ready, { timeoutMs: PATIENCE_MS });
  const inV1 = async () => (await flux.releases()).filter(({ spec }) => spec.values._version === "v1").length;
  const untilInV1 = (count: number) => waitFor(`${count} in v1`, async () => (await inV1()) === count, PATIENCE_MS);
  const patchAll = async (spec: object) => {
    for (const name of names) {
      await cluster.client.request({ method: "PATCH", path: releasePath("default", `roles-${name}`), body: { spec } });
    }
  };

  /**
   * Waits until the `Migrated` condition has this reason and the status has these counts, and gives the definition.
   * The counts may come later: a kind is `Paused` as soon as one release is, while another is still being judged.
   */
  const reach = (reason: string, counts = {}) =>
    waitFor(
      reason,
      async () => {
        const found = await definition();
        expect(conditionOf(found, "Migrated")).toMatchObject({ reason, observedGeneration: found.metadata.generation });
        expect(found.status.releases).toMatchObject(counts);
        return found;
      },
      PATIENCE_MS,
    );

  async function rollForward(form: Form = "right") {
    await Promise.all([offer("v1"), define(form)]);
    await untilInV1(SIZE);
    await allReady();
  }

  /** Every revision that Helm has ever stored, or only the last ones. One wrong revision runs its hooks. */
  async function expectRightManifests({ from = 0 } = {}) {
    for (const name of names) {
      const revisions = (await flux.revisions("default", `roles-${name}`)).slice(from);
      expect(revisions.length).toBeGreaterThan(0);
      for (const { version, objects } of revisions) {
        expect(objects[`ConfigMap/roles-${name}`].data, `${name}, revision ${version}`).toEqual(grantsOf(name));
      }
    }
  }

  async function expectRolledBack() {
    await untilInV1(0);
    for (const { metadata, spec } of await allReady()) expect(spec.values).toEqual(valuesOf(metadata.name.slice(6)));
    await reach("Migrated");
    await expectRightManifests();
  }

  beforeAll(async () => {
    cluster = await startCluster({ crds: ["helmreleases", "externalartifacts"] });
    await installCrds(cluster);
    flux = await startFlux(cluster, fluxKind);
    await Promise.all([offer("guarded"), define("old")]);
    await cluster.apply(names.map((name) => rolesRelease(name, valuesOf(name), { spec: retrying() })));
    startController();
    await allReady();
  }, timeout);
  afterAll(async () => {
    await stopController?.();
    await flux?.stop();
    await cluster?.stop();
  });

  it("waits for Flux, also over a restart, and is not paused by a chart that came first", { timeout }, async () => {
    await offer("v1");
    await allReady("False");
    expect(conditionOf(await reach("ChartAheadOfDefinition"), "Migrated").message).toContain("expects v1");

    // After each event: the releases that are migrated, and those of them that Flux has upgraded.
    const counts: { migrated: number; ready: number }[] = [];
    const watching = new AbortController();
    const watch = startInformer({
      source: createClusterStore(cluster.client),
      signal: watching.signal,
      keep: (release) => (release.spec.values._version === "v1" ? release : undefined),
      onChange() {
        const ready = [...watch.items.values()].filter((release) => conditionOf(release, "Ready").status === "True");
        counts.push({ migrated: watch.items.size, ready: ready.length });
      },
    });
    await watch.synced;
    await define("right");
    await waitFor("the first writes", () => watch.items.size >= 2, PATIENCE_MS);
    await stopController();
    startController();

    const { metadata, status } = await reach("Migrated");
    for (const release of await flux.releases()) expect(conditionOf(release, "Ready").status).toBe("True");
    watching.abort();
    expect(status.releases).toMatchObject({
      versions: { v1: SIZE },
      upgrades: { awaiting: 0, ready: SIZE, failed: 0 },
    });
    expect(metadata.annotations).toBeUndefined();
    expect((await get("/api/v1/events", { fieldSelector: "reason=MigrationPaused" })).items).toEqual([]);
    for (const { migrated, ready } of counts) {
      expect(migrated - ready).toBeLessThanOrEqual(Math.min(1 + ready, Math.max(10, ready / 4)));
    }
    await expectRightManifests();
  });

  it("rolls back to a guarded chart that comes before its definition", { timeout }, async () => {
    await offer("guarded");
    await untilInV1(0);
    await define("old");
    await expectRolledBack();
  });

  it.each(["guarded", "unguarded"])("rolls back to a chart that is %s and comes second", { timeout }, async (which) => {
    await rollForward();
    await define("old");
    await untilInV1(0);
    await allReady("False");
    await offer(which);
    await expectRolledBack();
  });

  it("lets a chart that never gets ready reach three, and forgets the pause in a rollback", { timeout }, async () => {
    await offer("guarded");
    await allReady();
    await patchAll({ upgrade: { timeout: "1s", strategy: { retryInterval: "1s" } } });
    await Promise.all([offer("never-ready"), define("right")]);
    // The controller halts first and saves the pause afterwards. The commands below know only of a saved one.
    await waitFor("the pause", async () => (await definition()).metadata.annotations, PATIENCE_MS);
    await reach("Paused", { states: { failed: 3, paused: SIZE - 3 }, upgrades: { failed: 3 } });
    expect(await inV1()).toBe(3);
    const { stdout } = await command("status");
    expect(stdout).toMatch(/roles-r\d+ +failed +Flux failed to upgrade it/);
    expect(stdout).toContain("fail its guard and take no edits");

    // Without Cozystack's strategy, Flux gives up on a release after one failure.
    const body = { spec: { upgrade: { strategy: null } } };
    // Which three are migrated depends on the order in which Flux reports on the new chart.
    const { name } = (await flux.releases()).find(({ spec }) => spec.values._version === "v1").metadata;
    await cluster.client.request({ method: "PATCH", path: releasePath("default", name), body });
    const untilStalled = () =>
      waitFor(`${name} to be stalled`, async () => (await command("status")).stdout.match(`${name} +stalled`));
    const tries = async () => (await flux.revisions("default", name)).length;
    await untilStalled();
    const before = await tries();
    expect((await command("migrate", "--retry")).stdout).toContain("Roles: 1 handed back to Flux");
    await untilStalled();
    expect(await tries()).toBe(before + 1);

    await patchAll(retrying());
    await Promise.all([offer("guarded"), define("old")]);
    await expectRolledBack();
    await waitFor("the pause to go", async () => (await definition()).metadata.annotations === undefined);
  });

  it("does not migrate with a withdrawn conversion, and redoes one that is mended", { timeout }, async () => {
    await rollForward("swapped");
    await define("old");
    await untilInV1(0);
    // The mended chart arrives before its definition.
    await offer("v1");
    await allReady("False");
    await reach("ChartAheadOfDefinition");
    expect(await inV1()).toBe(0);

    await rollForward("swapped");
    await define("right");
    await reach("ConversionChanged", { states: { outdated: SIZE } });
    expect((await command("status")).stdout).toMatch(/roles-r0 +outdated +spec.admins, spec.readers would now/);
    expect(await command("migrate", "--redo")).toMatchObject({
      code: 0,
      stdout: expect.stringContaining(`Roles: ${SIZE} migrated`),
    });
    await reach("Migrated");
    await allReady();
    await expectRightManifests({ from: -1 });
  });
});
