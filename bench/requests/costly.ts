import { readFileSync } from "node:fs";
import { setTimeout as delay } from "node:timers/promises";
import { clusterEndpoint, GROUP, raw } from "../../test/support/serve.js";
import { createCaller } from "../http.js";
import { milliseconds, percentile, type Row } from "../report.js";
import { APPLY, MERGE } from "./everyday.js";

const MAX_WAIT_MS = 250;
const ROUNDS = 3;

const entries = (count: number, make: (index: number) => object) =>
  Object.fromEntries(Array.from({ length: count }, (_, index) => [`n${index}`, make(index)]));

/** What a costly request does to others, and how its own cost grows. Each is a dry run, so that it can be repeated. */
export async function costlyRows({ cluster, serve, postgres, seaweedfs }): Promise<Row[]> {
  const endpoint = clusterEndpoint(cluster);
  const call = createCaller(endpoint);
  const path = ({ plural }, version: string) => `/apis/${GROUP}/${version}/namespaces/default/${plural}`;
  const object = ({ kind }, version: string, name: string, spec: object) =>
    JSON.stringify({ apiVersion: `${GROUP}/${version}`, kind, metadata: { name }, spec });

  /** A change of the two fields that half of the zones inherit, through the version in which they cannot. */
  async function patchOfZones(count: number) {
    const zones = entries(count, (index) => (index % 2 === 0 ? {} : { replicas: 1 }));
    await call("POST", path(seaweedfs, "v1"), object(seaweedfs, "v1", `zones-${count}`, { volume: { zones } }));
    const patch = JSON.stringify({ spec: { replicas: 5, size: "7Gi" } });
    return () => call("PATCH", `${path(seaweedfs, "v1alpha1")}/zones-${count}?dryRun=All`, patch, MERGE);
  }

  async function applyOfUsers(count: number) {
    const address = `${path(postgres, "v1alpha1")}/users-${count}?fieldManager=gitops`;
    const body = (users: object) => object(postgres, "v1alpha1", `users-${count}`, { users });
    await call("PATCH", address, body(entries(count, (index) => ({ password: `a${index}` }))), APPLY);
    const halved = body(entries(count / 2, (index) => ({ password: `b${index}` })));
    return () => call("PATCH", `${address}&dryRun=All`, halved, APPLY);
  }

  function oversizedCreate() {
    const body = object(postgres, "v1alpha1", "oversized", {
      users: entries(85_000, () => ({ password: "abcdefghi" })),
    });
    return async () => {
      const { code } = await raw(endpoint, "POST", path(postgres, "v1alpha1"), { body });
      if (code !== 413) throw new Error(`a create of ${body.length} bytes got ${code}`);
    };
  }

  const asTenant = createCaller(clusterEndpoint(cluster, "tenant"));
  const direct = createCaller(serve.direct);
  const probes = {
    "/livez": () => direct("GET", "/livez"),
    "Another tenant's GET": () => asTenant("GET", `${path(postgres, "v1alpha1")}/db-0`),
  };
  async function waitsDuring(what: string, request: () => Promise<unknown>): Promise<Row[]> {
    let isDone = false;
    const sample = async ([name, probe]) => {
      const times = [];
      for (; !isDone; await delay(10)) times.push(await milliseconds(probe));
      return {
        work: `${name} during ${what}, longest wait`,
        unit: "ms",
        ours: Math.max(...times),
        atMost: MAX_WAIT_MS,
      };
    };
    await Promise.all(Object.values(probes).map((probe) => probe()));
    const timing = milliseconds(request).finally(() => (isDone = true));
    const [time, ...rows] = await Promise.all([timing, ...Object.entries(probes).map(sample)]);
    return [{ work: what[0].toUpperCase() + what.slice(1), unit: "ms", ours: time }, ...rows];
  }

  /** The server's CPU time for one request, in all its threads, as the median of some rounds. */
  async function cpuTime(request: () => Promise<unknown>, repeats: number) {
    const used = () => {
      const [user, system] = readFileSync(`/proc/${serve.pid}/stat`, "utf8").split(") ")[1].split(" ").slice(11, 13);
      return 10 * (Number(user) + Number(system));
    };
    const times = [];
    for (let round = 0; round < ROUNDS; round++) {
      const before = used();
      for (let repeat = 0; repeat < repeats; repeat++) await request();
      times.push((used() - before) / repeats);
    }
    return percentile(times, 0.5);
  }
  async function growth(work: string, small, large): Promise<Row> {
    return { work, unit: "ms", ours: await cpuTime(large, 1), peer: await cpuTime(small, 5), atMost: 15 };
  }

  const zones = { 3000: await patchOfZones(3000), 4000: await patchOfZones(4000), 30_000: await patchOfZones(30_000) };
  const users = { 1000: await applyOfUsers(1000), 10_000: await applyOfUsers(10_000) };
  return [
    ...(await waitsDuring("a PATCH of 4,000 zones", zones[4000])),
    ...(await waitsDuring("a PATCH of 30,000 zones", zones[30_000])),
    ...(await waitsDuring("an apply that halves 10,000 users", users[10_000])),
    ...(await waitsDuring("a create of 2.8 MiB", oversizedCreate())),
    await growth("CPU time of the PATCH of 30,000 zones, against 3,000", zones[3000], zones[30_000]),
    await growth("CPU time of the apply to 10,000 users, against 1,000", users[1000], users[10_000]),
  ];
}
