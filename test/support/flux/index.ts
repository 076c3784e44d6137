import { describe } from "vitest";
import { renderedObjects } from "../../../src/authoring/check/against/compare-renders.js";
import { publishArtifact, startArtifactServer, tarball } from "../broker.js";
import type { Cluster } from "../cluster.js";
import { readFolder, sharedPath } from "../files.js";
import { waitFor } from "../process.js";
import { describeWith, findOnPath } from "../programs.js";
import { startHelmController } from "./helm-controller.js";
import { startStandIn } from "./stand-in.js";

/** Flux's real helm-controller, or the stand-in that `flux.test.ts` holds to the same behaviour. */
export type FluxKind = "helm-controller" | "stand-in";
export type Flux = Awaited<ReturnType<typeof startFlux>>;

/** One revision of a Helm release. A chart that fails to render, as on its guard, stores none. */
export interface HelmRevision {
  version: number;
  /** `deployed`, `superseded`, `failed` or `pending-upgrade`. */
  status: string;
  chartVersion: string;
  /** What the chart was given, with `valuesFrom` merged in. */
  values: object;
  /** All that it rendered, hooks included. */
  manifests: string;
  /** The same by `Kind/name`. Compare these: the real program lays the text out anew, and adds two labels of its own. */
  objects?: object;
}

/**
 * Runs the same tests under the stand-in and under the real helm-controller. The real one is another project's
 * program, which we do not install, so without it those tests are skipped and say so, in CI too.
 */
export function describeFlux(name: string, body: (kind: FluxKind) => void) {
  describeWith(["etcd", "kube-apiserver", "kubectl", "helm"], name, () => {
    describe("under a stand-in for Flux", () => body("stand-in"));
    const lack = findLack();
    if (lack) console.warn(`SKIPPED "${name}" under the real helm-controller: ${lack}`);
    describe.skipIf(lack)("under the real helm-controller", () => body("helm-controller"));
  });
}

function findLack() {
  if (findOnPath("helm-controller") === undefined) return "helm-controller 1.5 is not on PATH";
  if (sharedPath("crds", "helmreleases.yaml") === undefined) return "Flux's CRDs are not there";
  return undefined;
}

/** Starts Flux in a cluster that has the CRDs `helmreleases` and `externalartifacts`. Call `stop`. */
export async function startFlux(cluster: Cluster, kind: FluxKind) {
  const files = await startArtifactServer();
  const controller = await (kind === "stand-in" ? startStandIn(cluster) : startHelmController(cluster));
  const releases = async (labelSelector?: string) => {
    const path = "/apis/helm.toolkit.fluxcd.io/v2/helmreleases";
    return (await cluster.client.request({ method: "GET", path, query: { labelSelector } })).items;
  };
  /** The digest of the artifact that each source offers. */
  const offered = new Map<string, string>();

  function hasTried({ metadata, spec, status }) {
    const digest = offered.get(`${spec.chartRef.namespace ?? metadata.namespace}/${spec.chartRef.name}`);
    return status?.lastAttemptedGeneration === metadata.generation && status.lastAttemptedRevisionDigest === digest;
  }

  return {
    files,
    releases,
    /** Puts a chart on offer in an ExternalArtifact. `chart` is its folder, or its files by their paths in it. */
    async offer(source: { namespace: string; name: string }, chart: string | Record<string, string | Buffer>) {
      const entries = Object.entries(typeof chart === "string" ? readFolder(chart) : chart);
      const artifact = files.offer(tarball(Object.fromEntries(entries.map(([path, text]) => [`chart/${path}`, text]))));
      await publishArtifact(cluster.client, source.name, artifact, source.namespace);
      offered.set(`${source.namespace}/${source.name}`, artifact.digest);
    },
    /** Every revision that Helm has stored, the oldest first. Give a release `maxHistory: 0`, so that none is dropped. */
    async revisions(namespace: string, name: string): Promise<HelmRevision[]> {
      const revisions = await controller.revisions(namespace, name);
      return revisions.map((revision) => ({ ...revision, objects: renderedObjects(revision.manifests) }));
    },
    /**
     * Waits until Flux has tried each release as it is now, with the chart now on offer, and `Ready` says this.
     * Gives the releases.
     */
    untilAll(ready: "True" | "False", { labelSelector = undefined as string | undefined, timeoutMs = 180_000 } = {}) {
      const check = async () => {
        const all = await releases(labelSelector);
        const other = all.find((release) => !hasTried(release) || conditionOf(release, "Ready")?.status !== ready);
        if (other) throw new Error(`${other.metadata.name}: ${JSON.stringify(other.status?.conditions)}`);
        return all;
      };
      return waitFor(`every release to be Ready=${ready}`, check, timeoutMs);
    },
    async stop() {
      await controller.stop();
      files.stop();
    },
  };
}

export function conditionOf(object, type: string) {
  return object.status?.conditions?.find((condition) => condition.type === type);
}

/** The fields of a HelmRelease's spec by which Cozystack has Flux retry a failure, with times that suit a test. */
export function retrying({ timeout = "30s", retryInterval = "30s" } = {}) {
  const action = { timeout, strategy: { name: "RetryOnFailure", retryInterval } };
  return { maxHistory: 0, install: action, upgrade: action };
}
