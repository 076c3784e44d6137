import { setTimeout as delay } from "node:timers/promises";
import { afterAll, beforeAll, expect, it, onTestFinished } from "vitest";
import { createClusterStore } from "../../src/releases/cluster-store.js";
import {
  brokerDefinition,
  brokerRelease,
  chartYaml,
  publishArtifact,
  startArtifactServer,
  tarball,
} from "../support/broker.js";
import { type Cluster, describeCluster, startCluster, waitFor } from "../support/cluster.js";
import { cozyschema } from "../support/run.js";
import { installCrds, startServe } from "../support/serve.js";

// The full proof: COZYSCHEMA_FLEET=1000 npx vitest run test/migration/fleet
const SIZE = Number(process.env.COZYSCHEMA_FLEET ?? 100);
// Each kill costs the 15 s of a Lease.
const KILLS = SIZE >= 1000 ? 3 : 1;
const PATIENCE_MS = 90_000 + 200 * SIZE;

const BAD = [{ users: { root: {} } }, { _version: "v9" }, { replicas: 0 }, { users: [{ name: "ann" }] }];
const names = Array.from({ length: SIZE }, (_, index) => `r${index}`);
const bad = names.slice(0, Math.max(BAD.length, SIZE / 100));
const good = names.slice(bad.length);
// A tenant's write migrates a release too, so most are left to the controller.
const edited = good.filter((_, index) => index % 4 === 0);
const modern = good.filter((_, index) => index % 50 === 0);

/** Tenants who keep adding users, through each version in turn. */
function startTenants(cluster: Cluster) {
  const acknowledged: { name: string; user: string; version: string }[] = [];
  let [count, isStopped] = [0, false];
  async function edit() {
    const [name, user, version] = [edited[(count * 7) % edited.length], `u${count}`, count++ % 3 ? "v1alpha1" : "v1"];
    const path = `/apis/apps.cozystack.io/${version}/namespaces/default/brokers/${name}`;
    const patch =
      version === "v1"
        ? {
            contentType: "application/json-patch+json",
            body: [{ op: "add", path: "/spec/users/-", value: { name: user, password: user } }],
          }
        : { body: { spec: { users: { [user]: { password: user } } } } };
    await cluster.client.request({ method: "PATCH", path, ...patch });
    acknowledged.push({ name, user, version });
  }
  const running = [1, 2, 3].map(async () => {
    while (!isStopped) await Promise.allSettled([edit(), delay(150)]);
  });
  return {
    acknowledged,
    /** Waits until more edits through a version have been acknowledged. */
    getThrough(version: string) {
      const from = acknowledged.length;
      return waitFor(
        `edits in ${version}`,
        () => acknowledged.slice(from).filter((one) => one.version === version).length >= 3,
      );
    },
    async stop() {
      isStopped = true;
      await Promise.all(running);
    },
  };
}

describeCluster(`a fleet of ${SIZE} releases`, () => {
  let cluster: Cluster;
  beforeAll(async () => void (cluster = await startCluster({ crds: ["helmreleases", "externalartifacts"] })));
  afterAll(() => cluster?.stop());

  it("loses no edit through crashes, a rollback and a roll-forward", { timeout: 6 * PATIENCE_MS }, async () => {
    const { client } = cluster;
    const [store, files] = [createClusterStore(client), await startArtifactServer()];
    onTestFinished(() => files.stop());
    const offer = (expects?: string) =>
      publishArtifact(client, "Broker", files.offer(tarball({ "c/Chart.yaml": chartYaml(expects) })));
    const fleet = async () => {
      const { items } = await store.list({ query: {} });
      return new Map(items.map((release) => [release.metadata.name.replace("broker-", ""), release]));
    };
    const countAt = async (version: string, among = good) => {
      const releases = await fleet();
      return among.filter((name) => (releases.get(name).spec.values._version ?? "v1alpha1") === version).length;
    };
    const until = (what: string, check: () => Promise<boolean>) =>
      waitFor(what, async () => (await Promise.all([check(), delay(SIZE / 2)]))[0], PATIENCE_MS);
    const serve = async () => {
      const running = await startServe(cluster, { flags: [`--migration-rate=${Math.ceil(SIZE / 40) + 8}`] });
      onTestFinished(async () => void (await running.stop("SIGKILL")));
      return running;
    };

    await installCrds(cluster);
    await Promise.all([cluster.apply(brokerDefinition(["v1alpha1"])), offer()]);
    for (const [index, name] of names.entries()) {
      const values =
        index < bad.length ? BAD[index % BAD.length] : { replicas: index, users: { ann: { password: name } } };
      await store.create(brokerRelease(name, values));
    }
    const original = await fleet();
    let server = await serve();
    const tenants = startTenants(cluster);
    onTestFinished(() => tenants.stop());
    await tenants.getThrough("v1alpha1");

    await Promise.all([cluster.apply(brokerDefinition(["v1alpha1", "v1"])), offer("v1")]);
    for (let kill = 0; kill < KILLS; kill++) {
      await server.waitFor(
        "the leader to be at work",
        () => server.stderr().split("migrated a release").length > SIZE / 20,
      );
      await server.stop("SIGKILL");
      expect(await countAt("v1")).toBeLessThan(good.length);
      server = await serve();
      await tenants.getThrough("v1");
    }
    await server.waitFor("the next leader", () => server.stderr().includes("migrated a release"));
    await cluster.restartApiServer();
    await until("the migration", async () => (await countAt("v1")) === good.length);
    await tenants.getThrough("v1");
    for (const name of modern) {
      const path = `/apis/apps.cozystack.io/v1/namespaces/default/brokers/${name}`;
      await client.request({ method: "PATCH", path, body: { spec: { engine: "4.2" } } });
    }

    await server.stop();
    await Promise.all([cluster.apply(brokerDefinition(["v1alpha1"])), offer()]);
    server = await serve();
    await until("the rollback", async () => (await countAt("v1alpha1")) === good.length - modern.length);
    const held = `/apis/apps.cozystack.io/v1alpha1/namespaces/default/brokers/${modern[0]}`;
    const edit = { spec: { users: { held: { password: "held" } } } };
    await waitFor("an edit of a held release", () => client.request({ method: "PATCH", path: held, body: edit }));
    tenants.acknowledged.push({ name: modern[0], user: "held", version: "v1alpha1" });
    expect(await countAt("v1", modern)).toBe(modern.length);
    const setAside = await cozyschema([
      "migrate",
      "--set-aside",
      "--output=json",
      `--kubeconfig=${cluster.kubeconfig}`,
    ]);
    expect(JSON.parse(setAside.stdout).kinds[0]).toMatchObject({ migrated: modern.length, states: { held: 0 } });
    await tenants.getThrough("v1alpha1");

    await Promise.all([cluster.apply(brokerDefinition(["v1alpha1", "v1"])), offer("v1")]);
    await until("the roll-forward", async () => (await countAt("v1")) === good.length);
    await tenants.getThrough("v1");
    await tenants.stop();

    const final = await fleet();
    for (const name of bad) expect(final.get(name)).toEqual(original.get(name));
    for (const name of good) {
      const added = tenants.acknowledged
        .filter((edit) => edit.name === name)
        .map(({ user }) => ({ name: user, password: user }));
      // 4.2 is the default, which a migration leaves to the chart.
      expect({ engine: "4.2", ...final.get(name).spec.values }, name).toEqual({
        _version: "v1",
        replicas: names.indexOf(name),
        engine: modern.includes(name) ? "4.2" : "3.13",
        users: expect.arrayContaining([{ name: "ann", password: name }, ...added]),
      });
    }
    console.info(`${tenants.acknowledged.length} acknowledged edits are all there`);
  });
});
