import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { openPackage } from "../src/definitions/package.js";
import { type Cluster, startCluster, waitFor } from "../test/support/cluster.js";
import { repository } from "../test/support/files.js";
import {
  clusterEndpoint,
  cozystackRelease,
  GROUP,
  installCrds,
  releasePath,
  type Serve,
  startServe,
} from "../test/support/serve.js";
import { createCaller, inParallel } from "./http.js";
import { everydayValues } from "./inputs.js";
import { medianTimes, milliseconds, percentile, type Row } from "./report.js";

const EXAMPLE = join(repository, "examples/postgres");
const WIDTH = 8;
const KUBECTL_SHARE = 0.2;
const RELEASES = releasePath("default");
const APPLICATIONS = `/apis/${GROUP}/v1alpha1/namespaces/default/postgreses`;

/** Runs on a tenth of `size` releases, on half of it, and on all. */
export async function fleetRows(size: number): Promise<Row[]> {
  const cluster = await startCluster();
  try {
    await installCrds(cluster);
    await cluster.apply(readFileSync(join(EXAMPLE, "cozyrds/postgres.yaml"), "utf8"));
    const { converter } = await openPackage(EXAMPLE);
    const fleet = new Fleet(cluster, everydayValues(converter.version("v1alpha1").schema, size));
    const [tenth, half] = [Math.round(size / 10), Math.round(size / 2)];

    await fleet.growTo(tenth);
    const small = await fleet.migrate((serve, time) => fleet.measureScale(serve, time));
    await fleet.reset();
    await fleet.growTo(half);
    const [migrationRate, ...readRows] = await fleet.migrate(async (_, time) => [
      half / (time / 1000),
      ...(await fleet.measureReads()),
    ]);
    const kubectlRate = await fleet.replaceWithKubectl(Math.ceil(half * KUBECTL_SHARE));
    await fleet.reset();
    const bareRate = await fleet.updateAll((values) => converter.migrate({ values }, "v1").stored.values);
    await fleet.reset();
    await fleet.growTo(size);
    const large = await fleet.migrate((serve, time) => fleet.measureScale(serve, time), { isProbed: true });

    const scaled = (work: string) => `${work} ${size}, against ${tenth}`;
    return [
      ...readRows,
      {
        work: `Migrating ${half}, against bare updates`,
        unit: "/s",
        ours: migrationRate,
        peer: bareRate,
        atLeast: 0.8,
      },
      { work: `Migrating ${half}, against kubectl`, unit: "/s", ours: migrationRate, peer: kubectlRate, atLeast: 3 },
      { work: scaled("Migrating"), unit: "ms", ours: large.migration, peer: small.migration, atMost: 12 },
      { work: scaled("LIST of"), unit: "ms", ours: large.list, peer: small.list, atMost: 12 },
      { work: `Peak resident memory with ${size}`, unit: "MB", ours: large.megabytes, atMost: 300 },
      ...fleet.latencies,
    ];
  } finally {
    await cluster.stop();
  }
}

class Fleet {
  readonly latencies: Row[] = [];
  readonly #cluster: Cluster;
  readonly #values;
  readonly #call;
  #size = 0;

  constructor(cluster: Cluster, values) {
    this.#cluster = cluster;
    this.#values = values;
    this.#call = createCaller(clusterEndpoint(cluster));
  }

  async growTo(size: number) {
    const indexes = Array.from({ length: size - this.#size }, (_, i) => this.#size + i);
    const release = (index: number) => cozystackRelease({ name: `db-${index}`, values: this.#values[index] });
    await inParallel(indexes, WIDTH, (index) => this.#call("POST", RELEASES, JSON.stringify(release(index))));
    this.#size = size;
  }

  /** Gives every release other values by concurrent updates, and gives their rate. Making them is not timed. */
  async updateAll(valuesOf: (values, index: number) => unknown) {
    const { items } = JSON.parse(await this.#call("GET", RELEASES));
    const updates = items.map(({ metadata, ...release }) => {
      const spec = { ...release.spec, values: valuesOf(release.spec.values, Number(metadata.name.split("-").at(-1))) };
      const body = { ...release, metadata: { ...metadata, annotations: {}, managedFields: undefined }, spec };
      return [`${RELEASES}/${metadata.name}`, JSON.stringify(body)];
    });
    const time = await milliseconds(() => inParallel(updates, WIDTH, (update) => this.#call("PUT", ...update)));
    return items.length / (time / 1000);
  }

  reset() {
    return this.updateAll((_, index) => this.#values[index]);
  }

  /** The rate of `kubectl get | kubectl replace` on some of the releases, with one value changed between the two. */
  async replaceWithKubectl(count: number) {
    const time = await milliseconds(async () => {
      const list = JSON.parse((await this.#cluster.kubectl(["get", "--raw", `${RELEASES}?limit=${count}`])).stdout);
      for (const { spec } of list.items) spec.values.replicas++;
      const { code, stderr } = await this.#cluster.kubectl(["replace", "-f=-"], { input: JSON.stringify(list) });
      if (code !== 0) throw new Error(stderr);
    });
    return count / (time / 1000);
  }

  /** Starts `serve`, and times it from its first write to its last. */
  async migrate(measure: (serve: Serve, time: number) => Promise<unknown>, { isProbed = false } = {}) {
    const flags = ["--migration-rate=0", `--migration-concurrency=${WIDTH}`, "--log-level=warn"];
    const serve = await startServe(this.#cluster, { flags });
    try {
      const call = createCaller({ ...serve.direct, token: this.#cluster.tokens.admin });
      const written = async () =>
        Number(/^cozyschema_migration_writes_total.*"migrated"} (\d+)/m.exec(await call("GET", "/metrics"))?.[1] ?? 0);
      const first = await waitFor("the first write", written);
      // Counting takes the server some time, so it is asked seldom.
      const isDone = () => delay(400).then(async () => (await written()) >= this.#size);
      const finish = () => waitFor("the migration", isDone, 60_000 + 50 * this.#size);
      const time = await milliseconds(() => (isProbed ? this.#probe("during the migration", call, finish) : finish()));
      await waitFor("the API", () => this.#call("GET", `${APPLICATIONS}/db-0`));
      return await measure(serve, (time * this.#size) / Math.max(1, this.#size - first));
    } finally {
      await serve.stop();
    }
  }

  async measureReads(): Promise<Row[]> {
    let next = 0;
    const name = () => `db-${next++ % this.#size}`;
    const rows = [];
    for (const query of ["", "?resourceVersion=0"]) {
      const get = (path: () => string) => () => this.#call("GET", path() + query);
      const gets = await medianTimes(
        1000,
        get(() => `${APPLICATIONS}/${name()}`),
        get(() => `${RELEASES}/postgres-${name()}`),
      );
      const lists = await medianTimes(
        5,
        get(() => APPLICATIONS),
        get(() => RELEASES),
      );
      rows.push(
        { work: `GET${query}`, ...gets, atMost: 2.5 },
        { work: `LIST${query} of ${this.#size}`, ...lists, atMost: 2.5 },
      );
    }
    return rows;
  }

  async measureScale(serve: Serve, migration: number) {
    const list = () => this.#call("GET", APPLICATIONS);
    const times = [];
    for (let turn = 0; turn < 5; turn++) times.push(await milliseconds(list));
    if (this.#size === this.#values.length) {
      await this.#probe("during LISTs", createCaller(serve.direct), async () => {
        for (const query of ["", "?resourceVersion=0", ""]) await this.#call("GET", APPLICATIONS + query);
      });
    }
    const kibibytes = Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${serve.pid}/status`, "utf8"))[1]);
    return { migration, list: percentile(times, 0.5), megabytes: (kibibytes * 1024) / 1e6 };
  }

  /** Notes how long another tenant's GET and the health check take while some work goes on. */
  async #probe(when: string, callDirectly, work: () => Promise<void>) {
    let isDone = false;
    const sample = async (name: string, request: () => Promise<unknown>) => {
      const times = [];
      for (; !isDone; await delay(50)) times.push(await milliseconds(() => request().catch(() => {})));
      this.latencies.push({ work: `${name} ${when}, 99th percentile`, unit: "ms", ours: percentile(times, 0.99) });
    };
    await Promise.all([
      sample("GET", () => this.#call("GET", `${APPLICATIONS}/db-0`)),
      sample("/livez", () => callDirectly("GET", "/livez")),
      work().finally(() => (isDone = true)),
    ]);
  }
}
