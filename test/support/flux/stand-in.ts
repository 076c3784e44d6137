import { createHash } from "node:crypto";
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { repeatOnConflict, unlessNotFound } from "../../../src/kube/errors.js";
import { startInformer } from "../../../src/kube/informer.js";
import { clusterSource } from "../../../src/kube/source.js";
import { formatTime, sleep } from "../../../src/kube/time.js";
import { WorkQueue } from "../../../src/migration/queue.js";
import { createValuesReader } from "../../../src/releases/charts/values.js";
import { HELM_RELEASES } from "../../../src/releases/identity.js";
import { parseNanoseconds } from "../../../src/go/duration.js";
import { canonicalJson } from "../../../src/values/json.js";
import { parseValues, writeYaml } from "../../../src/values/yaml/index.js";
import type { Cluster } from "../cluster.js";
import { programPath } from "../programs.js";
import { run } from "../run.js";
import type { HelmRevision } from "./index.js";

const ARTIFACTS = { group: "source.toolkit.fluxcd.io", version: "v1", plural: "externalartifacts" };
const RESET = "reconcile.fluxcd.io/resetAt";
const milliseconds = (duration: string) => Number(parseNanoseconds(duration)) / 1e6;

/**
 * Writes the statuses that helm-controller 1.5 writes, and renders with the real `helm`. It applies nothing, and takes
 * every Deployment for one that never gets ready, as it is in a cluster with no nodes.
 */
export async function startStandIn(cluster: Cluster) {
  const { client } = cluster;
  const stopping = new AbortController();
  const { signal } = stopping;
  const stored = new Map<string, HelmRevision[]>();
  const versions = new Map<string, string>();
  /** What each stalled release was last tried with. Until that changes, a retry that was still due does nothing. */
  const stalledOn = new Map<string, string>();
  const failures: unknown[] = [];
  const queue = new WorkQueue(5, (key) =>
    reconcile(key).catch((error) => void (signal.aborted || failures.push(error))),
  );

  const trigger = (release) => `${release?.metadata.generation} ${release?.metadata.annotations?.[RESET]}`;
  const releases = startInformer({
    signal,
    source: clusterSource(client, HELM_RELEASES),
    keep: (release) => release,
    onChange: (key, release, previous) => trigger(release) !== trigger(previous) && queue.add(key),
  });
  const sourceKey = ({ metadata, spec }) => `${spec.chartRef.namespace ?? metadata.namespace}/${spec.chartRef.name}`;
  const artifacts = startInformer({
    signal,
    source: clusterSource(client, ARTIFACTS),
    keep: (source) => source.status?.artifact,
    onChange(source) {
      for (const [key, release] of releases.items) if (sourceKey(release) === source) queue.add(key);
    },
  });

  async function reconcile(key: string) {
    const release = releases.items.get(key);
    if (release === undefined) return void stored.delete(key);
    if (release.spec.suspend) return;
    const { metadata, spec } = release;
    const artifact = artifacts.items.get(sourceKey(release));
    if (artifact === undefined) return report(release, { Ready: ["False", "ArtifactFailed"] });
    const inputs = `${metadata.uid} ${trigger(release)} ${artifact.digest}`;
    if (stalledOn.get(key) === inputs) return;
    stalledOn.delete(key);
    const values = await createValuesReader(client)(release);
    if (values instanceof Error) return report(release, { Ready: ["False", "ValuesError"] });

    const chart = await download(artifact);
    const chartVersion = `${chart.version}+${artifact.digest.slice(7, 19)}`;
    const revisions = stored.get(key) ?? stored.set(key, []).get(key);
    const last = revisions.at(-1);
    const attempt = {
      lastAttemptedGeneration: metadata.generation,
      lastAttemptedRevision: chartVersion,
      lastAttemptedRevisionDigest: artifact.digest,
      lastHandledResetAt: metadata.annotations?.[RESET],
    };
    const action = last === undefined ? "Install" : "Upgrade";
    const succeeded = { Ready: ["True", `${action}Succeeded`], Released: ["True", `${action}Succeeded`] };
    const isSame = last?.chartVersion === chartVersion && canonicalJson(last.values) === canonicalJson(values);
    if (isSame && last.status === "deployed") return report(release, succeeded, attempt);

    await report(release, { Ready: ["Unknown", "Progressing"], Stalled: undefined }, attempt);
    const args = ["template", `--namespace=${metadata.namespace}`, "--values=-", metadata.name, chart.file];
    const { code, stdout, stderr } = await run(programPath("helm"), args, { input: writeYaml(values) });
    const settings = spec[action.toLowerCase()] ?? {};
    const isWaitedFor = /^kind: Deployment$/m.test(stdout);
    if (isWaitedFor) await sleep(milliseconds(settings.timeout ?? spec.timeout ?? "5m"), signal);
    if (code === 0) {
      const status = isWaitedFor ? "failed" : "deployed";
      for (const earlier of revisions) if (!isWaitedFor && earlier.status === "deployed") earlier.status = "superseded";
      revisions.push({ version: revisions.length + 1, status, chartVersion, values, manifests: stdout });
    }
    const history = { history: historyOf(metadata, revisions) };
    if (code === 0 && !isWaitedFor) return report(release, succeeded, history);

    const failed = ["False", `${action}Failed`, stderr.trim() || "timeout waiting for a Deployment"];
    const retries = settings.strategy?.name === "RetryOnFailure";
    // A failure that stored no revision uses up no retry.
    const Stalled = retries || code !== 0 ? undefined : ["True", "RetriesExceeded"];
    if (Stalled) stalledOn.set(key, inputs);
    await report(release, { Ready: failed, Released: failed, Stalled }, history);
    if (retries) setTimeout(() => queue.add(key), milliseconds(settings.strategy.retryInterval ?? "5m")).unref();
  }

  /** As the real one does, it stamps a condition with the latest generation, whichever one it has tried. */
  async function report({ metadata }, changes: Record<string, string[] | undefined>, fields = {}) {
    const path = `/apis/helm.toolkit.fluxcd.io/v2/namespaces/${metadata.namespace}/helmreleases/${metadata.name}`;
    const write = async () => {
      const latest = await client.request({ method: "GET", path });
      const common = { observedGeneration: latest.metadata.generation, lastTransitionTime: formatTime(new Date()) };
      const conditions = (latest.status?.conditions ?? []).filter(({ type }) => !(type in changes));
      for (const [type, [status, reason, message = ""] = []] of Object.entries(changes)) {
        if (status) conditions.push({ type, status, reason, message, ...common });
      }
      const status = JSON.parse(JSON.stringify({ ...latest.status, ...fields, conditions }));
      await client.request({ method: "PUT", path: `${path}/status`, body: { ...latest, status } });
    };
    await unlessNotFound(repeatOnConflict(write));
  }

  async function download({ url, digest }) {
    const file = join(cluster.folder, `${digest.slice(7)}.tgz`);
    if (!existsSync(file)) {
      const bytes = Buffer.from(await (await fetch(url)).arrayBuffer());
      if (!existsSync(file)) writeFileSync(file, bytes);
    }
    if (!versions.has(file)) {
      const { stdout } = await run(programPath("helm"), ["show", "chart", file]);
      versions.set(file, parseValues(stdout).version);
    }
    return { file, version: versions.get(file) };
  }

  return {
    revisions: async (namespace: string, name: string) => structuredClone(stored.get(`${namespace}/${name}`) ?? []),
    async stop() {
      stopping.abort();
      await queue.stop();
      if (failures.length > 0) throw new AggregateError(failures, "the stand-in for Flux failed");
    },
  };
}

/** The newest revision first. */
function historyOf({ namespace, name }, revisions: HelmRevision[]) {
  const now = formatTime(new Date());
  return revisions.toReversed().map(({ version, status, chartVersion, values }) => {
    const digest = `sha256:${createHash("sha256").update(canonicalJson(values)).digest("hex")}`;
    const digests = { digest, configDigest: digest, firstDeployed: now, lastDeployed: now };
    return { namespace, name, version, status, chartName: "chart", chartVersion, ...digests };
  });
}
