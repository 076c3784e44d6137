import { randomUUID } from "node:crypto";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import type { Server } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { chartYaml, publishArtifact, startArtifactServer, tarball } from "../support/broker.js";
import { openCrd } from "../support/cluster-crds.js";
import { type Cluster, freePort, startCluster, waitFor } from "../support/cluster.js";
import { readJsonLines, repository, sharedPath } from "../support/files.js";
import { describeWith, programPath } from "../support/programs.js";
import { run } from "../support/run.js";
import {
  clusterEndpoint,
  cozystackRelease,
  GROUP,
  installCrds,
  isDescribed,
  isServed,
  raw,
  releasePath,
} from "../support/serve.js";
import { type Pod, routeService, runNextJob, startPod } from "./node.js";

const HOME = "cozy-system";
const ACCOUNT = `system:serviceaccount:${HOME}:cozyschema`;
const DEFINITIONS_CRD = "applicationdefinitions.cozystack.io";
const HYPERVISORS = "hypervisors.kvm.example.org";
const [OLD, NEW] = [`postgreses.v1alpha1.${GROUP}`, `postgreses.v1.${GROUP}`];
const example = (path: string) => readFileSync(join(repository, "examples", path), "utf8");
const oldValues = { users: { app: { password: "s3cret" } } };
const newUsers = [{ name: "app", password: "s3cret" }];

function cozystackCrd() {
  const path = sharedPath("crds/applicationdefinitions.yaml");
  if (path !== undefined) return readFileSync(path, "utf8");
  const crd = openCrd({
    group: "cozystack.io",
    kind: "ApplicationDefinition",
    versions: ["v1alpha1"],
    scope: "Cluster",
  });
  const holding = (name: string, schema: object) => ({ type: "object", properties: { [name]: schema } });
  crd.spec.versions[0].schema.openAPIV3Schema = holding(
    "spec",
    holding("application", holding("kind", { type: "string" })),
  );
  return crd;
}

describeWith(["etcd", "kube-apiserver", "kube-controller-manager", "kubectl", "helm"], "the installed chart", () => {
  let cluster: Cluster;
  let folder: string;
  let proxy: Server;
  let artifacts: Awaited<ReturnType<typeof startArtifactServer>>;
  const pods: Pod[] = [];
  const ready: Pod[] = [];

  beforeAll(async () => {
    folder = mkdtempSync(join(tmpdir(), "cozyschema-audit-"));
    const rules = [{ level: "Metadata", users: [ACCOUNT] }];
    writeFileSync(join(folder, "policy"), JSON.stringify({ apiVersion: "audit.k8s.io/v1", kind: "Policy", rules }));
    const apiServerFlags = [`--audit-policy-file=${join(folder, "policy")}`, `--audit-log-path=${join(folder, "log")}`];
    cluster = await startCluster({ crds: ["helmreleases", "externalartifacts"], apiServerFlags });
    artifacts = await startArtifactServer();
  });
  afterAll(async () => {
    await Promise.all(pods.map((pod) => pod.stop("SIGKILL")));
    proxy?.close();
    artifacts?.stop();
    await cluster?.stop();
    rmSync(folder, { recursive: true, force: true });
  });

  async function succeeding(running: ReturnType<typeof run>) {
    const { code, stdout, stderr } = await running;
    expect(code, stderr).toBe(0);
    return stdout;
  }
  const kubectl = (args: string[], options = {}) => succeeding(cluster.kubectl(args, options));
  const get = async (...args: string[]) => JSON.parse(await kubectl(["get", "-o=json", ...args]));
  const helm = (...args: string[]) => {
    const flags = [`--kubeconfig=${cluster.kubeconfig}`, `--namespace=${HOME}`];
    return succeeding(run(programPath("helm"), [...args, ...flags], { env: { KUBECACHEDIR: join(folder, "cache") } }));
  };
  const request = (method: string, path: string, body?: object) =>
    raw(clusterEndpoint(cluster), method, path, { body });
  const isGone = async (path: string) => (await request("GET", path)).code === 404;
  const namespace = (name: string, labels = {}) => ({
    apiVersion: "v1",
    kind: "Namespace",
    metadata: { name, labels },
  });
  const applications = (space: string, version = "v1") => `/apis/${GROUP}/${version}/namespaces/${space}/postgreses`;
  const postgres = (name: string, spec = {}) => ({
    apiVersion: `${GROUP}/v1`,
    kind: "Postgres",
    metadata: { name },
    spec,
  });
  const migrated = (name: string) =>
    waitFor(`the migration of ${name}`, async () => {
      const { values } = (await request("GET", releasePath("default", `postgres-${name}`))).body.spec;
      return values._version === "v1" && values;
    });
  const leader = async () => (await get("-n", HOME, "leases")).items[0].spec.holderIdentity;
  const release = (name: string, more = {}) => {
    const made = cozystackRelease({ name, values: oldValues, ...more });
    return {
      ...made,
      spec: { ...made.spec, chartRef: { kind: "ExternalArtifact", name: "postgres", namespace: "default" } },
    };
  };
  async function addPod() {
    const pod = await startPod(cluster, await get("-n", HOME, "deployment/cozyschema"));
    pods.push(pod);
    ready.push(pod);
  }

  test("leaves Cozystack's own CRD alone, says what it lacks, and upgrades", async () => {
    await cluster.apply(namespace(HOME, { "pod-security.kubernetes.io/enforce": "restricted" }));
    await cluster.apply(cozystackCrd());
    const before = await get("crd", DEFINITIONS_CRD);
    const chart = ["cozyschema", join(repository, "charts/cozyschema"), `--set=service.port=${await freePort()}`];
    expect(await helm("install", ...chart)).toContain("has no spec.application.versions");
    expect(await get("crd", DEFINITIONS_CRD)).toEqual(before);

    await installCrds(cluster);
    expect(await helm("upgrade", ...chart, `--set=convertedCRDs={${HYPERVISORS}}`)).not.toContain("WARNING");
    const manifest = await helm("get", "manifest", "cozyschema");
    expect(manifest.match(/(?<=^ {2}name: )\w+\.cozystack\.io$/gm).sort()).toEqual([
      "applicationdefinitionrevisions.cozystack.io",
      "crdconversions.cozystack.io",
    ]);
  });

  test("has pods that the restricted standard admits, and that its Service and budget select", async () => {
    const { metadata, spec } = (await get("-n", HOME, "deployment/cozyschema")).spec.template;
    await cluster.apply({
      apiVersion: "v1",
      kind: "Pod",
      metadata: { ...metadata, name: "one", namespace: HOME },
      spec,
    });
    const service = await get("-n", HOME, "service/cozyschema");
    expect(metadata.labels).toMatchObject(service.spec.selector);
    expect(metadata.labels).toMatchObject((await get("-n", HOME, "pdb/cozyschema")).spec.selector.matchLabels);
    const [{ ports, args }] = spec.containers;
    expect(args).toContain(
      `--port=${ports.find(({ name }) => name === service.spec.ports[0].targetPort).containerPort}`,
    );
  });

  test("starts on its account alone, and registers behind its Service", async () => {
    await publishArtifact(
      cluster.client,
      "Postgres",
      artifacts.offer(tarball({ "postgres/Chart.yaml": chartYaml("v1") })),
    );
    await cluster.apply(release("shop"));
    await cluster.apply(example("postgres/cozyrds/postgres.yaml"));
    proxy = await routeService(cluster, await get("-n", HOME, "service/cozyschema"), () =>
      ready.map(({ port }) => port),
    );
    await addPod();
    // So the first replica is the one that migrates.
    await waitFor("a leader", leader);
    await addPod();
    for (const resource of [OLD, NEW]) await ready[0].waitFor(resource, () => isServed(cluster, resource));
    cluster.startControllerManager();
  });

  test("migrates, and serves a tenant in both versions", async () => {
    expect((await migrated("shop")).users).toMatchObject(newUsers);
    await kubectl(["wait", "applicationdefinition/postgres", "--for=condition=Migrated", "--timeout=90s"]);
    await kubectl(["create", "role", "tenant", "--verb=*", `--resource=postgreses.${GROUP}`]);
    await kubectl(["create", "rolebinding", "tenant", "--role=tenant", "--user=tenant"]);
    const tenant = (args: string[], object?: object) => kubectl(args, { as: "tenant", input: JSON.stringify(object) });
    await waitFor("the role", () => tenant(["get", NEW]));

    for (const resource of [OLD, NEW]) await ready[0].waitFor("the OpenAPI", () => isDescribed(cluster, resource));
    await tenant(["apply", "-f=-"], postgres("wiki", { users: newUsers }));
    await tenant(["patch", OLD, "wiki", "--type=merge", '-p={"spec":{"replicas":3}}']);
    expect(JSON.parse(await tenant(["get", OLD, "wiki", "-o=json"])).spec).toMatchObject({ ...oldValues, replicas: 3 });
    await tenant(["delete", NEW, "wiki"]);
    for (const { direct } of ready) {
      const { body } = await raw({ ...direct, token: cluster.tokens.tenant }, "GET", applications("default"));
      expect(body.items.map(({ metadata }) => metadata.name)).toEqual(["shop"]);
    }
  });

  test("converts a plain CRD", async () => {
    await cluster.apply(`${example("hypervisor/conversion.yaml")}\n---\n${example("hypervisor/crd.yaml")}`);
    const host = {
      apiVersion: "kvm.example.org/v1",
      kind: "Hypervisor",
      metadata: { name: "a" },
      spec: { customTraits: ["GPU"] },
    };
    await ready[0].waitFor("the webhook", () => cluster.apply(host).then(() => true));
    expect((await get("hypervisors.v2.kvm.example.org", "a")).spec.groups).toEqual([{ trait: { name: "GPU" } }]);
    await kubectl(["wait", `crdconversion/${HYPERVISORS}`, "--for=condition=Accepted", "--timeout=90s"]);
  });

  test("goes on serving, converting and migrating when the leading replica is killed", async () => {
    const killed = await leader();
    await ready.shift().stop("SIGKILL");
    await cluster.apply(release("later"));
    expect((await get(NEW, "later")).spec.users).toMatchObject(newUsers);
    expect((await get("hypervisors.v1.kvm.example.org", "a")).spec.customTraits).toEqual(["GPU"]);
    await migrated("later");
    expect(await leader()).not.toBe(killed);
  });

  test("lets the garbage collector finish in each mode, with one bad release among 100", async () => {
    await cluster.apply(namespace("crowd"));
    const good = Array.from({ length: 99 }, (_, index) => release(`app-${index}`, { namespace: "crowd" }));
    for (const body of [...good, release("bad", { namespace: "crowd", values: { _version: "v9" } })]) {
      await cluster.client.request({ method: "POST", path: releasePath("crowd"), body });
    }
    const listed = await request("GET", applications("crowd"));
    expect([listed.body.items.length, listed.warnings.length]).toEqual([99, 1]);

    const maps = "/api/v1/namespaces/crowd/configmaps";
    for (const name of ["app-0", "app-1", "app-2", "app-3", "bad"]) {
      const { uid } = (await request("GET", releasePath("crowd", `postgres-${name}`))).body.metadata;
      const ownerReferences = [{ apiVersion: `${GROUP}/v1`, kind: "Postgres", name, uid, blockOwnerDeletion: true }];
      const finalizers = name === "app-1" ? ["example.org/hold"] : [];
      expect((await request("POST", maps, { metadata: { name, ownerReferences, finalizers } })).code).toBe(201);
    }
    const mapOf = async (name: string) => (await request("GET", `${maps}/${name}`)).body.metadata;
    const remove = (name: string, propagationPolicy?: string) =>
      cluster.client.request({
        method: "DELETE",
        path: `${applications("crowd")}/${name}`,
        body: { propagationPolicy },
      });
    const removed = (name: string) => waitFor(`${name} to go`, () => isGone(releasePath("crowd", `postgres-${name}`)));

    await remove("app-0", "Background");
    await waitFor("the dependent to go", () => isGone(`${maps}/app-0`));

    // A delete's propagation policy is ignored, so these ask by a finalizer of the application's.
    const removeWith = async (name: string, finalizer: string) => {
      await request("PATCH", `${applications("crowd")}/${name}`, { metadata: { finalizers: [finalizer] } });
      await remove(name);
    };
    await removeWith("app-1", "foregroundDeletion");
    await waitFor("the dependent to be deleted", async () => (await mapOf("app-1")).deletionTimestamp);
    expect((await request("GET", `${applications("crowd")}/app-1`)).body.metadata.finalizers).toEqual([
      "foregroundDeletion",
    ]);
    await request("PATCH", `${maps}/app-1`, { metadata: { finalizers: null } });
    await removed("app-1");

    await removeWith("app-2", "orphan");
    await removed("app-2");
    expect(await mapOf("app-2")).toMatchObject({ name: "app-2" });
    expect((await mapOf("app-2")).ownerReferences).toBeUndefined();

    for (const name of ["app-3", "bad"]) expect((await mapOf(name)).ownerReferences).toHaveLength(1);
    await removeWith("bad", "foregroundDeletion");
    await removed("bad");
    expect(await isGone(`${maps}/bad`)).toBe(true);
  });

  test("lets a namespace with a bad release finish deleting", async () => {
    await cluster.apply(release("worse", { namespace: "crowd", values: { _version: "v9" } }));
    await kubectl(["delete", "namespace", "crowd", "--timeout=100s"]);
    expect((await request("GET", releasePath("crowd"))).body.items).toEqual([]);
  });

  test("was never refused anything, and cannot read other Secrets or change other CRDs", async () => {
    const decisions = readJsonLines(join(folder, "log")).filter(({ annotations }) => annotations);
    const refused = decisions.filter(({ annotations }) => annotations["authorization.k8s.io/decision"] === "forbid");
    expect(decisions.length).toBeGreaterThan(100);
    expect(refused.map(({ verb, requestURI }) => `${verb} ${requestURI}`)).toEqual([]);
    expect(pods.map((pod) => pod.stderr()).join("")).not.toMatch(/forbidden|"code":403|"level":"error"|s3cret/i);

    for (const action of [`get secrets/other -n ${HOME}`, `list secrets -n ${HOME}`, `patch crd/${DEFINITIONS_CRD}`]) {
      expect((await cluster.kubectl(["auth", "can-i", ...action.split(" "), `--as=${ACCOUNT}`])).stdout).toBe("no\n");
    }
  });

  test("serves, converts and migrates again after kube-apiserver restarts", async () => {
    await cluster.restartApiServer();
    await waitFor("the CRD", () => cluster.apply(release("after")).then(() => true));
    await migrated("after");
    for (const resource of [OLD, NEW]) await ready[0].waitFor(resource, () => isServed(cluster, resource));
    expect((await get("hypervisors.v1.kvm.example.org", "a")).spec.customTraits).toEqual(["GPU"]);
  });

  test("uninstalls its APIServices, and leaves releases, dependents and revisions", { timeout: 300_000 }, async () => {
    const { uid } = (await get(NEW, "shop")).metadata;
    const ownerReferences = [{ apiVersion: `${GROUP}/v1`, kind: "Postgres", name: "shop", uid }];
    const dependent = (name: string) =>
      cluster.apply({ apiVersion: "v1", kind: "ConfigMap", metadata: { name, ownerReferences } });
    await dependent("owned");
    await kubectl(["delete", "crd", HYPERVISORS]);
    const registered = () => kubectl(["get", "apiservices", "-l=app.kubernetes.io/managed-by=cozyschema", "-o=name"]);
    expect(await registered()).toContain(`v1.${GROUP}`);

    const [, hook] = await Promise.all([helm("uninstall", "cozyschema"), runNextJob(cluster, HOME)]);
    expect(hook).toMatchObject({ code: 0, stdout: expect.stringContaining(`removed the APIService v1.${GROUP}`) });
    expect(await registered()).toBe("");
    // The garbage collector asks for the owner of each new dependent at once, and a 404 would have it deleted.
    await dependent("late");
    const absent = { apiVersion: "v1", kind: "ConfigMap", name: "absent", uid: randomUUID() };
    await cluster.apply({
      apiVersion: "v1",
      kind: "ConfigMap",
      metadata: { name: "stray", ownerReferences: [absent] },
    });
    await waitFor("the garbage collector", () => isGone("/api/v1/namespaces/default/configmaps/stray"));
    expect(await ready[0].stop()).toEqual({ code: 0, signal: null });
    expect(await registered()).toBe("");

    await cluster.apply(namespace("empty"));
    await kubectl(["delete", "namespace", "empty", "--timeout=100s"]);
    expect((await get("helmreleases")).items).toHaveLength(3);
    expect((await get("configmap/owned")).metadata.ownerReferences).toEqual(ownerReferences);
    expect((await get("configmap/late")).metadata.ownerReferences).toHaveLength(1);
    expect((await get("applicationdefinitionrevisions")).items).toHaveLength(1);
  });
});
