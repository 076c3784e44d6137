import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { buildGateway } from "../migration/gateway.js";
import { brokerRelease } from "../support/broker.js";
import { type Cluster, describeCluster, startCluster, waitFor } from "../support/cluster.js";
import { conditionOf } from "../support/flux/index.js";
import { cozyschema } from "../support/run.js";
import { clusterEndpoint, installCrds, raw, releasePath, type Serve, startServe } from "../support/serve.js";

const VERSIONS = ["v1alpha1", "v1"];

describeCluster("values that the server did not write", () => {
  let cluster: Cluster;
  let serve: Serve;
  let charts;

  const call = (method: string, version: string, name: string, body?) => {
    const path = `/apis/apps.cozystack.io/${version}/namespaces/default/gateways${name && `/${name}`}`;
    return raw(clusterEndpoint(cluster), method, path, { body });
  };
  const application = (version: string, name: string, spec: object) => {
    return { apiVersion: `apps.cozystack.io/${version}`, kind: "Gateway", metadata: { name }, spec };
  };
  const pathOf = (name: string) => releasePath("default", `gateway-${name}`);
  const release = (name: string) => cluster.client.request({ method: "GET", path: pathOf(name) });
  const untilMigrated = (name: string) =>
    waitFor(`${name} to be migrated`, async () => (await release(name)).spec.values?._version === "v1");

  /** Creates a HelmRelease directly, as Cozystack's server or a parent chart does. */
  function adopt(name: string, values, moreSpec = {}) {
    const body = brokerRelease(name, values, { kind: "Gateway" });
    Object.assign(body.spec, moreSpec);
    return cluster.client.request({ method: "POST", path: releasePath("default"), body });
  }

  /** What `status` prints for a release. */
  async function statusOf(name: string) {
    const { stdout } = await cozyschema(["status", `--kubeconfig=${cluster.kubeconfig}`]);
    return stdout.split("\n").find((line) => line.includes(`default/gateway-${name} `));
  }

  /** The controller takes releases in the order of their changes, so it has then seen every earlier one. */
  async function letControllerCatchUp(name: string) {
    await adopt(`after-${name}`, {});
    await untilMigrated(`after-${name}`);
  }

  async function expectUntouched(before) {
    const { metadata, spec } = await cluster.client.request({
      method: "GET",
      path: releasePath("default", before.metadata.name),
    });
    expect(spec).toStrictEqual(before.spec);
    expect(metadata.generation).toBe(before.metadata.generation);
  }

  async function expectMetadataToUpgradeNothing(name: string, version: string) {
    const before = await release(name);
    const resource = `gateways.${version}.apps.cozystack.io`;
    expect(await cluster.kubectl(["annotate", resource, name, `note-${version}=hello`])).toMatchObject({ code: 0 });
    const { body } = await call("GET", version, name);
    expect(body.metadata.annotations).toMatchObject({ [`note-${version}`]: "hello" });
    // A client that saves what it read sends every default too.
    body.metadata.labels = { saved: version };
    expect((await call("PUT", version, name, body)).body.metadata.labels).toMatchObject({ saved: version });
    await expectUntouched(before);
  }

  beforeAll(async () => {
    cluster = await startCluster();
    await installCrds(cluster);
    charts = { old: await buildGateway(cluster.folder, "old"), new: await buildGateway(cluster.folder, "new") };
    await cluster.apply(charts.old.definition);
    await adopt("nulls", { replicas: 3, limits: { cpu: null }, backup: null });
    await adopt("none", undefined);
    serve = await startServe(cluster, { resources: ["gateways.v1alpha1.apps.cozystack.io"] });
  });
  afterAll(async () => {
    await serve?.stop();
    await cluster?.stop();
  });

  it.each(["nulls", "none"])("with one version, an annotation or a label upgrades nothing: %s", async (name) => {
    await expectMetadataToUpgradeNothing(name, "v1alpha1");
  });

  describe("with two versions,", () => {
    beforeAll(async () => {
      await cluster.apply(charts.new.definition);
      await untilMigrated("nulls");
      await untilMigrated("none");
      await waitFor("v1", async () => (await cluster.kubectl(["get", "gateways.v1.apps.cozystack.io"])).code === 0);
    });

    it.each(["nulls", "none"])("an annotation or a label upgrades nothing: %s", async (name) => {
      for (const version of VERSIONS) await expectMetadataToUpgradeNothing(name, version);
    });

    it("a valuesFrom is overridden neither by the migration nor by a tenant's edit", async () => {
      const valuesFrom = [{ kind: "ConfigMap", name: "replicas-and-size" }];
      const before = await adopt("from", { labels: { app: "shop" } }, { valuesFrom });
      await letControllerCatchUp("from");
      await expectUntouched(before);
      expect(await statusOf("from")).toMatch(/waiting .*overridden at .*volume\.size.*values-from-checked=v1/);
      expect(conditionOf((await call("GET", "v1", "from")).body, "Migrated")).toMatchObject({ reason: "Waiting" });

      expect((await call("PATCH", "v1", "from", { spec: { volume: { size: "500Gi" } } })).code).toBe(200);
      expect((await release("from")).spec.values).toEqual({
        _version: "v1alpha1",
        labels: { app: "shop" },
        size: "500Gi",
      });

      const body = { metadata: { annotations: { "cozystack.io/values-from-checked": "v1" } } };
      await cluster.client.request({ method: "PATCH", path: pathOf("from"), body });
      await untilMigrated("from");
      expect((await call("PATCH", "v1alpha1", "from", { spec: { backup: { schedule: "hourly" } } })).code).toBe(200);
      const { spec } = await release("from");
      expect(spec).toMatchObject({ valuesFrom, values: { volume: { size: "500Gi" }, backup: { schedule: "hourly" } } });
      expect(spec.values).not.toHaveProperty("replicas");
    });

    it.each(VERSIONS)("a write through %s that Flux would misread is refused with its field", async (version) => {
      const before = await release("nulls");
      const spec = { backup: { schedule: "hunter2\u007f" } };
      const created = await call("POST", version, "", application(version, "control", spec));
      const patched = await call("PATCH", version, "nulls", { spec });
      for (const { code, body } of [created, patched]) {
        expect(code).toBe(422);
        expect(body.details.causes).toMatchObject([{ field: "spec.backup.schedule" }]);
      }
      expect((await call("GET", version, "control")).code).toBe(404);
      await expectUntouched(before);
    });

    it("a release that Flux misreads is blocked until its tenant mends it", async () => {
      const before = await adopt("misread", { backup: { schedule: "hunter2\u007f" } });
      await letControllerCatchUp("misread");
      await expectUntouched(before);
      expect(await statusOf("misread")).toMatch(/blocked .*spec\.backup\.schedule/);
      expect((await call("PATCH", "v1", "misread", { spec: { backup: { schedule: "daily" } } })).code).toBe(200);
      await untilMigrated("misread");
      expect(serve.output()).not.toContain("hunter2");
    });

    it.each([
      ["text", "replicas: 5\nsize: 500Gi\n", "not a map"],
      ["old-shape", { _version: "v1", ports: { db: { port: 5432 } } }, "ports"],
    ])("an unreadable release is left alone, and can still be deleted: %s", async (name, values, reason) => {
      const before = await adopt(name, values);
      await letControllerCatchUp(name);
      expect(await statusOf(name)).toMatch(new RegExp(`blocked .*${reason}`));
      for (const version of VERSIONS) {
        const read = await call("GET", version, name);
        const patched = await call("PATCH", version, name, { spec: { replicas: 1 } });
        const replacement = application(version, name, {});
        replacement.metadata.resourceVersion = (await release(name)).metadata.resourceVersion;
        for (const { body } of [read, patched, await call("PUT", version, name, replacement)]) {
          expect(body).toMatchObject({ status: "Failure", message: expect.stringContaining(reason) });
        }
        const list = await call("GET", version, "");
        expect(list.body.items.map(({ metadata }) => metadata.name)).toContain("nulls");
        expect(list.warnings).toContainEqual(expect.stringContaining(name));
      }
      await expectUntouched(before);

      expect(await cluster.kubectl(["delete", "gateways.v1.apps.cozystack.io", name])).toMatchObject({ code: 0 });
      await expect(release(name)).rejects.toMatchObject({ statusCode: 404 });
    });
  });
});
