import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { type Cluster, startCluster, waitFor } from "./support/cluster.js";
import { repository, scratchFolder } from "./support/files.js";
import { startProcess } from "./support/process.js";
import { describeWith, programPath } from "./support/programs.js";
import { cozyschema, run } from "./support/run.js";
import {
  cozystackRelease,
  GROUP,
  installCrds,
  isDescribed,
  raw,
  releasePath,
  type Serve,
  startServe,
} from "./support/serve.js";

const chart = join(repository, "examples/postgres");
const OLD = `postgreses.v1alpha1.${GROUP}`;
const NEW = `postgreses.v1.${GROUP}`;

const oldValues = {
  postgresql: { parameters: { max_connections: "200", shared_buffers: "512MB" } },
  users: { app: { password: "s3cret" }, no: { replication: true } },
  databases: { orders: { roles: { admin: ["app"], readonly: ["no"] } } },
};
const newValues = {
  maxConnections: 200,
  postgresql: { parameters: { shared_buffers: "512MB" } },
  users: [
    { name: "app", password: "s3cret" },
    { name: "no", replication: true },
  ],
  databases: [{ name: "orders", admins: ["app"], readers: ["no"] }],
};
const fleet = ["early", "late"].flatMap((namespace) => [
  cozystackRelease({ namespace, name: "shop", values: oldValues }),
  cozystackRelease({ namespace, name: "sparse", values: { replicas: 3 } }),
  cozystackRelease({ namespace, name: "bare" }),
]);

describeWith(["etcd", "kube-apiserver", "kubectl", "helm"], "Postgres is served in two versions and migrated", () => {
  let cluster: Cluster;
  let serve: Serve;

  beforeAll(async () => {
    cluster = await startCluster();
  });
  afterAll(async () => {
    await serve?.stop("SIGKILL");
    await cluster?.stop();
  });

  async function kubectl(args: string[], options = {}) {
    const { code, stdout, stderr } = await cluster.kubectl(args, options);
    expect(code, stderr).toBe(0);
    return stdout;
  }
  const releases = async (namespace: string) =>
    (await cluster.client.request({ method: "GET", path: releasePath(namespace) })).items;
  const stamps = async (namespace: string) => (await releases(namespace)).map(({ spec }) => spec.values?._version);
  const manifest = (version: string, name: string, spec: object) => {
    return JSON.stringify({ apiVersion: `${GROUP}/${version}`, kind: "Postgres", metadata: { name }, spec });
  };
  const migrated = (namespace: string) =>
    waitFor("the migration", async () => (await stamps(namespace)).every((stamp) => stamp === "v1"));

  /** Everything that a tenant does, in both versions, in the namespace that is migrated last. */
  async function workAsTenant() {
    const tenant = (args: string[], input?: string) => kubectl(["-n", "late", ...args], { as: "tenant", input });
    const specOf = async (resource: string, name: string) =>
      JSON.parse(await tenant(["get", resource, name, "-o=json"])).spec;
    const watch = (resource: string, field: string) => {
      const format = `-o=jsonpath={.type} {.object.metadata.name} {.object.spec.${field}}{"\\n"}`;
      const flags = [
        `--kubeconfig=${cluster.tenantKubeconfig}`,
        `--cache-dir=${join(cluster.folder, "kubectl-cache")}`,
      ];
      return startProcess(programPath("kubectl"), [
        ...flags,
        "-n",
        "late",
        "get",
        resource,
        "-w",
        "--output-watch-events",
        format,
      ]);
    };
    const watchers = [watch(OLD, "postgresql.parameters.max_connections"), watch(NEW, "maxConnections")];
    try {
      for (const watcher of watchers)
        await watcher.waitFor("the first events", () => watcher.stdout().includes("ADDED shop 200"));
      expect(await specOf(OLD, "shop")).toMatchObject(oldValues);
      expect(await specOf(NEW, "shop")).toMatchObject(newValues);
      expect(await specOf(NEW, "bare")).toMatchObject({ replicas: 2, maxConnections: 100, users: [] });
      expect(await tenant(["get", "postgreses"])).toMatch(
        /^NAME +READY +AGE +VERSION\nbare +Unknown +\w+ +<unknown>\n/,
      );

      await tenant(["create", "-f=-"], manifest("v1alpha1", "made-old", oldValues));
      await tenant(["create", "-f=-"], manifest("v1", "made-new", newValues));
      expect(await specOf(NEW, "made-old")).toMatchObject(newValues);
      expect(await specOf(OLD, "made-new")).toMatchObject(oldValues);

      await tenant(["apply", "-f=-"], manifest("v1alpha1", "made-new", { ...oldValues, replicas: 4 }));
      await tenant(["apply", "-f=-"], manifest("v1", "made-old", { ...newValues, replicas: 5 }));
      await tenant(["patch", NEW, "made-old", "--type=merge", '-p={"spec":{"maxConnections":300}}']);
      await tenant(["patch", OLD, "made-new", "--type=json", '-p=[{"op":"remove","path":"/spec/users/no"}]']);
      expect(await specOf(OLD, "made-old")).toMatchObject({
        replicas: 5,
        postgresql: { parameters: { max_connections: "300" } },
      });
      expect(await specOf(NEW, "made-new")).toMatchObject({
        replicas: 4,
        users: [{ name: "app", password: "s3cret" }],
      });

      await tenant(["delete", OLD, "made-new"]);
      await tenant(["delete", NEW, "made-old"]);
      for (const watcher of watchers) {
        await watcher.waitFor("the last event", () => watcher.stdout().includes("DELETED made-old"));
        expect(watcher.stdout().match(/^\w+ made-old .*/gm)).toEqual([
          "ADDED made-old 200",
          "MODIFIED made-old 200",
          "MODIFIED made-old 300",
          "DELETED made-old 300",
        ]);
      }
    } finally {
      await Promise.all(watchers.map((watcher) => watcher.stop()));
    }
  }

  test("the cluster holds releases as Cozystack stores them", async () => {
    await cluster.apply(["early", "late"].map((name) => ({ apiVersion: "v1", kind: "Namespace", metadata: { name } })));
    await cluster.apply(fleet);
    expect(await stamps("late")).toEqual([undefined, undefined, undefined]);
  });

  test("the operator installs the generated definition and starts the server, which registers itself", async () => {
    expect((await cozyschema(["build", chart, "--check"])).code).toBe(0);
    await installCrds(cluster);
    await cluster.apply(readFileSync(join(chart, "cozyrds/postgres.yaml"), "utf8"));
    await kubectl(["annotate", "applicationdefinition", "postgres", "cozystack.io/migration-paused=true"]);
    serve = await startServe(cluster, { resources: [OLD, NEW] });
    // For a kind that is not in the OpenAPI, kubectl looks through the CRDs, which a tenant may not list.
    for (const resource of [OLD, NEW]) await serve.waitFor("the OpenAPI", () => isDescribed(cluster, resource));
    expect(await kubectl(["api-versions"])).toContain(`${GROUP}/v1\n${GROUP}/v1alpha1\n`);
  });

  test("a tenant needs rights on postgreses, and none on HelmReleases", async () => {
    const asTenant = (...args: string[]) => cluster.kubectl(["-n", "late", ...args], { as: "tenant" });
    expect((await asTenant("get", "postgreses")).stderr).toContain("Forbidden");
    await kubectl(["-n", "late", "create", "role", "tenant", "--verb=*", `--resource=postgreses.${GROUP}`]);
    await kubectl(["-n", "late", "create", "rolebinding", "tenant", "--role=tenant", "--user=tenant"]);
    await waitFor("the role", async () => (await asTenant("get", "postgreses")).code === 0);
    expect((await asTenant("get", "helmreleases")).stderr).toContain("Forbidden");
    expect((await asTenant("get", "postgreses", "-n", "early")).stderr).toContain("Forbidden");
  });

  test("X-Remote headers count for nothing without the front proxy's certificate", async () => {
    const headers = { "X-Remote-User": "admin", "X-Remote-Group": "system:masters" };
    const answer = await raw(serve.direct, "GET", `/apis/${GROUP}/v1/postgreses`, { headers });
    expect(answer).toMatchObject({ code: 401, body: { reason: "Unauthorized" } });
  });

  test("kubectl works in both versions before the migration", async () => {
    await workAsTenant();
    expect([...(await stamps("early")), ...(await stamps("late"))]).toEqual(Array(6).fill(undefined));
  });

  test("kubectl works in both versions during the migration", async () => {
    const annotations = ["cozystack.io/migration-namespaces=early", "cozystack.io/migration-paused-"];
    await kubectl(["annotate", "applicationdefinition", "postgres", ...annotations]);
    await Promise.all([workAsTenant(), migrated("early")]);
    expect(await stamps("late")).toEqual([undefined, undefined, undefined]);
    const { items } = JSON.parse(await kubectl(["get", OLD, "-A", "-o=json"]));
    expect(items.slice(0, 3).map(({ spec }) => spec)).toEqual(items.slice(3).map(({ spec }) => spec));
  });

  test("the controller rewrites every release to v1, and running it again changes nothing", async () => {
    await kubectl(["annotate", "applicationdefinition", "postgres", "cozystack.io/migration-namespaces-"]);
    await migrated("late");
    const before = await releases("late");
    const [bare, shop, sparse] = before.map(({ spec }) => spec.values);
    expect(shop).toMatchObject({ ...newValues, _version: "v1" });
    expect(shop.postgresql).toEqual(newValues.postgresql);
    expect([bare._version, sparse.replicas]).toEqual(["v1", 3]);

    expect(await serve.stop()).toEqual({ code: 0, signal: null });
    // The new server has been through the fleet once it has migrated this release, which sorts last.
    await cluster.apply(cozystackRelease({ namespace: "late", name: "zebra" }));
    serve = await startServe(cluster, { resources: [OLD, NEW] });
    await migrated("late");
    expect((await releases("late")).slice(0, 3)).toEqual(before);
  });

  test("kubectl works in both versions after the migration", workAsTenant);

  test("an invalid spec and a reserved key are refused, and nothing is stored", async () => {
    const before = await releases("late");
    const create = (spec: object) =>
      cluster.kubectl(["-n", "late", "create", "-f=-"], { input: manifest("v1", "bad", spec) });
    const invalid = await create({ replicas: -1, users: [{ password: "x" }] });
    expect(invalid.stderr).toContain('The Postgres "bad" is invalid');
    expect(invalid.stderr).toMatch(/spec\.replicas: Invalid value: -1/);
    expect(invalid.stderr).toMatch(/spec\.users\[0\]\.name: Required value/);
    expect((await create({ _cluster: { host: "x" } })).stderr).toContain("spec._cluster cannot be set");
    expect(await releases("late")).toEqual(before);
  });

  test("helm renders migrated values and refuses the others", async () => {
    const render = (values: object) => {
      const folder = scratchFolder();
      writeFileSync(join(folder, "values.json"), JSON.stringify(values));
      return run(programPath("helm"), ["template", "shop", chart, "-f", join(folder, "values.json")]);
    };
    const rendered = await render((await releases("late"))[1].spec.values);
    expect(rendered.code, rendered.stderr).toBe(0);
    expect(rendered.stdout).toContain('max_connections: "200"');
    const refused = await render(oldValues);
    expect(refused.code).toBe(1);
    expect(refused.stderr).toContain("chart postgres@1.0.0 expects _version=v1, got _version=<unset>");
  });
});
