import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { createAuthority, issueCertificate } from "../src/kube/certificates.js";
import { createStandIn, HOME, ROOT, type StandIn } from "../test/cozystack/stand-in.js";
import { type Cluster, startCluster } from "../test/support/cluster.js";
import { freePort, type Running, startProcess, waitFor } from "../test/support/process.js";
import { cozyschema } from "../test/support/run.js";
import { clusterEndpoint, GROUP, installCrds, startServe } from "../test/support/serve.js";
import { createCaller } from "./http.js";
import { medianTimes, type Row } from "./report.js";

const PEER_GROUP = "peer.example.org";
/** About the size of an application with its defaults. */
const ANSWER = JSON.stringify({ kind: "Cache", spec: { text: "x".repeat(2000) } });

/** A tenant's GET through kube-apiserver to a stand-in for Cozystack's server, by way of us or of a bare proxy. */
export async function forwardingRows(): Promise<Row[]> {
  const cluster = await startCluster();
  const standIn = await createStandIn(["Cache"]);
  const running: Running[] = [];
  try {
    await standIn.start();
    standIn.answer = ({ response }) => response.writeHead(200, { "content-type": "application/json" }).end(ANSWER);
    await installCrds(cluster);
    await cluster.apply((await cozyschema(["crds", "--cozystack"])).stdout);
    await cluster.apply([{ apiVersion: "v1", kind: "Namespace", metadata: { name: HOME } }, ...standIn.manifests]);
    await cluster.kubectl(["create", "role", "reader", "--verb=get", "--resource=*.*"]);
    await cluster.kubectl(["create", "rolebinding", "reader", "--role=reader", "--user=tenant"]);
    running.push(await startServe(cluster, { flags: ["--cozystack"] }), await startBareProxy(cluster, standIn));

    const call = createCaller(clusterEndpoint(cluster, "tenant"));
    const path = `${ROOT}/namespaces/default/caches/a`;
    const ours = () => call("GET", path);
    const peer = () => call("GET", path.replace(GROUP, PEER_GROUP));
    await waitFor("forwarding", async () => (await ours()) && standIn.seen.at(-1).headers["impersonate-user"]);
    await waitFor("the bare proxy", peer);
    return [{ work: "GET by a tenant, against a bare proxy", ...(await medianTimes(4000, ours, peer)), atMost: 1.2 }];
  } finally {
    await Promise.all(running.map((program) => program.stop("SIGKILL")));
    standIn.stop();
    await cluster.stop();
  }
}

/** It has an API group of its own, so that it can take turns with us. */
async function startBareProxy(cluster: Cluster, standIn: StandIn) {
  const authority = await createAuthority("peer-ca");
  const pair = await issueCertificate(authority, { commonName: "peer", hosts: [`peer.${HOME}.svc`] });
  const pem = join(cluster.folder, "peer.pem");
  writeFileSync(pem, `${pair.certificate}\n${pair.key}`);
  const port = await freePort();
  const program = new URL("peers/bare-proxy.js", import.meta.url).pathname;
  const proxy = startProcess(process.execPath, [program, String(port), pem, String(standIn.port), PEER_GROUP, GROUP]);
  await proxy.waitFor("the bare proxy", () => proxy.stdout().includes("listening"));

  const [service, apiService] = standIn.manifests;
  const route = {
    service: { namespace: HOME, name: "peer", port },
    caBundle: Buffer.from(authority.certificate).toString("base64"),
  };
  await cluster.apply([
    { ...service, metadata: { namespace: HOME, name: "peer" } },
    {
      ...apiService,
      metadata: { name: `v1alpha1.${PEER_GROUP}` },
      spec: { ...apiService.spec, ...route, group: PEER_GROUP },
    },
  ]);
  return proxy;
}
