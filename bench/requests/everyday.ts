import { type Cluster, waitFor } from "../../test/support/cluster.js";
import { clusterEndpoint, cozystackRelease, GROUP, releasePath } from "../../test/support/serve.js";
import { createCaller } from "../http.js";
import { everydayValues } from "../inputs.js";
import { medianTimes, type Row } from "../report.js";

const APPLICATIONS = `/apis/${GROUP}/v1alpha1/namespaces/default/postgreses`;
export const MERGE = "application/merge-patch+json";
export const APPLY = "application/apply-patch+yaml";
const COUNT = 50;
const TURNS = 600;

/** A tenant's writes through the old version. The peer makes the same change to a HelmRelease with the same values. */
export async function everydayRows(cluster: Cluster, { converter }): Promise<Row[]> {
  const call = createCaller(clusterEndpoint(cluster, "tenant"));
  const specs = everydayValues(converter.version("v1alpha1").schema, COUNT);
  const values = specs.map((spec) => converter.write({ spec, version: "v1alpha1" }).stored.values);
  const ours = (index: number, replicas: number) => ({
    path: `${APPLICATIONS}/db-${index}`,
    object: {
      apiVersion: `${GROUP}/v1alpha1`,
      kind: "Postgres",
      metadata: { name: `db-${index}` },
      spec: { ...specs[index], replicas },
    },
    patch: { spec: { replicas } },
  });
  const peer = (index: number, replicas: number) => ({
    path: releasePath("default", `bare-${index}`),
    object: cozystackRelease({
      kind: "Bare",
      prefix: "bare-",
      name: String(index),
      values: { ...values[index], replicas },
    }),
    patch: { spec: { values: { replicas } } },
  });
  const apply = ({ path, object }) =>
    call("PATCH", `${path}?fieldManager=gitops&force=true`, JSON.stringify(object), APPLY);
  const merge = ({ path, patch }) => call("PATCH", path, JSON.stringify(patch), MERGE);

  await waitFor("the tenant's role", () => apply(ours(0, 1)));
  for (let index = 0; index < COUNT; index++) await Promise.all([apply(ours(index, 1)), apply(peer(index, 1))]);
  const timed = (write) => {
    // Every write changes something.
    const inTurn =
      (side, turn = 0) =>
      () =>
        write(side(turn++ % COUNT, 2 + (Math.ceil(turn / COUNT) % 2)));
    return medianTimes(TURNS, inTurn(ours), inTurn(peer));
  };
  return [
    { work: "Server-side apply through the old version", ...(await timed(apply)), atMost: 2 },
    { work: "PATCH through the old version", ...(await timed(merge)), atMost: 2 },
  ];
}
