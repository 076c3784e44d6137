import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { type Cluster, describeCluster, startCluster } from "../support/cluster.js";
import { clusterEndpoint, type Dev, GROUP, installCrds, type Serve, startDev, startServe } from "../support/serve.js";
import { cases } from "./differential-cases.js";
import { crdOf, openSession, REAL_GROUP, type Session, type Target } from "./differential-session.js";
import { widgetDefinition, widgetPackage, WIDGETS } from "./widget.js";

/** Where we answer differently on purpose. docs/api.md gives the reasons. */
const differences: Record<string, { act: (session: Session) => Promise<unknown>; crd: number; ours: number }> = {
  "a name must be a DNS-1035 label": { act: ({ create }) => create("1.a"), crd: 201, ours: 422 },
  "a name must fit into a release's": { act: ({ create }) => create("a".repeat(47)), crd: 201, ours: 422 },
  "a label's key must leave room for our prefix": {
    act: ({ create }) => create("a", {}, { labels: { ["k".repeat(46)]: "" } }),
    crd: 201,
    ours: 422,
  },
  "a key that starts with _ is refused": { act: ({ create }) => create("a", { _version: "v1" }), crd: 201, ours: 400 },
  "a resourceVersion on create is the client's mistake": {
    act: ({ create }) => create("a", {}, { resourceVersion: "1" }),
    crd: 500,
    ours: 400,
  },
  "a create is not sent to an object's own path": {
    act: ({ send, object }) => send("POST", "/a", { body: object("a") }),
    crd: 201,
    ours: 405,
  },
  "a replacement needs no resourceVersion": {
    act: ({ create, send, object }) => create("a").then(() => send("PUT", "/a", { body: object("a") })),
    crd: 422,
    ours: 200,
  },
  "a strategic merge patch is accepted": {
    act: ({ create, merge }) => {
      const headers = { "content-type": "application/strategic-merge-patch+json" };
      return create("a").then(() => merge("/a", {}, { headers }));
    },
    crd: 415,
    ours: 200,
  },
  "there is no status subresource": {
    act: ({ create, get }) => create("a").then(() => get("/a/status")),
    crd: 200,
    ours: 404,
  },
};

describeCluster("the same requests to a real CRD and to us", () => {
  let cluster: Cluster;
  let serve: Serve;
  let dev: Dev;
  let targets: Record<string, Target>;

  beforeAll(async () => {
    cluster = await startCluster();
    await installCrds(cluster);
    const definition = await widgetDefinition();
    await cluster.apply([definition.object, crdOf(definition)]);
    [serve, dev] = await Promise.all([
      startServe(cluster, { resources: WIDGETS }),
      startDev([widgetPackage], join(cluster.folder, "dev")),
    ]);
    const endpoint = clusterEndpoint(cluster);
    targets = {
      crd: { endpoint, group: REAL_GROUP },
      serve: { endpoint, group: GROUP },
      dev: { endpoint: dev.endpoint, group: GROUP },
    };
  });
  afterAll(async () => {
    await Promise.all([serve?.stop("SIGKILL"), dev?.stop("SIGKILL")]);
    await cluster?.stop();
  });

  let namespaces = 0;
  async function transcriptsOf(act: (session: Session) => Promise<unknown>) {
    const name = `case-${++namespaces}`;
    await cluster.client.request({ method: "POST", path: "/api/v1/namespaces", body: { metadata: { name } } });
    const sessions = Object.values(targets).map((target) => openSession(target, name));
    await Promise.all(sessions.map(act));
    const [crd, served, embedded] = sessions.map(({ transcript }) => transcript);
    return { crd, served, embedded };
  }

  test.each(Object.entries(cases))("%s", async (_, act) => {
    const { crd, served, embedded } = await transcriptsOf(act);
    expect(served, "through kube-apiserver").toEqual(crd);
    expect(embedded, "in dev").toEqual(crd);
  });

  describe("deliberate differences", () => {
    test.each(Object.entries(differences))("%s", async (_, { act, ...codes }) => {
      const { crd, served, embedded } = await transcriptsOf(act);
      expect([crd, served, embedded].map((transcript) => transcript.at(-1).code)).toEqual([
        codes.crd,
        codes.ours,
        codes.ours,
      ]);
    });
  });
});
