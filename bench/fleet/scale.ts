import { readFileSync } from "node:fs";
import { setTimeout as delay } from "node:timers/promises";
import type { Serve } from "../../test/support/serve.js";
import { createCaller } from "../http.js";
import { milliseconds, percentile, type Row } from "../report.js";
import { APPLICATIONS, type Fleet, RELEASES } from "./fleet.js";

/** The small fleet takes only seconds, so it is measured twice before the large one and twice after it. */
export async function scaleRows(small: Fleet, large: Fleet): Promise<Row[]> {
  const again = () => measure(small).finally(() => small.reset());
  const before = [await again(), await again()];
  const ours = await measure(large);
  const peers = [...before, await again(), await again()];
  const scaled = (work: string, field: string) => ({
    work: `${work} ${large.size}, against ${small.size}`,
    unit: "ms",
    ours: ours[field],
    peer: peers.reduce((sum, peer) => sum + peer[field], 0) / peers.length,
    atMost: 12,
  });
  return [
    scaled("Migrating", "migration"),
    scaled("LIST of", "list"),
    { work: `Peak resident memory with ${large.size}`, unit: "MB", ours: ours.megabytes, atMost: 300 },
    ...ours.latencies,
  ];
}

/** Migrates and lists a fleet while another tenant reads, and notes the most memory that the server held. */
export function measure(fleet: Fleet) {
  return fleet.withServer(async (serve) => {
    const migration = fleet.migrate(serve);
    await fleet.untilServed();
    const whileMigrating = await probe(fleet, serve, "during the migration", migration);

    // Such a read must not make the server hold a second copy of the releases.
    await fleet.call("GET", `${APPLICATIONS}/db-0?resourceVersion=0`);
    const times = [];
    const list = async () => {
      for (let turn = 0; turn < 5; turn++) times.push(await milliseconds(() => fleet.call("GET", APPLICATIONS)));
      await fleet.call("GET", `${APPLICATIONS}?resourceVersion=0`);
    };
    const whileListing = await probe(fleet, serve, "during LISTs", list());
    const kibibytes = Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${serve.pid}/status`, "utf8"))[1]);
    return {
      migration: (await migration).writing,
      list: percentile(times, 0.5),
      megabytes: (kibibytes * 1024) / 1e6,
      latencies: [...whileMigrating, ...whileListing],
    };
  });
}

/** How long the health check and a GET take while some work goes on. The GET's peer is that of its HelmRelease. */
async function probe(fleet: Fleet, serve: Serve, when: string, work: Promise<unknown>): Promise<Row[]> {
  let isDone = false;
  const sample = async (call, path: string) => {
    const times = [];
    for (; !isDone; await delay(50)) times.push(await milliseconds(() => call("GET", path)));
    return percentile(times, 0.99);
  };
  const [, health, ours, peer] = await Promise.all([
    work.finally(() => (isDone = true)),
    sample(createCaller(serve.direct), "/livez"),
    sample(fleet.call, `${APPLICATIONS}/db-0`),
    sample(fleet.call, `${RELEASES}/postgres-db-0`),
  ]);
  return [
    { work: `/livez ${when}, 99th percentile`, unit: "ms", ours: health },
    { work: `GET ${when}, 99th percentile`, unit: "ms", ours, peer },
  ];
}
