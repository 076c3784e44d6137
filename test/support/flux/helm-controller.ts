import { gunzipSync } from "node:zlib";
import { startInformer } from "../../../src/kube/informer.js";
import { clusterSource } from "../../../src/kube/source.js";
import { formatTime } from "../../../src/kube/time.js";
import { parseJson } from "../../../src/values/json.js";
import { openCrd } from "../cluster-crds.js";
import type { Cluster } from "../cluster.js";
import { freePort, startProcess } from "../process.js";
import { findOnPath } from "../programs.js";

/** Runs Flux's real helm-controller. It listens on loopback only, and needs no source controller and no nodes. */
export async function startHelmController(cluster: Cluster) {
  // It does not start without the kinds that it watches.
  const group = "source.toolkit.fluxcd.io";
  await cluster.apply([
    openCrd({ group, kind: "HelmChart" }),
    openCrd({ group, kind: "OCIRepository", plural: "ocirepositories" }),
  ]);
  const args = [
    "--feature-gates=ExternalArtifact=true",
    "--metrics-addr=0",
    `--health-addr=127.0.0.1:${await freePort()}`,
    "--concurrent=5",
  ];
  // etcd 3.4 cannot serve a list as a watch.
  const env = { KUBECONFIG: cluster.kubeconfig, KUBE_FEATURE_WatchListClient: "false", HOME: cluster.folder };
  const running = startProcess(findOnPath("helm-controller"), args, { env });
  await running.waitFor("helm-controller", () => running.output().includes("Starting workers"));
  const stopping = new AbortController();
  completeJobs(cluster, stopping.signal);

  return {
    async revisions(namespace: string, name: string) {
      const query = { labelSelector: `owner=helm,name=${name}` };
      const path = `/api/v1/namespaces/${namespace}/secrets`;
      const { items } = await cluster.client.request({ method: "GET", path, query });
      return items.map(readRevision).sort((left, right) => left.version - right.version);
    },
    async stop() {
      stopping.abort();
      await running.stop("SIGKILL");
    },
  };
}

/** Helm keeps a revision as gzipped JSON in base64, which the Secret puts in base64 again. */
function readRevision(secret) {
  const gzipped = Buffer.from(Buffer.from(secret.data.release, "base64").toString(), "base64");
  const { version, info, chart, config = {}, manifest, hooks = [] } = parseJson(gunzipSync(gzipped).toString());
  const manifests = [manifest, ...hooks.map((hook) => `---\n# Source: ${hook.path}\n${hook.manifest}\n`)].join("");
  return { version, status: info.status, chartVersion: chart.metadata.version, values: config, manifests };
}

/** With no nodes, a hook's Job would never end. */
function completeJobs({ client }: Cluster, signal: AbortSignal) {
  startInformer({
    signal,
    source: clusterSource(client, { group: "batch", version: "v1", plural: "jobs" }),
    keep: (job) => job,
    onChange(_, job) {
      if (job === undefined || job.status?.completionTime) return;
      const now = formatTime(new Date());
      const conditions = ["SuccessCriteriaMet", "Complete"].map((type) => ({ type, status: "True" }));
      const body = { status: { startTime: now, completionTime: now, succeeded: 1, conditions } };
      const path = `/apis/batch/v1/namespaces/${job.metadata.namespace}/jobs/${job.metadata.name}/status`;
      // Helm may have deleted it already.
      client.request({ method: "PATCH", path, body }).catch(() => {});
    },
  });
}
