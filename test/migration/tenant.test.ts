import { afterAll, beforeAll, expect, it } from "vitest";
import { chartYaml, publishArtifact, startArtifactServer, tarball } from "../support/broker.js";
import { type Cluster, describeCluster, startCluster, waitFor } from "../support/cluster.js";
import { scratchFolder } from "../support/files.js";
import { conditionOf } from "../support/flux/index.js";
import { cozyschema } from "../support/run.js";
import { clusterEndpoint, installCrds, raw, releasePath, type Serve, startServe } from "../support/serve.js";
import { type Form, rolesDefinition, rolesPackage, rolesRelease } from "./roles.js";

describeCluster("a tenant, during a rollout and its rollback,", () => {
  let cluster: Cluster;
  let files: Awaited<ReturnType<typeof startArtifactServer>>;
  let serve: Serve;

  const define = (form: Form, annotations = {}) => cluster.apply(rolesDefinition(form, { annotations }));
  const offer = (expects?: string) =>
    publishArtifact(cluster.client, "Roles", files.offer(tarball({ "c/Chart.yaml": chartYaml(expects) })));
  const call = (method: string, version: string, name: string, body?) => {
    const path = `/apis/apps.cozystack.io/${version}/namespaces/default/roleses${name && `/${name}`}`;
    return raw(clusterEndpoint(cluster), method, `${path}?fieldManager=${version}-tool`, { body });
  };
  const release = (name: string) =>
    cluster.client.request({ method: "GET", path: releasePath("default", `roles-${name}`) });
  const command = (...args: string[]) => cozyschema([...args, `--kubeconfig=${cluster.kubeconfig}`]);
  /** Waits until an application's `Migrated` condition has this reason and says this, or until it has none. */
  const shows = (name: string, reason?: string, text = "") =>
    waitFor(`${name} to be ${reason}`, async () => {
      const { code, body } = await call("GET", "v1alpha1", name);
      expect(code).toBe(200);
      const condition = conditionOf(body, "Migrated");
      const message = expect.stringContaining(text);
      expect(condition).toEqual(reason && expect.objectContaining({ status: "False", reason, message }));
      return true;
    });

  beforeAll(async () => {
    cluster = await startCluster({ crds: ["helmreleases", "externalartifacts"] });
    files = await startArtifactServer();
    await installCrds(cluster);
    await Promise.all([define("old"), offer("v1alpha1")]);
    await cluster.apply([
      ...["plain", "modern", "eager"].map((name) => rolesRelease(name, { roles: { admin: ["hunter2"] } })),
      rolesRelease("asleep", {}, { spec: { suspend: true } }),
      rolesRelease("broken", { replicas: "many" }),
    ]);
    serve = await startServe(cluster, { resources: ["roleses.v1alpha1.apps.cozystack.io"] });
  });
  afterAll(async () => {
    await serve?.stop();
    files?.stop();
    await cluster?.stop();
  });

  it("is told that an edit will not be deployed while the chart is ahead", async () => {
    await shows("plain", undefined);
    expect((await call("PATCH", "v1alpha1", "plain", { spec: { replicas: 2 } })).warnings).toEqual([]);
    await offer("v1");
    await shows("plain", "Waiting", "Its chart is ahead of it");
    // An edit of a kind with one version waits only a moment for its chart, and otherwise goes without the warning.
    let replicas = 2;
    const { warnings } = await waitFor("an edit that is judged by its chart", async () => {
      const answer = await call("PATCH", "v1alpha1", "plain", { spec: { replicas: ++replicas } });
      return (answer.code !== 200 || answer.warnings.length > 0) && answer;
    });
    expect(warnings).toEqual([
      expect.stringContaining("will not be deployed while the application is stored as v1alpha1"),
    ]);
  });

  it("sees what waits, what is blocked and what is suspended, and the event of a migration", async () => {
    await define("right", { "cozystack.io/migration-namespaces": "canary" });
    await shows("plain", "Waiting", "when its operator lets it");
    await shows("broken", "Blocked", "spec.replicas");
    expect(await call("PATCH", "v1alpha1", "eager", { spec: { replicas: 2 } })).toMatchObject({
      code: 200,
      warnings: [],
    });
    await waitFor("the event of the edit", async () => {
      const query = { fieldSelector: "involvedObject.name=eager,reason=Migrated" };
      return (await cluster.client.request({ method: "GET", path: "/api/v1/events", query })).items.length === 1;
    });
    await define("right");
    await shows("plain", undefined);
    await shows("asleep", "Suspended");
    expect((await call("PATCH", "v1alpha1", "asleep", { spec: { replicas: 2 } })).warnings.join()).toContain(
      "suspended",
    );
    await waitFor("the events", async () => {
      const described = await cluster.kubectl(["describe", "roleses.v1alpha1.apps.cozystack.io", "plain", "broken"]);
      expect(described.stdout).toMatch(/Migrated from v1alpha1 to v1[^]*Reason: +Blocked[^]*ManualMigrationRequired/);
      return true;
    });
  });

  it("never sees the originals, and deletes them with an edit of the spec", async () => {
    await waitFor(
      "v1",
      async () => (await call("GET", "v1", "modern")).body?.spec && (await release("modern")).spec.values._version,
    );
    const { body } = await call("PATCH", "v1", "modern", { metadata: { labels: { a: "b" } } });
    expect(body.metadata.annotations).toBeUndefined();
    expect(JSON.stringify((await release("modern")).metadata.annotations)).toContain("hunter2");
    await call("PATCH", "v1", "modern", { spec: { admins: ["rotated"], tier: "gold" } });
    expect(JSON.stringify(await release("modern"))).not.toContain("hunter2");
  });

  it("shows up among the clients of a version, which keeps it from being retired", async () => {
    for (const version of ["v1", "v1alpha1"]) {
      const body = { apiVersion: `apps.cozystack.io/${version}`, kind: "Roles", metadata: { name: `by-${version}` } };
      expect(await call("POST", version, "", body)).toMatchObject({ code: 201 });
    }
    await call("PATCH", "v1", "plain", { metadata: { annotations: { "meta.helm.sh/release-name": "shop" } } });
    const manifest = JSON.stringify({ apiVersion: "apps.cozystack.io/v1", kind: "Roles" });
    const annotations = { "kubectl.kubernetes.io/last-applied-configuration": manifest };
    await call("PATCH", "v1", "eager", { metadata: { annotations } });
    expect((await command("clients", "roles")).stdout.split("\n").slice(1, -1)).toEqual([
      expect.stringMatching(/^Roles +v1 +default +kubectl-client-side-apply +unknown +eager$/),
      expect.stringMatching(/^Roles +v1 +default +v1-tool +\S+Z +by-v1$/),
      expect.stringMatching(/^Roles +v1alpha1 +default +Helm release shop +unknown +plain$/),
      expect.stringMatching(/^Roles +v1alpha1 +default +v1alpha1-tool +\S+Z +by-v1alpha1$/),
    ]);
    const checked = await command(
      "check",
      scratchFolder(rolesPackage("right", { served: false })),
      "--live",
      "--count=1",
    );
    expect(checked).toMatchObject({ code: 1, stdout: expect.stringContaining("1 client still writes through it") });
  });

  it("can use the later version for as long as that keeps the application from going back", async () => {
    await Promise.all([define("old"), offer("v1alpha1")]);
    await shows("modern", "Held", "cannot express spec.tier");
    // The definition alone holds it. The server learns of the chart separately.
    await shows("modern", "Held", "its chart expects v1alpha1");
    expect((await call("PATCH", "v1alpha1", "modern", { spec: { replicas: 2 } })).warnings.join()).toContain(
      "will not be deployed while the application is stored as v1 and its chart expects v1alpha1",
    );
    expect(await call("PATCH", "v1", "modern", { spec: { tier: null } })).toMatchObject({ code: 200, warnings: [] });
    await shows("modern", undefined);
    expect((await release("modern")).spec.values).toMatchObject({ replicas: 2, roles: { admin: ["rotated"] } });
    await waitFor("v1 to go", async () => (await call("GET", "v1", "modern")).code === 404);
  });

  it("is still counted by status when the definition is deleted", async () => {
    await cluster.kubectl(["delete", "applicationdefinition", "roles"]);
    const { stdout } = await command("status", "roleses");
    expect(stdout).toMatch(/^Roles +none +7 +7 v1alpha1 +7 orphaned/m);
  });
});
