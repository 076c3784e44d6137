import { clusterEndpoint } from "../../test/support/serve.js";
import { createCaller } from "../http.js";
import { medianTimes, type Row } from "../report.js";
import { APPLICATIONS, type Fleet, RELEASES } from "./fleet.js";

export async function readRows(fleet: Fleet): Promise<Row[]> {
  await fleet.untilServed();
  let next = 0;
  const name = () => `db-${next++ % fleet.size}`;
  const gets = (call, query: string) =>
    medianTimes(
      1000,
      () => call("GET", `${APPLICATIONS}/${name()}${query}`),
      () => call("GET", `${RELEASES}/postgres-${name()}${query}`),
    );
  const rows = [];
  for (const query of ["", "?resourceVersion=0"]) {
    const list = (path: string) => () => fleet.call("GET", path + query);
    rows.push(
      { work: `GET${query}`, ...(await gets(fleet.call, query)), atMost: 2.5 },
      {
        work: `LIST${query} of ${fleet.size}`,
        ...(await medianTimes(5, list(APPLICATIONS), list(RELEASES))),
        atMost: 2.5,
      },
    );
  }
  return [...rows, { work: "GET by a tenant", ...(await gets(await tenantCaller(fleet), "")), atMost: 2 }];
}

/** Unlike an administrator's, a tenant's rights have to be asked for. */
async function tenantCaller(fleet: Fleet) {
  const resources = "--resource=postgreses.apps.cozystack.io,helmreleases.helm.toolkit.fluxcd.io";
  await fleet.kubectl(["create", "role", "reader", "--verb=get", resources]);
  await fleet.kubectl(["create", "rolebinding", "reader", "--role=reader", "--user=tenant"]);
  return createCaller(clusterEndpoint(fleet.cluster, "tenant"));
}
