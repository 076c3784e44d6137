import { randomBytes } from "node:crypto";
import { gzipSync } from "node:zlib";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { parseDefinition } from "../../src/definitions/definition.js";
import { createKubeClient } from "../../src/kube/client.js";
import { createChartVersions } from "../../src/releases/chart-version.js";
import { clusterChartVersions } from "../../src/releases/cluster-charts.js";
import {
  brokerDefinition,
  brokerRelease,
  chartYaml,
  publishArtifact,
  startArtifactServer,
  tarball,
} from "../support/broker.js";
import { knownCrd, openCrd } from "../support/cluster-crds.js";
import { type Cluster, describeCluster, startCluster, waitFor } from "../support/cluster.js";

describe("the version to store", () => {
  const expecting = (expects?: string) => ({ kind: "read", digest: "d", expects });
  const unreadable = { kind: "unreadable", reason: "away" };
  const atV1 = { _version: "v1", engine: "3.13" };

  it.each([
    ["the storage version with no source", { kind: "no-source" }, undefined, undefined, "v2"],
    ["what the chart expects", expecting("v1"), undefined, undefined, "v1"],
    ["legacyDefault for a chart that names none", expecting(), atV1, undefined, "v1alpha1"],
    ["the release's own while the chart is unreadable", unreadable, atV1, undefined, "v1"],
    ["legacyDefault for a new release while the chart is unreadable", unreadable, undefined, undefined, "v1alpha1"],
    ["the release's own for a chart that is ahead of the definition", expecting("v3"), atV1, undefined, "v1"],
    ["the release's own if going back changes what runs", expecting(), { ...atV1, engine: "4.2" }, undefined, "v1"],
    ["the held version", expecting("v2"), atV1, "v1alpha1", "v1alpha1"],
    ["the held version, also with no source", { kind: "no-source" }, undefined, "v1", "v1"],
    ["never a held version that is ahead of the chart", expecting(), undefined, "v1", "v1alpha1"],
  ])("is %s", async (_, chart, values, held, expected) => {
    const annotations = held ? { "cozystack.io/hold-version": held } : {};
    const definition = parseDefinition(brokerDefinition(["v1alpha1", "v1", "v2"], { annotations }));
    const charts = createChartVersions(async () => chart);
    expect(await charts.versionToStore(definition, brokerRelease("a", values))).toBe(expected);
  });

  it("is the storage version for a new release whose source is missing, and its own for one that exists", async () => {
    const definition = parseDefinition(brokerDefinition(["v1alpha1", "v1"]));
    const charts = createChartVersions(async () => ({ kind: "missing", reason: "away" }));
    const release = brokerRelease("a");
    expect(await charts.versionToStore(definition, release)).toBe("v1");
    const existing = { ...release, metadata: { ...release.metadata, uid: "u" } };
    expect(await charts.versionToStore(definition, existing)).toBe("v1alpha1");
  });
});

describeCluster("the chart of a release", () => {
  const definition = parseDefinition(brokerDefinition(["v1alpha1", "v1"]));
  const release = brokerRelease("a");
  let cluster: Cluster;
  let files: Awaited<ReturnType<typeof startArtifactServer>>;
  beforeAll(async () => void ([cluster, files] = [await startCluster({ crds: [] }), await startArtifactServer()]));
  afterAll(async () => {
    files?.stop();
    await cluster?.stop();
  });

  const chartNow = (of = release) =>
    clusterChartVersions(cluster.client, { downloadWaitMs: 60_000 }).chartOf(definition, of);
  const publish = (artifact?: object) => publishArtifact(cluster.client, "Broker", artifact);
  const chart = (expects?: string) => tarball({ "broker/Chart.yaml": chartYaml(expects) });

  it("has no source without the CRD, is missing without the object, and is unreadable without an artifact", async () => {
    expect(await chartNow()).toEqual({ kind: "no-source" });
    await cluster.apply(knownCrd("externalartifacts"));
    expect(await chartNow()).toEqual({ kind: "missing", reason: "ExternalArtifact default/broker does not exist" });
    await publish();
    expect(await chartNow()).toEqual({
      kind: "unreadable",
      reason: "ExternalArtifact default/broker has no artifact yet",
    });
  });

  it.each([
    [
      "in a folder, after a subchart",
      { "b/charts/lib/Chart.yaml": chartYaml("v9"), "b/Chart.yaml": chartYaml("v1") },
      "v1",
    ],
    ["at the top", { "sub/Chart.yaml": chartYaml("v9"), "./Chart.yaml": chartYaml("v1") }, "v1"],
    ["with no annotation", { "b/Chart.yaml": chartYaml() }, undefined],
  ])("is found %s", async (_, content, expects) => {
    await publish(files.offer(tarball(content)));
    expect(await chartNow()).toMatchObject({ kind: "read", expects });
  });

  it.each([
    ["does not match its digest", () => ({ ...files.offer(chart("v1")), digest: `sha256:${"0".repeat(64)}` })],
    ["cannot be verified", () => ({ ...files.offer(chart("v1")), digest: "blake3:00" })],
    ["it is larger than 16 MiB", () => files.offer(Buffer.concat([chart("v1"), Buffer.alloc(17 << 20)]))],
    [
      "unpacked, it is larger than 100 MiB",
      () => files.offer(Buffer.concat(Array(101).fill(gzipSync(Buffer.alloc(1 << 20))))),
    ],
    ["not gzipped", () => files.offer(Buffer.from("text"))],
    ["not a tar archive", () => files.offer(gzipSync("text".repeat(500)))],
    ["not a tar archive", () => files.offer(gzipSync(chart("v1")))],
    ["has no Chart.yaml", () => files.offer(tarball({ "b/values.yaml": "" }))],
    ["more than one chart", () => files.offer(tarball({ "a/Chart.yaml": chartYaml(), "b/Chart.yaml": chartYaml() }))],
    ["Chart.yaml:", () => files.offer(tarball({ "b/Chart.yaml": "a: [" }))],
    ["not the name of a version", () => files.offer(chart("[1]"))],
  ])("is unreadable: %s", async (reason, artifact) => {
    await publish(artifact());
    expect(await chartNow()).toEqual({ kind: "unreadable", reason: expect.stringContaining(reason) });
  });

  it("is downloaded once for each digest, and again after a failure", async () => {
    const charts = clusterChartVersions(cluster.client, { downloadWaitMs: 60_000 });
    const version = () => charts.versionToStore(definition, release);
    const bytes = tarball({ "b/Chart.yaml": chartYaml("v1"), "b/unique": randomBytes(8) });
    const [next, previous] = [files.offer(bytes), files.offer(chart())];
    files.files.delete(next.path);
    await publish(next);
    expect(await Promise.all([version(), version()])).toEqual(["v1alpha1", "v1alpha1"]);
    files.files.set(next.path, bytes);
    for (const [artifact, expected] of [
      [next, "v1"],
      [previous, "v1alpha1"],
      [next, "v1"],
    ]) {
      await publish(artifact);
      await waitFor(expected, async () => (await version()) === expected);
    }
    expect(files.requests.filter((path) => path === next.path)).toHaveLength(2);
  });

  it.each([
    ["OCIRepository", "ocirepositories", "v1beta2", { chartRef: { kind: "OCIRepository", name: "default-broker-a" } }],
    [
      "HelmChart",
      "helmcharts",
      "v1",
      { chart: { spec: { chart: "b", sourceRef: { kind: "HelmRepository", name: "r" } } } },
    ],
  ])("is read from a %s", async (kind, plural, version, spec) => {
    const group = "source.toolkit.fluxcd.io";
    await cluster.apply(openCrd({ group, kind, plural, versions: [version] }));
    const metadata = { namespace: "default", name: "default-broker-a" };
    await cluster.apply({
      apiVersion: `${group}/${version}`,
      kind,
      metadata,
      status: { artifact: files.offer(chart("v7")) },
    });
    expect(await chartNow({ ...release, spec })).toMatchObject({ expects: "v7" });
  });

  it("is unreadable, not absent, to someone who may not read its source", async () => {
    const charts = clusterChartVersions(createKubeClient(cluster.connection("tenant")));
    expect(await charts.chartOf(definition, release)).toMatchObject({ kind: "unreadable" });
  });
});
