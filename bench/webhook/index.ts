import { deepStrictEqual } from "node:assert";
import { join } from "node:path";
import { WEBHOOK_PATH } from "../../src/definitions/crd-conversion.js";
import { startCluster } from "../../test/support/cluster.js";
import { repository } from "../../test/support/files.js";
import { installCrds, startServe } from "../../test/support/serve.js";
import { createCaller } from "../http.js";
import { medianTimes, type Row } from "../report.js";
import { overloadRows } from "./overload.js";
import { shareKeyPair, startRelabeller, startTeraSky } from "./peers.js";
import { convertedObjects, type Kind, openKind } from "./reviews.js";

type Send = (review: string) => Promise<Buffer>;

export async function webhookRows() {
  const hypervisor = await openKind(join(repository, "examples/hypervisor"));
  const database = await openKind(join(repository, "bench/packages/database"));
  const cluster = await startCluster({ crds: [] });
  const running = [];
  try {
    await installCrds(cluster);
    await cluster.apply([hypervisor.conversion, database.conversion]);
    const serve = await startServe(cluster);
    running.push(serve);
    const sender = ({ port, path }): Send => {
      const call = createCaller({ ...serve.direct, server: `https://127.0.0.1:${port}` });
      return (review) => call("POST", path, review);
    };
    const ours = sender({ port: serve.port, path: WEBHOOK_PATH });
    const tlsFolder = await shareKeyPair(cluster);

    const relabeller = await startRelabeller(tlsFolder);
    running.push(relabeller);
    const rows = await hypervisorRows(hypervisor, ours, sender(relabeller));

    const teraSky = await startTeraSky(cluster, database, tlsFolder);
    if (teraSky) running.push(teraSky);
    if (teraSky) rows.push(...(await databaseRows(database, ours, sender(teraSky))));
    else console.warn("SKIPPED the rows against TeraSky: webhook-server is not on PATH");
    return [...rows, ...(await overloadRows(serve, database))];
  } finally {
    await Promise.all(running.map((each) => each.stop()));
    await cluster.stop();
  }
}

function race(turns: number, review: string, ours: Send, peer: Send) {
  return medianTimes(
    turns,
    () => ours(review),
    () => peer(review),
  );
}

async function hypervisorRows(kind: Kind, ours: Send, peer: Send) {
  const rows: Row[] = [];
  for (const [from, to, note] of [
    ["v2", "v1", ""],
    ["v1", "v2", ", keeping data aside"],
  ]) {
    const review = kind.review(kind.objects(from, 1000), to);
    deepStrictEqual(convertedObjects(await ours(review)).length, 1000);
    const work = `1,000 Hypervisors, ${from} to ${to}${note}, against changing apiVersion`;
    rows.push({ work, ...(await race(40, review, ours, peer)), atMost: 3.5 });
  }
  return rows;
}

async function databaseRows(kind: Kind, ours: Send, peer: Send) {
  const old = kind.objects("v1", 1000);
  const current = convertedObjects(await ours(kind.review(old, "v2")));
  const rows: Row[] = [];
  for (const [objects, from, to] of [
    [old, "v1", "v2"],
    [current, "v2", "v1"],
  ]) {
    const list = kind.review(objects, to);
    const theirs = convertedObjects(await peer(list));
    convertedObjects(await ours(list)).forEach((object, index) => deepStrictEqual(object, theirs[index]));
    const one = kind.review(objects.slice(0, 1), to);
    rows.push(
      {
        work: `1,000 Databases, ${from} to ${to}, against TeraSky`,
        ...(await race(40, list, ours, peer)),
        atMost: 0.6,
      },
      { work: `One Database, ${from} to ${to}, against TeraSky`, ...(await race(8000, one, ours, peer)), atMost: 1 },
    );
  }
  // The peer forgets the order of a list that becomes a map, and we keep it aside.
  const unsorted = kind.review(kind.objects("v2", 1000), "v1");
  const work = "1,000 Databases with unsorted lists, v2 to v1, against TeraSky";
  return [...rows, { work, ...(await race(40, unsorted, ours, peer)) }];
}
