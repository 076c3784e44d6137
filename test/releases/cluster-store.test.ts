import { afterAll, beforeAll } from "vitest";
import { createClusterStore } from "../../src/releases/cluster-store.js";
import { type Cluster, describeCluster, startCluster } from "../support/cluster.js";
import { storeSuite } from "./store-suite.js";

describeCluster("the cluster store", () => {
  let cluster: Cluster;
  beforeAll(async () => void (cluster = await startCluster()));
  afterAll(() => cluster?.stop());

  storeSuite({
    store: () => createClusterStore(cluster.client),
    createNamespace: (name) =>
      cluster.client.request({ method: "POST", path: "/api/v1/namespaces", body: { metadata: { name } } }),
  });
});
