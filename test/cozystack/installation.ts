import { join } from "node:path";
import { expect } from "vitest";
import { type Pod, routeService, runNextJob, startPod } from "../deploy/node.js";
import type { Cluster } from "../support/cluster.js";
import { repository } from "../support/files.js";
import { programPath } from "../support/programs.js";
import { run } from "../support/run.js";
import { GROUP } from "../support/serve.js";
import { HOME } from "./stand-in.js";

export { HOME };
export const API_SERVICES = "/apis/apiregistration.k8s.io/v1/apiservices";
export const APPS_API_SERVICE = `${API_SERVICES}/v1alpha1.${GROUP}`;

export function helm(cluster: Cluster, ...args: string[]) {
  const flags = [`--kubeconfig=${cluster.kubeconfig}`, `--namespace=${HOME}`];
  return run(programPath("helm"), [...args, ...flags], { env: { KUBECACHEDIR: join(cluster.folder, "helm-cache") } });
}

export async function succeeding(running: ReturnType<typeof run>) {
  const { code, stdout, stderr } = await running;
  expect(code, stderr).toBe(0);
  return stdout;
}

export const read = (cluster: Cluster, path: string) => cluster.client.request({ method: "GET", path });

/** The name of the Service that kube-apiserver sends requests for applications to. */
export async function holderOfApi(cluster: Cluster) {
  return (await read(cluster, APPS_API_SERVICE)).spec.service.name;
}

export type Installation = Awaited<ReturnType<typeof installCozyschema>>;

/** Installs the chart with `cozystack: true`, and runs its replicas on the chart's own account. */
export async function installCozyschema(cluster: Cluster, { port, replicas = 1 }: { port: number; replicas?: number }) {
  const chart = join(repository, "charts/cozyschema");
  await succeeding(helm(cluster, "install", "cozyschema", chart, `--set=cozystack=true,service.port=${port}`));
  const deployment = await read(cluster, `/apis/apps/v1/namespaces/${HOME}/deployments/cozyschema`);
  const pods: Pod[] = [];
  while (pods.length < replicas) pods.push(await startPod(cluster, deployment));
  const service = await read(cluster, `/api/v1/namespaces/${HOME}/services/cozyschema`);
  let proxy: Awaited<ReturnType<typeof routeService>> | undefined;
  return {
    pods,
    log: () => pods.map((pod) => pod.stderr()).join(""),
    /** Puts the pods behind their Service, as the cluster does once they are ready. */
    async expose() {
      proxy = await routeService(cluster, service, () => pods.map((pod) => pod.port));
    },
    /** Runs `helm uninstall` and its hook. There is no garbage collector to wait for. */
    async uninstall() {
      const hook = runNextJob(cluster, HOME, ["--settle=0"]);
      return { helm: await helm(cluster, "uninstall", "cozyschema"), hook: await hook };
    },
    async stop() {
      await Promise.all(pods.map((pod) => pod.stop("SIGKILL")));
      proxy?.close();
    },
  };
}
