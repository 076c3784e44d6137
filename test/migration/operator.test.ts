import { pino } from "pino";
import { afterAll, beforeAll, expect, it, onTestFinished } from "vitest";
import { watchDefinitions } from "../../src/definitions/cluster-catalog.js";
import { startMigrationController } from "../../src/migration/controller.js";
import { clusterChartVersions } from "../../src/releases/cluster-charts.js";
import { createClusterStore } from "../../src/releases/cluster-store.js";
import {
  brokerDefinition,
  brokerPackage,
  brokerRelease,
  chartYaml,
  publishArtifact,
  startArtifactServer,
  tarball,
} from "../support/broker.js";
import { type Cluster, describeCluster, startCluster, waitFor } from "../support/cluster.js";
import { scratchFolder } from "../support/files.js";
import { cozyschema } from "../support/run.js";

const OLD = { replicas: 3, users: { ann: { password: "hunter2" } } };
const NEW = { _version: "v1", replicas: 3, engine: "3.13", users: [{ name: "ann", password: "hunter2" }] };
const BACK = { ...OLD, _version: "v1alpha1" };
const RELEASES = "/apis/helm.toolkit.fluxcd.io/v2/namespaces/default/helmreleases";

describeCluster("an operator", () => {
  let cluster: Cluster;
  let files: Awaited<ReturnType<typeof startArtifactServer>>;
  beforeAll(async () => {
    [cluster, files] = [
      await startCluster({ crds: ["helmreleases", "externalartifacts"] }),
      await startArtifactServer(),
    ];
    await cluster.apply((await cozyschema(["crds"])).stdout);
  });
  afterAll(async () => {
    files?.stop();
    await cluster?.stop();
  });

  const command = (...args: string[]) => cozyschema([...args, `--kubeconfig=${cluster.kubeconfig}`]);
  const get = (path: string, query?) => cluster.client.request({ method: "GET", path, query });

  /** A kind of the test's own, with these releases. */
  async function setUp(kind: string, releases: Record<string, object | undefined>) {
    const name = kind.toLowerCase();
    const store = createClusterStore(cluster.client);
    for (const [key, values] of Object.entries(releases)) await store.create(brokerRelease(key, values, { kind }));
    const definition = () => get(`/apis/cozystack.io/v1alpha1/applicationdefinitions/${name}`);
    const release = (key: string) => get(`${RELEASES}/${name}-${key}`);
    onTestFinished(async () => void (await cluster.kubectl(["delete", "applicationdefinition", name])));
    return {
      release,
      definition,
      values: async (key: string) => (await release(key)).spec.values,
      define: (...versions) => cluster.apply(brokerDefinition(versions, { kind })),
      offer: (expects?: string) =>
        publishArtifact(
          cluster.client,
          kind,
          files.offer(tarball({ "c/Chart.yaml": chartYaml(expects) + `# ${kind}` })),
        ),
      /** Writes as another tool would. */
      async replace(key: string, values: object, fieldManager = "tenant") {
        const body = [{ op: "add", path: "/spec/values", value: values }];
        const request = { path: `${RELEASES}/${name}-${key}`, contentType: "application/json-patch+json" };
        return cluster.client.request({ ...request, method: "PATCH", query: { fieldManager }, body });
      },
      events: async (key?: string) =>
        (await get("/api/v1/events", { fieldSelector: `involvedObject.name=${key ? `${name}-${key}` : name}` })).items,
      /** Waits for the controller to report these counts, with no release in another state. */
      reach: (states: Record<string, number>) =>
        waitFor(JSON.stringify(states), async () => {
          const { status, metadata } = await definition();
          const condition = status.conditions.find(({ type }) => type === "Migrated");
          expect(Object.fromEntries(Object.entries(status.releases.states).filter(([, n]) => n > 0))).toEqual(states);
          return condition.observedGeneration === metadata.generation && condition;
        }),
    };
  }

  function startController(limits?) {
    const { client } = cluster;
    const abort = new AbortController();
    const log = pino({ level: "silent" });
    const controller = startMigrationController({
      ...{ log, limits, store: createClusterStore(client), charts: clusterChartVersions(client) },
      catalog: watchDefinitions({ client, log, signal: abort.signal }),
      cluster: { client, namespace: "default" },
    });
    const stop = () => controller.stop().then(() => abort.abort());
    onTestFinished(stop);
    return { stop };
  }

  it("tries a package that is not installed, and sees values only on request", async () => {
    const kind = await setUp("Trial", { good: OLD, bad: { users: { root: { password: "hunter2" } } } });
    await kind.define("v1alpha1");
    await kind.offer();
    const stranger = brokerRelease("stranger", OLD, { kind: "Trial" });
    await cluster.apply({ ...stranger, metadata: { ...stranger.metadata, labels: {} } });
    const everything = async () =>
      (
        await cluster.kubectl([
          "get",
          "hr,applicationdefinitions,applicationdefinitionrevisions,events",
          "--output=json",
        ])
      ).stdout;
    const before = await everything();

    const args = ["migrate", "--dry-run", "--package", scratchFolder(brokerPackage(["v1alpha1", "v1"], "trial"))];
    const plain = await command(...args);
    expect(plain).toMatchObject({ code: 1, stderr: "" });
    expect(plain.stdout).toContain("1 would convert, 1 would fail");
    expect(plain.stdout).toMatch(/default\/trial-bad +blocked .*v1alpha1\.yaml.*root is reserved/);
    expect(plain.stdout).toMatch(/default\/trial-stranger +unlabelled/);
    expect(plain.stdout).not.toContain("hunter2");
    const [report] = JSON.parse((await command(...args, "--diff", "--output=json")).stdout).kinds;
    expect(report.releases[1].diff).toMatch(/^\+- name: ann$/m);
    expect(await everything()).toBe(before);
  });

  it("migrates from a terminal, and learns what is left", async () => {
    const kind = await setUp("Manual", { good: OLD, empty: undefined, bad: { _version: "v9" } });
    await Promise.all([kind.define("v1alpha1", "v1"), kind.offer("v1")]);
    expect((await command("status")).stdout).toMatch(/Manual +v1 +3 +2 v1alpha1, 1 unknown +2 pending, 1 blocked/);
    expect((await command("migrate", "-n", "other")).stdout).toContain("Manual: 0 migrated");
    const first = await command("migrate", "manuals");
    expect(first).toMatchObject({ code: 1, stderr: "", stdout: expect.stringContaining("Manual: 2 migrated") });
    expect(first.stdout).toMatch(/default\/manual-bad +blocked .*"v9"/);
    expect(await kind.values("good")).toEqual(NEW);

    await kind.replace("bad", OLD);
    expect(await command("migrate")).toMatchObject({ code: 0, stdout: expect.stringContaining("Manual: 1 migrated") });
    const { kinds } = JSON.parse((await command("status", "Manual", "--output=json")).stdout);
    expect(kinds).toMatchObject([{ versions: { v1alpha1: 0, v1: 3 }, states: { current: 3 }, releases: [] }]);
  });

  it.each([
    [["migrate", "--package=x"], 2, "--package needs --dry-run"],
    [["migrate", "--to=v1", "--namespace=a"], 2, "cannot be used with"],
    [["status", "--selector=a in b"], 2, "invalid label selector"],
    [["migrate", "--to=v7"], 1, 'no kind has a version "v7"'],
    [["status", "nothing"], 1, 'no ApplicationDefinition has the kind "nothing"'],
  ])("is told what is wrong with %j", async (args, code, message) => {
    expect(await command(...args)).toEqual({ code, stdout: "", stderr: expect.stringContaining(message) });
  });

  it("gets one event for a blocked release, whichever replica leads", async () => {
    const kind = await setUp("Stuck", { good: OLD, bad: { users: { root: { password: "hunter2" } } } });
    await Promise.all([kind.define("v1alpha1", "v1"), kind.offer("v1")]);
    const before = await kind.release("bad");
    const first = startController();
    expect(await kind.reach({ current: 1, blocked: 1 })).toMatchObject({
      status: "False",
      reason: "ManualMigrationRequired",
    });
    const second = startController();
    await first.stop();
    await kind.replace("good", OLD);
    await waitFor("the next leader", async () => (await kind.values("good"))._version);
    await waitFor("the event", async () => (await kind.events("bad")).length > 0);
    await second.stop();
    const message = expect.stringContaining("root is reserved");
    expect(await kind.events("bad")).toMatchObject([{ type: "Warning", reason: "ManualMigrationRequired", message }]);
    expect(await kind.release("bad")).toEqual(before);
  });

  it.each(["chart", "definition"])("upgrades and rolls back with the %s first", async (first) => {
    const kind = await setUp(`First${first}`, { a: OLD });
    await Promise.all([kind.define("v1alpha1"), kind.offer()]);
    startController();
    await kind.reach({ current: 1 });
    const isChartFirst = first === "chart";

    await (isChartFirst ? kind.offer("v1") : kind.define("v1alpha1", "v1"));
    const cause = { reason: isChartFirst ? "ChartAheadOfDefinition" : "WaitingForChart" };
    expect(await kind.reach({ waiting: 1 })).toMatchObject(cause);
    expect((await kind.release("a")).metadata.generation).toBe(1);
    await (isChartFirst ? kind.define("v1alpha1", "v1") : kind.offer("v1"));
    expect(await kind.reach({ current: 1 })).toMatchObject({ status: "True" });
    expect(await kind.values("a")).toEqual(NEW);

    await (isChartFirst ? kind.offer() : kind.define("v1alpha1"));
    await kind.reach({ waiting: 1 });
    expect(await kind.values("a")).toEqual(OLD);
    await (isChartFirst ? kind.define("v1alpha1") : kind.offer());
    await kind.reach({ current: 1 });
    expect(await kind.release("a")).toMatchObject({ metadata: { generation: 3 }, spec: { values: OLD } });
    const events = await waitFor("both events", async () => {
      const { items } = await get("/api/v1/events", { fieldSelector: `involvedObject.kind=First${first}` });
      return items.length === 2 && items;
    });
    expect(events.map(({ message }) => message).sort()).toEqual([
      "Migrated from v1 to v1alpha1",
      "Migrated from v1alpha1 to v1",
    ]);
  });

  it("decides whether a release that uses the new version goes back, and gets its values again later", async () => {
    const kind = await setUp("Held", { plain: NEW, modern: { ...NEW, engine: "4.2" } });
    await Promise.all([kind.define("v1alpha1", "v1"), kind.offer("v1")]);
    const first = startController();
    await kind.reach({ current: 2 });
    await first.stop();
    const rehearsal = await command(
      "migrate",
      "--dry-run",
      "--set-aside",
      "--package",
      scratchFolder(brokerPackage(["v1alpha1"], "held")),
    );
    expect(rehearsal.stdout).toMatch(/held-modern +pending +kept aside: spec.engine/);

    await Promise.all([kind.define("v1alpha1"), kind.offer()]);
    startController();
    await kind.reach({ current: 1, held: 1 });
    expect(await kind.values("plain")).toEqual(BACK);
    expect((await command("status")).stdout).toMatch(/held-modern +held +v1alpha1 cannot express spec.engine/);
    expect(await command("migrate")).toMatchObject({ code: 1 });
    expect(await command("migrate", "--set-aside")).toMatchObject({ code: 0 });
    expect(await kind.values("modern")).toEqual(BACK);

    await Promise.all([kind.define("v1alpha1", "v1"), kind.offer("v1")]);
    await kind.reach({ current: 2 });
    // 4.2 is the default, which a migration leaves to the chart.
    expect([await kind.values("plain"), await kind.values("modern")]).toEqual([NEW, { ...NEW, engine: undefined }]);
  });

  it("moves a kind back and pins it there, even where Flux's files cannot be reached", async () => {
    const kind = await setUp("Pinned", { a: OLD });
    await Promise.all([kind.define("v1alpha1", "v1"), kind.offer("v1")]);
    startController();
    await kind.reach({ current: 1 });
    files.files.clear();
    expect(await command("migrate", "pinned", "--to=v1alpha1")).toMatchObject({
      code: 0,
      stdout: expect.stringContaining("Pinned: 1 migrated"),
    });
    await kind.define("v1alpha1", "v1");
    await kind.replace("a", { ...NEW, replicas: 4 });
    await waitFor("the controller", async () => (await kind.values("a"))._version === "v1alpha1");
    // The commands take what the chart expects from the status, which has it once the release has had its turn.
    await kind.reach({ waiting: 1 });
    expect((await command("status")).stdout).toContain("pinned at v1alpha1");

    expect(await command("migrate", "pinned", "--to=v1")).toMatchObject({ code: 0 });
    expect(await kind.values("a")).toEqual({ ...NEW, replicas: 4 });
    expect((await kind.definition()).metadata.annotations).toBeUndefined();
  });

  it("finds the migration paused when Flux fails to upgrade, and resumes it", async () => {
    const kind = await setUp("Failing", { a: OLD, b: OLD });
    await Promise.all([kind.define("v1alpha1", "v1"), kind.offer("v1")]);
    startController({ concurrency: 1, rate: 0, maxFailures: 2 });
    await kind.reach({ current: 2 });
    const failure = { type: "Ready", status: "False", reason: "UpgradeFailed", message: "", observedGeneration: 2 };
    const body = { status: { conditions: [{ ...failure, lastTransitionTime: "2026-01-01T00:00:00Z" }] } };
    for (const key of "ab")
      await cluster.client.request({ method: "PATCH", path: `${RELEASES}/failing-${key}/status`, body });
    await waitFor("the pause", async () => (await kind.definition()).metadata.annotations);
    await cluster.apply(brokerRelease("c", OLD, { kind: "Failing" }));
    expect(await kind.reach({ failed: 2, paused: 1 })).toMatchObject({ reason: "Paused" });
    await waitFor("the event", async () => (await kind.events()).length > 0);
    expect(await kind.events()).toMatchObject([
      { reason: "MigrationPaused", message: expect.stringContaining("failing-b") },
    ]);

    await cluster.kubectl(["annotate", "applicationdefinition", "failing", "cozystack.io/migration-paused-"]);
    expect(await kind.reach({ failed: 2, current: 1 })).toMatchObject({ reason: "UpgradesFailing" });
  });

  it("is told who puts the old shape back", async () => {
    const kind = await setUp("Fought", { a: OLD });
    await Promise.all([kind.define("v1alpha1", "v1"), kind.offer("v1")]);
    startController();
    await kind.reach({ current: 1 });
    await kind.replace("a", OLD, "argocd-controller");
    const [event] = await waitFor("the event", async () => (await kind.events("a")).length > 0 && kind.events("a"));
    expect(event).toMatchObject({
      reason: "MigrationReverted",
      message: expect.stringContaining('"argocd-controller"'),
    });
    await waitFor("the second migration", async () => (await kind.values("a"))._version);
    // A release is contested only until its next migration, so the writer keeps at it.
    await waitFor("the status", async () => {
      await kind.replace("a", OLD, "argocd-controller");
      return /fought-a +contested .*argocd-controller/.test((await command("status")).stdout);
    });
  });

  it("cannot retire a version that releases or ownerReferences still need", async () => {
    const kind = await setUp("Retired", { a: OLD, b: BACK, c: NEW });
    await Promise.all([kind.define("v1alpha1", "v1"), kind.offer("v1")]);
    const owner = { apiVersion: "apps.cozystack.io/v1alpha1", kind: "Retired", name: "a", uid: "u" };
    await cluster.apply({ apiVersion: "v1", kind: "ConfigMap", metadata: { name: "owned", ownerReferences: [owner] } });
    const obstacles = async (content: Record<string, string>) => {
      const { code, stdout } = await command("check", scratchFolder(content), "--live", "--count=1", "--output=json");
      const { findings } = JSON.parse(stdout);
      const messages = findings.filter(({ rule }) => rule === "retirement").map(({ message }) => message);
      expect(code).toBe(messages.length > 0 ? 1 : 0);
      return messages;
    };
    const both = brokerPackage(["v1alpha1", "v1"], "retired");
    const edited = (from: string, to: string) => ({
      ...both,
      "api/v1alpha1.yaml": both["api/v1alpha1.yaml"].replace(from, to),
    });
    const dropped = brokerPackage(["v1"], "retired");

    expect(await obstacles(both)).toEqual([]);
    expect(await obstacles(edited('"legacyDefault": true', '"legacyDefault": false'))).toEqual([
      "v1alpha1 must stay legacyDefault: 1 release has no _version",
    ]);
    expect(await obstacles(dropped)).toEqual([
      'cannot drop v1alpha1: 2 releases are stored in it; see "cozyschema status"',
      "cannot drop v1alpha1: 1 object names it in ownerReferences, such as ConfigMap default/owned",
    ]);
    await command("migrate");
    expect(await obstacles(edited('"served": true', '"served": false'))).toEqual([
      expect.stringContaining("cannot stop serving v1alpha1: 1 object"),
    ]);
    await cluster.kubectl(["delete", "configmap", "owned"]);
    expect(await obstacles(dropped)).toEqual([]);
  });
});
