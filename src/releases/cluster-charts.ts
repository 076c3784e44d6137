import { setTimeout as delay } from "node:timers/promises";
import { rolloutOf } from "../definitions/rollout.js";
import type { Definition } from "../definitions/types.js";
import type { KubeClient } from "../kube/types.js";
import { CozyschemaError, messageOf } from "../errors/errors.js";
import { listAt, stringAt } from "../values/path.js";
import { type Chart, type ChartVersions, createChartVersions } from "./chart-version.js";
import { type Artifact, downloadArtifact, readExpectedVersion } from "./charts/artifact.js";
import { AnswerCache } from "./charts/cache.js";
import { type ChartSource, describeSource, readSource, sourceOf } from "./charts/source.js";

/** How stale our copy of a source may be. It also bounds the reads of one source to four a second. */
const SOURCE_LIFETIME_MS = 250;
const DOWNLOAD_RETRY_MS = 2000;

export interface ClusterChartOptions {
  /** How long a caller waits for a download. After that the chart is unreadable until the download ends. */
  downloadWaitMs?: number;
  /** Downloads no artifact that the controller has read. From outside the cluster, each try may take until a timeout. */
  prefersPublished?: boolean;
}

/** Reads what each release's chart expects from the artifact that its Flux source offers. */
export function clusterChartVersions(client: KubeClient, options: ClusterChartOptions = {}): ChartVersions {
  const readArtifact = createArtifactReader(options.downloadWaitMs ?? 3000);
  const sources = new AnswerCache<Chart>(SOURCE_LIFETIME_MS);

  async function readChart(definition: Definition, source: ChartSource): Promise<Chart> {
    const label = describeSource(source);
    try {
      const object = await readSource(client, source);
      if (object === "not-installed") return { kind: "no-source" };
      if (object === "missing") return { kind: "missing", reason: `${label} does not exist` };
      const [url, digest] = ["url", "digest"].map((field) => stringAt(object, "status", "artifact", field));
      if (url === undefined || digest === undefined) return unreadable(`${label} has no artifact yet`);
      const published = publishedChart(definition, digest);
      if (published !== undefined && options.prefersPublished) return published;
      const chart = await readArtifact({ url, digest });
      if (chart.kind !== "unreadable") return chart;
      return published ?? unreadable(`cannot read the artifact of ${label}: ${chart.reason}`);
    } catch (error) {
      return unreadable(`cannot read ${label}: ${messageOf(error)}`);
    }
  }

  return createChartVersions((definition, release) => {
    const source = sourceOf(definition, release);
    return sources.get(describeSource(source), () => readChart(definition, source));
  });
}

function createArtifactReader(downloadWaitMs: number): (artifact: Artifact) => Promise<Chart> {
  // What a digest holds never changes, so an answer from verified bytes is final, even if it is a failure.
  const byDigest = new Map<string, Chart>();
  const recentDownloads = new AnswerCache<Chart>(DOWNLOAD_RETRY_MS);
  const downloading = new Set<string>();

  async function download(artifact: Artifact): Promise<Chart> {
    const { digest } = artifact;
    const archive = await downloadArtifact(artifact);
    const chart = await readExpectedVersion(archive).then(
      (expects): Chart => ({ kind: "read", digest, expects }),
      (error: unknown) => unreadable(messageOf(error)),
    );
    byDigest.set(digest, chart);
    return chart;
  }

  return async (artifact) => {
    const key = `${artifact.digest} ${artifact.url}`;
    const slow = unreadable("its download has not finished");
    const downloadOnce = async (): Promise<Chart> => {
      if (downloading.has(key)) return slow;
      downloading.add(key);
      const chart = download(artifact)
        .catch(downloadFailure)
        .finally(() => downloading.delete(key));
      return Promise.race([chart, delay(downloadWaitMs, slow, { ref: false })]);
    };
    return byDigest.get(artifact.digest) ?? recentDownloads.get(key, downloadOnce);
  };
}

function downloadFailure(error: unknown): Chart {
  if (error instanceof CozyschemaError) return unreadable(error.message);
  // fetch says only "fetch failed", and puts the reason in the cause.
  return unreadable(messageOf(error instanceof Error ? (error.cause ?? error) : error) || "its server is unreachable");
}

/** What the controller found in an artifact. A terminal outside the cluster cannot reach Flux's file server. */
function publishedChart(definition: Definition, digest: string): Chart | undefined {
  const entry = listAt(rolloutOf(definition), "status", "charts").find((chart) => stringAt(chart, "digest") === digest);
  return entry === undefined ? undefined : { kind: "read", digest, expects: stringAt(entry, "expectsVersion") };
}

function unreadable(reason: string): Chart {
  return { kind: "unreadable", reason };
}
