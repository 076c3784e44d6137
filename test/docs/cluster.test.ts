// The examples that need a cluster. They run in this order in one, with a stand-in for Flux.
import { cpSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { listRevisions } from "../../src/definitions/revisions.js";
import { parseValues } from "../../src/index.js";
import { raiseFence } from "../../src/server/cozystack/fence.js";
import { parseYamlDocuments } from "../../src/values/yaml/index.js";
import { chartFile } from "../authoring/packages.js";
import { integer, object } from "../conversion/build.js";
import { type Cluster, freePort, startCluster, waitFor } from "../support/cluster.js";
import { type Flux, startFlux } from "../support/flux/index.js";
import type { Running } from "../support/process.js";
import { describeWith } from "../support/programs.js";
import { cozystackRelease, isDescribed, isServed, releasePath } from "../support/serve.js";
import { ADMINS, BLOG, crdOf, PARTS_OF_DB, plainChart, within } from "./packages.js";
import { block } from "./pages.js";
import { runSnippet } from "./snippet.js";
import { cutAfter, openTerminal, type Terminal } from "./terminal.js";

const SOURCE = { namespace: "cozy-system", name: "cozystack-postgres-application-default-postgres" };

describeWith(["etcd", "kube-apiserver", "kube-controller-manager", "kubectl", "helm"], "the manual", () => {
  let cluster: Cluster;
  let flux: Flux;
  let terminal: Terminal;
  let serve: Running;

  beforeAll(async () => {
    cluster = await startCluster({ crds: ["helmreleases", "externalartifacts", "applications"] });
    terminal = openTerminal(join(cluster.folder, "reader"));
    mkdirSync(join(terminal.home, ".kube"));
    for (const name of ["config", "staging"]) cpSync(cluster.kubeconfig, join(terminal.home, ".kube", name));
    const namespaces = ["cozy-system", "tenant-a", "blog", "retail", "team", "system"];
    await cluster.apply([
      ...namespaces.map((name) => ({ apiVersion: "v1", kind: "Namespace", metadata: { name } })),
      ...["default", "tenant-a"].map((namespace) => ({
        apiVersion: "v1",
        kind: "Secret",
        metadata: { name: "cozystack-values", namespace },
        stringData: { "values.yaml": "{}" },
      })),
    ]);
    flux = await startFlux(cluster, "stand-in");
    await offer("examples/postgres");
  });
  afterAll(async () => {
    await serve?.stop("SIGKILL");
    await flux?.stop();
    await cluster?.stop();
  });

  const get = (path: string) => cluster.client.request({ method: "GET", path });
  const offer = (chart: string) => flux.offer(SOURCE, join(terminal.cwd, chart));
  const release = (name: string) => get(releasePath("tenant-a", `postgres-${name}`));
  const eventually = (check: () => Promise<unknown>) => waitFor("the example", () => check().then(() => true));
  const untilShown = (command: string, shown: string) =>
    eventually(async () => expect(await terminal.run(command)).toContain(shown));
  const untilStored = (name: string, values: object) =>
    eventually(async () => expect((await release(name)).spec.values).toMatchObject(values));

  /** Creates objects, with the status that their controllers would give them. */
  async function create(objects: object[]) {
    await cluster.apply(objects);
    const input = JSON.stringify({ apiVersion: "v1", kind: "List", items: objects.filter((one) => "status" in one) });
    const written = await cluster.kubectl(["apply", "--server-side", "--subresource=status", "-f=-"], { input });
    expect(written.code, written.stderr).toBe(0);
  }

  /** Runs the first line of a `console` block until it prints the others. */
  function untilAsShown(session: string) {
    const [command, shown] = cutAfter(session, "$ ");
    return untilShown(command.slice(2), shown);
  }

  test("an operator starts the server", async () => {
    const [install, start, list] = cutAfter(block("server", "cozyschema serve"), "postgres.yaml", "cozyschema serve");
    // kube-apiserver may need a moment to serve a new CRD.
    await eventually(() => terminal.run(install));
    serve = terminal.start(start.replace("8443", `${await freePort()} -n cozy-system`));
    for (const version of ["v1alpha1", "v1"]) {
      const resource = `postgreses.${version}.apps.cozystack.io`;
      await serve.waitFor(version, () => isServed(cluster, resource));
      await serve.waitFor("the OpenAPI", () => isDescribed(cluster, resource));
    }
    await terminal.run(list);
    expect(await terminal.run(block("cli", "--context"))).toContain("Postgres");
  });

  test("a tenant uses both versions, and shares an application with another manager", async () => {
    const conflict = await terminal.run(block("server-side-apply", "--field-manager"), { exitCode: 1 });
    expect(conflict).toContain(block("server-side-apply", "Apply failed"));
    expect(await terminal.run(block("api", "kubectl explain"))).toContain("maxConnections: 200");
    cluster.startControllerManager(["garbage-collector-controller"]);
  });

  test("the admission policy judges a write through the other version", async () => {
    const policy = block("admission", "ValidatingAdmissionPolicy");
    await cluster.apply(policy);
    await terminal.run("kubectl create rolebinding tenant --clusterrole cluster-admin --user tenant");
    const patch = `kubectl patch postgreses.v1alpha1.apps.cozystack.io shop -p '{"spec":{"replicas":4}}' --dry-run=server`;
    await untilShown(`${patch} --as tenant || true`, "only an administrator");
    await terminal.run(patch);
  });

  test("a tenant deletes an application and keeps its dependents", async () => {
    await terminal.run(block("api", "orphan"));
    expect((await get(releasePath("default"))).items).toEqual([]);
  });

  test("anyone sees what belongs to what", async () => {
    const db = {
      apiVersion: "apps.cozystack.io/v1",
      kind: "Postgres",
      metadata: { name: "db", namespace: "tenant-a" },
    };
    await cluster.apply([db, crdOf("example.org", "Site", { v1: object({}) })]);
    await cluster.apply(crdOf("example.org", "Stack", { v1: object({}) }));
    await create([...PARTS_OF_DB, ...BLOG]);
    // The stand-in for Flux leaves this field out.
    const body = { status: { observedGeneration: 1 } };
    await cluster.client.request({ method: "PATCH", path: releasePath("tenant-a", "postgres-db/status"), body });
    await untilAsShown(block("relations", "$ cozyschema tree"));
    await untilAsShown(block("relations", "$ cozyschema components"));

    terminal.write({ "backup/db.yaml": JSON.stringify(db) });
    await terminal.run(block("relations", "cozyschema label"));
    const { labels } = (await get("/api/v1/namespaces/blog/configmaps/settings")).metadata;
    expect(labels).toMatchObject({ "core.crossplane.io/parent-name": "web" });

    vi.stubEnv("KUBECONFIG", cluster.kubeconfig);
    onTestFinished(() => void vi.unstubAllEnvs());
    await runSnippet(block("relations", "readTree"), { objects: PARTS_OF_DB });
    await terminal.run("kubectl delete postgres db -n tenant-a");
  });

  /** The example's API as it was before v1, and as it is, with a chart of one template and at most 9 replicas. */
  async function writePostgresPackages() {
    await terminal.run(`
      mkdir -p old/postgres/api charts/postgres/api
      cp examples/postgres/api/v1alpha1.yaml old/postgres/api
      cp examples/postgres/api/*.yaml charts/postgres/api
      cp examples/postgres/values.yaml charts/postgres
      cp -R examples/postgres/cozyrds old/postgres
      cp -R examples/postgres/cozyrds charts/postgres`);
    terminal.write({
      ...within("old/postgres", { "Chart.yaml": chartFile("postgres"), "templates/admins.yaml": ADMINS.v1alpha1 }),
      ...within("charts/postgres", { "Chart.yaml": chartFile("postgres"), "templates/admins.yaml": ADMINS.v1 }),
    });
    terminal.edit("old/postgres/api/v1alpha1.yaml", /storage: false[^]*?(?=^ {2}schema:)/m, "storage: true\n");
    terminal.edit("charts/postgres/api/v1.yaml", "minimum: 0", "maximum: 9\n        minimum: 0");
    await terminal.run("cozyschema build old/postgres --guard\ncozyschema build charts/postgres");
  }

  /** Makes the mistake of docs/rollback.md, or mends it. */
  async function swapAdminsAndReaders() {
    terminal.edit("charts/postgres/api/v1alpha1.yaml", /\*\.(admins|readers)([^]*)\*\.(admins|readers)/, "*.$3$2*.$1");
    await terminal.run("cozyschema build charts/postgres");
  }

  test("an operator tries a new version, and rolls it out", async () => {
    await writePostgresPackages();
    await offer("old/postgres");
    await terminal.run("kubectl apply -f old/postgres/cozyrds/postgres.yaml");
    await terminal.run("kubectl wait applicationdefinition/postgres --for=condition=Accepted --timeout=90s");
    await untilShown("cozyschema status", "Postgres   v1alpha1");
    const values = { databases: { orders: { roles: { admin: ["ann"], readonly: ["rob"] } } } };
    const stored = (name: string, values: object) => cozystackRelease({ namespace: "tenant-a", name, values });
    await cluster.apply(stored("db", values));
    const wiki = { apiVersion: "apps.cozystack.io/v1alpha1", kind: "Postgres", metadata: { name: "wiki" } };
    terminal.write({ "wiki.json": JSON.stringify({ ...wiki, spec: { replicas: 3 } }) });
    await terminal.run("kubectl apply --server-side --field-manager helm-controller -n tenant-a -f wiki.json");

    const [dryRun, publish, status] = cutAfter(block("migration", "--render"), "--render", "kubectl apply");
    await terminal.run(dryRun);
    await swapAdminsAndReaders();
    expect(await terminal.run(dryRun, { exitCode: 1 })).toContain(block("migration", "would render the same"));

    await cluster.apply(stored("shop", { replicas: 12 }));
    await terminal.run(
      `kubectl annotate applicationdefinition postgres cozystack.io/migration-paused=true\n${publish}`,
    );
    await offer("charts/postgres");
    await untilShown(status, "2 paused");
    await terminal.run(block("migration", "migration-paused-"));
    await untilShown(status, block("migration", "GOAL"));
    await terminal.run("kubectl delete helmrelease -n tenant-a postgres-shop");
  });

  test("mends its conversion", async () => {
    await swapAdminsAndReaders();
    await terminal.run("kubectl apply -f charts/postgres/cozyrds/postgres.yaml");
    await untilShown("cozyschema status", block("rollback", "outdated"));
    await terminal.run(block("rollback", "--redo --dry-run"));
    await untilStored("db", { databases: [{ admins: ["ann"] }] });
    await untilShown("cozyschema status", "2 current");
    await terminal.run(block("rollback", "cozystack.io/migration-"));
    expect((await release("db")).metadata.annotations?.["cozystack.io/migration"]).toBeUndefined();
  });

  test("finds the clients of the old version", async () => {
    const withoutTimes = (text: string) => text.replace(/\d{4}-\S+Z/g, "TIME");
    const clients = await terminal.run("cozyschema clients postgres");
    expect(withoutTimes(clients)).toContain(withoutTimes(block("migration", "LAST WRITE")));
  });

  test("pins the kind, and lifts the pin once a valuesFrom is checked", async () => {
    await terminal.run(block("rollback", "--to v1alpha1"));
    await untilStored("db", { _version: "v1alpha1" });
    const ownSource = { spec: { valuesFrom: [{ kind: "Secret", name: "own", optional: true }] } };
    await cluster.client.request({ method: "PATCH", path: releasePath("tenant-a", "postgres-db"), body: ownSource });
    await terminal.run("cozyschema migrate postgres --to v1", { exitCode: 1 });
    await terminal.run(block("migration", "values-from-checked"));
    await untilStored("db", { _version: "v1" });
    await terminal.run("kubectl delete helmrelease -n tenant-a postgres-db");
  });

  test("rolls back", async () => {
    await untilStored("wiki", { _version: "v1" });
    await terminal.run(block("rollback", "--package old/postgres"));
    await terminal.run(block("rollback", "--set-aside"));
    await untilStored("wiki", { _version: "v1alpha1", replicas: 3 });
  });

  test("a CRD's author adds a version, and removes the old one", async () => {
    const crd = crdOf("example.org", "Queue", { v1: object({ spec: object({ size: integer }) }) });
    const queue = { apiVersion: "example.org/v1", kind: "Queue", metadata: { name: "mail", namespace: "team" } };
    terminal.write({ "config/queues.yaml": JSON.stringify(crd, null, 2) });
    await terminal.run("kubectl apply --server-side --field-manager helm -f config/queues.yaml");
    await untilShown("kubectl get queues || true", "No resources found");
    await cluster.apply({ ...queue, spec: { size: 500 } });

    const [start, build] = cutAfter(block("crds", "--crd config"), "cozyschema bump");
    const [ship, migrate] = cutAfter(block("crds", "--force-conflicts"), "--force-conflicts");
    await terminal.run(start);
    terminal.edit("queue/api/v2.yaml", /size:\s+type: integer/, "capacity: { type: integer, maximum: 100 }");
    const conversion = {
      rules: [{ move: "spec.size", to: "spec.capacity" }],
      tightened: [{ path: "spec.size", reason: "No queue needs more." }],
    };
    terminal.edit("queue/api/v1.yaml", /$/, `  conversion: ${JSON.stringify(conversion)}\n`);
    const [invalid, inUse] = cutAfter(block("crds", "[retirement]"), "[conversion]");
    expect(await terminal.run("cozyschema check queue --live", { exitCode: 1 })).toContain(invalid);
    await cluster.apply({ ...queue, spec: { size: 50 } });
    await terminal.run(build);
    terminal.edit("config/queues.yaml", "cozy-system", "system");
    await terminal.run("cozyschema build queue --check");
    // In the wrong order, the CRD names a conversion that is not there.
    await terminal.run(cutAfter(ship, "kubectl wait")[1]);
    expect(await terminal.run(migrate, { exitCode: 1 })).toContain("has no CRDConversion; install");
    await terminal.run(ship);
    await eventually(() => get("/apis/example.org/v2/namespaces/team/queues/mail"));
    const dropTooEarly = "mkdir early\ncp -R queue config early\ncd early\nrm queue/api/v1.yaml";
    expect(await terminal.run(`${dropTooEarly}\ncozyschema check queue --live`, { exitCode: 1 })).toContain(inUse);

    terminal.edit("queue/api/v1.yaml", "served: true", "served: false");
    await terminal.run(`cozyschema build queue\n${ship}${migrate}`);
    await terminal.run(block("crds", "rm queue/api") + block("crds", "kubectl replace"));
    await eventually(async () => expect((await get("/apis/example.org/v2/queues")).items[0].spec.capacity).toBe(50));
  });

  test("a chart's user upgrades a release with the Helm plugin", async () => {
    terminal.write(within("example/shop", plainChart("shop")));
    await terminal.run(`
      helm install shop example/shop -n retail --set size=20Gi
      cozyschema init example/shop --standalone
      cozyschema bump example/shop v1`);
    for (const file of ["api/v1.yaml", "values.yaml", "templates/settings.yaml"]) {
      terminal.edit(`example/shop/${file}`, /\bsize\b/g, "disk");
    }
    await terminal.run("cozyschema diff example/shop --suggest --write\ncozyschema build example/shop");
    await terminal.run(block("converting-values", "helm plugin install"));
    expect(terminal.read("values.yaml")).toContain("disk: 20Gi");
    expect((await get("/api/v1/namespaces/retail/configmaps/shop")).data).toEqual({ volume: "20Gi" });
  });

  test("the stored objects are accepted, and read or written as shown", async () => {
    await cluster.apply(block("stored-formats", "kind: HelmRelease"));
    const getShop = "kubectl get postgreses.v1alpha1.apps.cozystack.io shop -o jsonpath={.spec.postgresql}";
    await untilShown(getShop, '"max_connections":"200"');
    await terminal.run("kubectl delete helmreleases --all -A");

    const revision = parseValues(block("stored-formats", "kind: ApplicationDefinitionRevision"));
    const [secret, fence] = parseYamlDocuments(block("stored-formats", "kind: Secret"));
    const written = await get("/api/v1/namespaces/cozy-system/secrets/cozyschema-tls");
    expect(written.metadata).toMatchObject(secret.metadata);
    expect(Object.keys(written.data).sort()).toEqual(Object.keys(secret.data).sort());

    await serve.stop("SIGKILL");
    await cluster.apply(revision);
    const read = (await listRevisions(cluster.client)).find(({ name }) => name === revision.metadata.name);
    expect({ format: 1, ...read }).toMatchObject(revision.spec);
    await raiseFence(cluster.client);
    expect(await get(`/apis/${fence.apiVersion}/validatingadmissionpolicies/${fence.metadata.name}`)).toMatchObject(
      fence,
    );
  });

  test("the stored ApplicationRollout is accepted", async () => {
    await cluster.apply(await terminal.run("cozyschema crds --cozystack"));
    const shown = parseValues(block("stored-formats", "kind: ApplicationRollout"));
    await create([shown]);
    expect(await get(`/apis/${shown.apiVersion}/applicationrollouts/${shown.metadata.name}`)).toMatchObject(shown);
  });
});
