import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createKubeClient } from "../../src/kube/client.js";
import type { Connection } from "../../src/kube/types.js";
import { stringifyJson } from "../../src/values/json.js";
import type { Values } from "../../src/values/value.js";
import { knownCrd, type KnownCrd } from "./cluster-crds.js";
import { type User, writeClusterFiles } from "./cluster-files.js";
import { freePort, type Running, startProcess } from "./process.js";
import { describeWith, programPath } from "./programs.js";
import { run } from "./run.js";

export { freePort, waitFor } from "./process.js";

export type Cluster = Awaited<ReturnType<typeof startCluster>>;

/** `describe` for tests that call `startCluster`, which belongs in a `beforeAll` inside it. */
export function describeCluster(name: string, body: () => void) {
  return describeWith(["etcd", "kube-apiserver", "kubectl"], name, body);
}

/** `describeCluster` for tests that also call `startControllerManager`. */
export function describeClusterWithControllers(name: string, body: () => void) {
  return describeWith(["etcd", "kube-apiserver", "kubectl", "kube-controller-manager"], name, body);
}

interface ClusterOptions {
  /** Other projects' CRDs to install. The default is `["helmreleases"]`. */
  crds?: KnownCrd[];
  apiServerFlags?: string[];
}

/** A real etcd and kube-apiserver on loopback, with no nodes. The user `tenant`, in group `tenants`, has no rights. */
export async function startCluster({ crds = ["helmreleases"], apiServerFlags = [] }: ClusterOptions = {}) {
  const folder = mkdtempSync(join(tmpdir(), "cozyschema-cluster-"));
  const port = await freePort();
  const server = `https://127.0.0.1:${port}`;
  const [etcdUrl, peerUrl] = [`http://127.0.0.1:${await freePort()}`, `http://127.0.0.1:${await freePort()}`];
  const { flags, tokens, ...files } = await writeClusterFiles(folder, server);
  const kubeconfigs = {
    admin: files.writeKubeconfig("admin", { token: tokens.admin }),
    tenant: files.writeKubeconfig("tenant", { token: tokens.tenant }),
  };
  const connection = (as: User = "admin"): Connection => ({
    server,
    certificateAuthority: files.authority.certificate,
    credentials: () => ({ authorization: `Bearer ${tokens[as]}` }),
  });
  const client = createKubeClient(connection());
  const processes: Running[] = [];
  let apiServer: Running;

  /** Runs kubectl to its end. A failure is a result too: look at `code`. */
  function kubectl(args: string[], { as = "admin", input }: { as?: User; input?: string } = {}) {
    const common = [`--kubeconfig=${kubeconfigs[as]}`, `--cache-dir=${join(folder, "kubectl-cache")}`];
    return run(programPath("kubectl"), [...common, ...args], { input });
  }

  /** Applies objects or YAML text as admin, on the server side, and waits until any CRDs among them are served. */
  async function apply(objects: Values | Values[] | string) {
    const input =
      typeof objects === "string"
        ? objects
        : stringifyJson({ apiVersion: "v1", kind: "List", items: [objects].flat() });
    const applied = await kubectl(["apply", "--server-side", "--force-conflicts", "-o=name", "-f=-"], { input });
    if (applied.code !== 0) throw new Error(`kubectl apply failed: ${applied.stderr}`);
    for (const [, name] of applied.stdout.matchAll(/^customresourcedefinition\.[^/]*\/(.*)$/gm)) {
      await apiServer.waitFor(`the CRD ${name}`, () => isServed(name));
    }
  }

  /** Separate controllers bring a CRD's versions into the list of groups, and its kind into each version. */
  async function isServed(crdName: string) {
    const get = (path: string) => client.request({ method: "GET", path });
    const { spec } = await get(`/apis/apiextensions.k8s.io/v1/customresourcedefinitions/${crdName}`);
    const listed = (await get("/apis")).groups.find(({ name }) => name === spec.group).versions;
    for (const { name: version } of spec.versions.filter(({ served }) => served)) {
      const { resources } = await get(`/apis/${spec.group}/${version}`);
      const hasKind = resources.some(({ name }) => name === spec.names.plural);
      if (!hasKind || !listed.some((entry) => entry.version === version)) return false;
    }
    return true;
  }

  async function startApiServer() {
    apiServer = startProcess(programPath("kube-apiserver"), [
      `--etcd-servers=${etcdUrl}`,
      "--bind-address=127.0.0.1",
      "--advertise-address=127.0.0.1",
      `--secure-port=${port}`,
      "--endpoint-reconciler-type=none",
      "--service-cluster-ip-range=127.96.0.0/24",
      "--authorization-mode=RBAC",
      "--disable-admission-plugins=ServiceAccount",
      // etcd 3.4 cannot report the progress of a watch, which this feature needs.
      "--feature-gates=WatchList=false",
      ...flags,
      ...apiServerFlags,
    ]);
    processes.push(apiServer);
    await apiServer.waitFor("kube-apiserver", async () => {
      await client.request({ method: "GET", path: "/api/v1/namespaces/default" });
      return (await kubectl(["get", "--raw=/readyz"])).code === 0;
    });
  }

  async function stop() {
    client.close();
    await Promise.all(processes.map((running) => running.stop("SIGKILL")));
    rmSync(folder, { recursive: true, force: true });
  }

  try {
    processes.push(
      startProcess(programPath("etcd"), [
        `--data-dir=${join(folder, "etcd")}`,
        `--listen-client-urls=${etcdUrl}`,
        `--advertise-client-urls=${etcdUrl}`,
        `--listen-peer-urls=${peerUrl}`,
        `--initial-advertise-peer-urls=${peerUrl}`,
        `--initial-cluster=default=${peerUrl}`,
      ]),
    );
    await startApiServer();
    for (const name of crds) await apply(knownCrd(name));
  } catch (error) {
    await stop();
    throw error;
  }

  return {
    ...files,
    folder,
    server,
    tokens,
    kubeconfig: kubeconfigs.admin,
    tenantKubeconfig: kubeconfigs.tenant,
    connection,
    /** Acts as admin. */
    client,
    kubectl,
    apply,
    /** Kills the API server and starts it again on the same port and data. `whileDown` runs in between. */
    async restartApiServer(whileDown?: () => unknown) {
      await apiServer.stop("SIGKILL");
      await whileDown?.();
      await startApiServer();
    },
    /** Starts a real kube-controller-manager, which ends with the cluster. */
    startControllerManager(controllers = ["garbage-collector-controller", "namespace-controller"]) {
      const args = [`--kubeconfig=${kubeconfigs.admin}`, "--leader-elect=false", "--secure-port=0"];
      const manager = startProcess(programPath("kube-controller-manager"), [...args, `--controllers=${controllers}`]);
      processes.push(manager);
      return manager;
    },
    stop,
  };
}
