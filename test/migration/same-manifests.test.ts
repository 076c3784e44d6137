import { afterAll, beforeAll, expect, it } from "vitest";
import { brokerRelease } from "../support/broker.js";
import { type Cluster, startCluster, waitFor } from "../support/cluster.js";
import { describeFlux, type Flux, retrying, startFlux } from "../support/flux/index.js";
import { installCrds, isServed, releasePath, type Serve, startServe } from "../support/serve.js";
import { buildGateway, DEFAULT_DATA } from "./gateway.js";

const PATIENCE_MS = 240_000;
const timeout = 2 * PATIENCE_MS;

/** A release's values, and how what the chart renders from them differs from `DEFAULT_DATA`. */
const CASES = {
  "no-values": [undefined, {}],
  "null-fields": [
    { size: null, limits: { cpu: null }, backup: { retention: null } },
    { size: "none", limits: "memory=1Gi", backup: "schedule=daily" },
  ],
  "null-maps": [
    { ports: null, labels: null, backup: null },
    { ports: "", labels: "", backup: "" },
  ],
  "null-moved-map": [{ limits: null }, { limits: "" }],
  "null-entries": [
    { ports: { http: null, db: { port: 5432 } }, labels: { team: null } },
    { ports: "db=5432", labels: "" },
  ],
  "partial-maps": [
    { limits: { memory: "8Gi" }, ports: { db: { port: 5432 }, http: { tls: true } }, labels: { app: "shop" } },
    { limits: "cpu=500m memory=8Gi", ports: "db=5432 http=80/tls", labels: "app=shop team=web" },
  ],
};

/** How a release is edited while it is in v1. Only an edited one is converted back; the others get their originals. */
const EDITS = ["v1", "v1alpha1", "helmrelease", "unedited"];

/** All that may differ between a release's revisions: the chart's major version, and the field that is edited. */
const INSTALLED = { chart: 1, replicas: "2" };
const MIGRATED = { chart: 2, replicas: "2" };
const EDITED = { chart: 2, replicas: "5" };
const CONVERTED_BACK = { chart: 1, replicas: "5" };

const fleet = Object.entries(CASES).flatMap(([name, [values, differences]]) =>
  EDITS.map((edit) => ({ name: `${name}-${edit}`, edit, values, data: { ...DEFAULT_DATA, ...differences } })),
);

describeFlux("releases with nulls, partial maps and no values", (fluxKind) => {
  let cluster: Cluster;
  let flux: Flux;
  let serve: Serve;
  const charts = {};

  const offer = (which: string) => flux.offer({ namespace: "default", name: "gateway" }, charts[which].folder);
  const allReady = () => flux.untilAll("True", { timeoutMs: PATIENCE_MS });

  /** The definition goes first. Every release is ready only once it is in the version that the chart's guard wants. */
  async function publish(which: string) {
    await cluster.apply(charts[which].definition);
    await offer(which);
    return allReady();
  }

  /** Holds every revision that Helm has stored to a release's history. */
  async function expectRevisions(history: (edit: string) => { chart: number; replicas: string }[]) {
    for (const { name, edit, data } of fleet) {
      const revisions = await flux.revisions("default", `gateway-${name}`);
      const rendered = revisions.map(({ chartVersion, objects }) => ({
        chart: parseInt(chartVersion),
        data: objects[`ConfigMap/gateway-${name}`].data,
      }));
      const expected = history(edit).map(({ chart, replicas }) => ({ chart, data: { ...data, replicas } }));
      expect.soft(rendered, name).toEqual(expected);
    }
  }

  beforeAll(async () => {
    cluster = await startCluster({ crds: ["helmreleases", "externalartifacts"] });
    await installCrds(cluster);
    for (const which of ["old", "new"]) charts[which] = await buildGateway(cluster.folder, which);
    flux = await startFlux(cluster, fluxKind);
    for (const { name, values } of fleet) {
      const release = brokerRelease(name, values, { kind: "Gateway" });
      const body = { ...release, spec: { ...release.spec, ...retrying() } };
      await cluster.client.request({ method: "POST", path: releasePath("default"), body });
    }
    await publish("old");
    serve = await startServe(cluster, { resources: ["gateways.v1alpha1.apps.cozystack.io"] });
  }, timeout);
  afterAll(async () => {
    await serve?.stop();
    await flux?.stop();
    await cluster?.stop();
  });

  it("render the same after a migration, which writes only the defaults that it must", { timeout }, async () => {
    const releases = await publish("new");
    await expectRevisions(() => [INSTALLED, MIGRATED]);
    expect(releases.find(({ metadata }) => metadata.name === "gateway-no-values-unedited").spec.values).toEqual({
      _version: "v1",
      volume: { size: "1Gi" },
      backup: { retention: "30d" },
      labels: { team: "web", tier: null },
    });
  });

  it("render the same but for an edit, also after a rollback", { timeout }, async () => {
    await waitFor("v1", () => isServed(cluster, "gateways.v1.apps.cozystack.io"));
    for (const { name, edit } of fleet.filter((release) => release.edit !== "unedited")) {
      const change = { replicas: 5 };
      const [path, spec] =
        edit === "helmrelease"
          ? [releasePath("default", `gateway-${name}`), { values: change }]
          : [`/apis/apps.cozystack.io/${edit}/namespaces/default/gateways/${name}`, change];
      await cluster.client.request({ method: "PATCH", path, body: { spec } });
    }
    await allReady();

    const releases = await publish("old");
    await expectRevisions((edit) =>
      edit === "unedited" ? [INSTALLED, MIGRATED, INSTALLED] : [INSTALLED, MIGRATED, EDITED, CONVERTED_BACK],
    );
    for (const { name, values } of fleet.filter((release) => release.edit === "unedited")) {
      expect(releases.find(({ metadata }) => metadata.name === `gateway-${name}`).spec.values).toEqual(values);
    }
  });
});
