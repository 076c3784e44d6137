import { mkdtempSync, writeFileSync } from "node:fs";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import type { Cluster } from "../support/cluster.js";
import { freePort, startProcess, waitFor } from "../support/process.js";
import { cozyschemaBin } from "../support/run.js";
import { raw } from "../support/serve.js";

export type Pod = Awaited<ReturnType<typeof startPod>>;

/** Runs the arguments of a workload's one container, with its account's token and no kubeconfig. */
async function startContainer(cluster: Cluster, { metadata, spec }, moreArgs: string[]) {
  const { namespace } = metadata;
  const { serviceAccountName, containers } = spec.template.spec;
  const token = (await cluster.kubectl(["-n", namespace, "create", "token", serviceAccountName])).stdout;
  const account = mkdtempSync(join(cluster.folder, "account-"));
  for (const [file, text] of Object.entries({ token, namespace, "ca.crt": cluster.authority.certificate })) {
    writeFileSync(join(account, file), text);
  }
  const preload = new URL("as-pod.js", import.meta.url).href;
  return startProcess(process.execPath, ["--import", preload, cozyschemaBin, ...containers[0].args, ...moreArgs], {
    env: { POD_API_SERVER: cluster.server, POD_ACCOUNT_FOLDER: account },
  });
}

/** Does the work of a kubelet and of the Job controller for the next Job that appears in a namespace. */
export async function runNextJob(cluster: Cluster, namespace: string, moreArgs: string[] = []) {
  const path = `/apis/batch/v1/namespaces/${namespace}/jobs`;
  const job = await waitFor("a Job", async () => {
    const { items } = await cluster.client.request({ method: "GET", path });
    return items.find(({ status }) => status.conditions === undefined);
  });
  const startTime = new Date().toISOString();
  const running = await startContainer(cluster, job, moreArgs);
  const { code } = await running.ended;
  const types = code === 0 ? ["SuccessCriteriaMet", "Complete"] : ["FailureTarget", "Failed"];
  const conditions = types.map((type) => ({ type, status: "True" }));
  const outcome = code === 0 ? { succeeded: 1, completionTime: new Date().toISOString() } : { failed: 1 };
  const body = { status: { startTime, conditions, ...outcome } };
  await cluster.client.request({ method: "PATCH", path: `${path}/${job.metadata.name}/status`, body });
  return { code, stdout: running.stdout(), stderr: running.stderr() };
}

/**
 * Does a kubelet's work for one replica of a Deployment, and waits for its probes. Replicas share this host, so each
 * gets a port of its own.
 */
export async function startPod(cluster: Cluster, deployment) {
  const { name, namespace } = deployment.metadata;
  const [{ startupProbe, livenessProbe, readinessProbe }] = deployment.spec.template.spec.containers;
  const port = await freePort();
  const running = await startContainer(cluster, deployment, [`--port=${port}`, "--bind-address=127.0.0.1"]);
  const tls = await running.waitFor("the shared certificate", async () => {
    const path = `/api/v1/namespaces/${namespace}/secrets/${name}-tls`;
    const { data } = await cluster.client.request({ method: "GET", path });
    return { ca: Buffer.from(data["ca.crt"], "base64").toString(), servername: `${name}.${namespace}.svc` };
  });
  const direct = { server: `https://127.0.0.1:${port}`, tls };
  for (const { httpGet } of [startupProbe, livenessProbe, readinessProbe]) {
    const server = `${httpGet.scheme.toLowerCase()}://127.0.0.1:${port}`;
    await running.waitFor(httpGet.path, async () => (await raw({ server, tls }, "GET", httpGet.path)).code === 200);
  }
  return { ...running, port, direct };
}

/** Does kube-proxy's work: passes each connection to a Service's address, which is on loopback, to the next port. */
export async function routeService(cluster: Cluster, service, ports: () => number[]) {
  const { name, namespace } = service.metadata;
  const [{ name: portName, port }] = service.spec.ports;
  let turn = 0;
  const proxy = createServer((incoming) => {
    const targets = ports();
    if (targets.length === 0) return void incoming.destroy();
    const outgoing = connect(targets[turn++ % targets.length], "127.0.0.1");
    incoming.pipe(outgoing).pipe(incoming);
    incoming.on("error", () => outgoing.destroy());
    outgoing.on("error", () => incoming.destroy());
  });
  await new Promise<void>((resolve, reject) => proxy.on("error", reject).listen(port, service.spec.clusterIP, resolve));

  // kube-apiserver wants an endpoint to exist, and not on loopback, but connects only to the Service's address.
  const ip = "192.0.2.1";
  const named = [{ name: portName, port }];
  await cluster.apply([
    {
      apiVersion: "v1",
      kind: "Endpoints",
      metadata: { name, namespace },
      subsets: [{ addresses: [{ ip }], ports: named }],
    },
    {
      apiVersion: "discovery.k8s.io/v1",
      kind: "EndpointSlice",
      metadata: { name, namespace, labels: { "kubernetes.io/service-name": name } },
      addressType: "IPv4",
      endpoints: [{ addresses: [ip], conditions: { ready: true } }],
      ports: named,
    },
  ]);
  return proxy;
}
