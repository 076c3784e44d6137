import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createAuthority, issueCertificate } from "../../src/kube/certificates.js";
import { startInformer } from "../../src/kube/informer.js";
import { clusterSource } from "../../src/kube/source.js";
import { routeService } from "../deploy/node.js";
import { openCrd } from "../support/cluster-crds.js";
import type { Cluster } from "../support/cluster.js";
import { freePort, type Running, startProcess } from "../support/process.js";
import { findOnPath } from "../support/programs.js";
import { GROUP, isServed, raw } from "../support/serve.js";
import { API_SERVICES, helm, HOME, read, succeeding } from "./installation.js";

/** A checkout of github.com/cozystack/cozystack, at the commit that `cozystack-api` was built from. */
export const packages = join(process.env.COZYSTACK_SOURCE ?? "", "packages");

/** Why the real platform cannot run here, if it cannot. */
export function findLack() {
  if (findOnPath("cozystack-api") === undefined) return "cozystack-api is not on PATH";
  if (!process.env.COZYSTACK_SOURCE || !existsSync(packages)) return "COZYSTACK_SOURCE names no checkout of Cozystack";
  if (findOnPath("unshare") === undefined || findOnPath("ip") === undefined) return "unshare and ip are not on PATH";
  return undefined;
}

export type Platform = Awaited<ReturnType<typeof startPlatform>>;

/**
 * Cozystack's API server, from its own charts, with its definitions, roles and policies. It opens ports on every
 * interface, so call this only where loopback is the only one.
 */
export async function startPlatform(cluster: Cluster) {
  const system = (...path: string[]) => join(packages, "system", ...path);
  const filesIn = (folder: string) => readdirSync(folder).map((name) => readFileSync(join(folder, name), "utf8"));
  const render = (chart: string, ...templates: string[]) => {
    const admission = "--api-versions=admissionregistration.k8s.io/v1/ValidatingAdmissionPolicy";
    return succeeding(helm(cluster, "template", chart, admission, ...templates.map((name) => `-s=templates/${name}`)));
  };
  /** As Flux installs and upgrades a chart: on the server side, and over other managers' fields. */
  const upgrade = (name: string, chart = system(name)) => {
    const flags = ["--install", "--server-side=true", "--force-conflicts", "--set-json=_cluster={}"];
    return succeeding(helm(cluster, "upgrade", name, chart, ...flags));
  };

  await succeeding(cluster.kubectl(["create", "namespace", HOME]));
  await cluster.apply(["Issuer", "Certificate"].map((kind) => openCrd({ group: "cert-manager.io", kind })));
  await cluster.apply(filesIn(system("cozystack-controller/definitions")).join("\n---\n"));
  await upgrade("application-definition-crd");
  await succeeding(cluster.kubectl(["wait", "--for=condition=Established", "crd/applicationdefinitions.cozystack.io"]));
  const others = readdirSync(system()).filter((name) => name.endsWith("-rd") && name !== "postgres-rd");
  await cluster.apply(others.flatMap((name) => filesIn(system(name, "cozyrds"))).join("\n---\n"));
  await upgrade("postgres-rd");
  await cluster.apply(await render(system("cozystack-basics"), "clusterroles.yaml", "gateway-hostname-policy.yaml"));
  // The rest of that chart needs a whole platform's values. This file has only a condition and a comment to drop.
  const protection = readFileSync(join(packages, "core/platform/templates/deletion-protection.yaml"), "utf8");
  await cluster.apply(protection.replace(/\{\{.*?\}\}/gs, ""));
  await upgrade("cozystack-api");

  const authority = await createAuthority("cozystack-api-ca");
  const stopping = new AbortController();
  injectAuthority(cluster, authority.certificate, stopping.signal);
  const port = await freePort();
  const start = await prepareServer(cluster, authority, port);
  let server: Running = await start();
  const service = await read(cluster, `/api/v1/namespaces/${HOME}/services/cozystack-api`);
  const proxy = await routeService(cluster, service, () => [port]);
  await server.waitFor("the applications", () => isServed(cluster, `tenants.v1alpha1.${GROUP}`));

  return {
    upgrade,
    async restartServer() {
      await server.stop("SIGKILL");
      server = await start();
    },
    async stop() {
      stopping.abort();
      proxy.close();
      await server.stop("SIGKILL");
    },
  };
}

async function prepareServer(cluster: Cluster, authority, port: number) {
  const servername = `cozystack-api.${HOME}.svc`;
  const pair = await issueCertificate(authority, { commonName: "cozystack-api", hosts: [servername] });
  const pem = join(cluster.folder, "cozystack-api.pem");
  writeFileSync(pem, `${pair.certificate}\n${pair.key}`);
  const token = await succeeding(cluster.kubectl(["-n", HOME, "create", "token", "cozystack-api"]));
  const kubeconfig = cluster.writeKubeconfig("cozystack-api", { token });
  const args = [
    ...[`--secure-port=${port}`, "--bind-address=127.0.0.1", `--tls-cert-file=${pem}`, `--tls-private-key-file=${pem}`],
    ...["", "authentication-", "authorization-"].map((prefix) => `--${prefix}kubeconfig=${kubeconfig}`),
  ];
  // etcd 3.4 cannot report the progress of a watch, which that feature needs.
  const env = { KUBECONFIG: kubeconfig, KUBE_FEATURE_WatchListClient: "false" };
  const direct = { server: `https://127.0.0.1:${port}`, tls: { ca: authority.certificate, servername } };
  return async () => {
    const running = startProcess(findOnPath("cozystack-api"), args, { env });
    await running.waitFor("cozystack-api", async () => (await raw(direct, "GET", "/readyz")).code === 200);
    return running;
  };
}

/** Does the work of cert-manager's CA injector, for each APIService that asks for it. */
function injectAuthority(cluster: Cluster, certificate: string, signal: AbortSignal) {
  const caBundle = Buffer.from(certificate).toString("base64");
  startInformer({
    source: clusterSource(cluster.client, { group: "apiregistration.k8s.io", version: "v1", plural: "apiservices" }),
    keep: (object) => object,
    onChange(name, object) {
      if (!object?.metadata.annotations?.["cert-manager.io/inject-ca-from"] || object.spec.caBundle === caBundle)
        return;
      const body = { metadata: { resourceVersion: object.metadata.resourceVersion }, spec: { caBundle } };
      // After a conflict, the watch brings the newer form.
      cluster.client.request({ method: "PATCH", path: `${API_SERVICES}/${name}`, body }).catch(() => {});
    },
    signal,
  });
}
