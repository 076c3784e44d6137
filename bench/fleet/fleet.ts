import { setTimeout as delay } from "node:timers/promises";
import { type Cluster, waitFor } from "../../test/support/cluster.js";
import {
  clusterEndpoint,
  cozystackRelease,
  GROUP,
  releasePath,
  type Serve,
  startServe,
} from "../../test/support/serve.js";
import { createCaller, inParallel } from "../http.js";
import { milliseconds } from "../report.js";

/** How many writes are under way at once, for us and for the peer. */
const WIDTH = 32;
export const RELEASES = releasePath("default");
const DEFINITIONS = "/apis/cozystack.io/v1alpha1/applicationdefinitions";
export const APPLICATIONS = `/apis/${GROUP}/v1alpha1/namespaces/default/postgreses`;

/** Releases in a cluster, each with its own values in the old version. */
export class Fleet {
  #eventsDue = 0;
  readonly cluster: Cluster;
  readonly call;
  size = 0;
  readonly #definition;
  readonly #values;

  constructor(cluster: Cluster, definition, values) {
    this.cluster = cluster;
    this.call = createCaller(clusterEndpoint(cluster));
    this.#definition = definition;
    this.#values = values;
  }

  /** The values that a release was created with. */
  valuesOf({ metadata }) {
    return this.#values[Number(metadata.name.split("-").at(-1))];
  }

  /** What kubectl prints. It must succeed. */
  async kubectl(args: string[], input?: string) {
    const { code, stdout, stderr } = await this.cluster.kubectl(args, { input });
    if (code !== 0) throw new Error(stderr);
    return stdout;
  }

  async growTo(size: number) {
    const indexes = Array.from({ length: size - this.size }, (_, i) => this.size + i);
    const release = (index: number) => cozystackRelease({ name: `db-${index}`, values: this.#values[index] });
    const path = `${RELEASES}?fieldManager=tenant`;
    await inParallel(indexes, WIDTH, (index) => this.call("POST", path, JSON.stringify(release(index))));
    this.size = size;
  }

  /** Changes every release by concurrent updates, and gives their time. Listing and changing are not timed. */
  async updateAll(manager: string, change: (release) => unknown) {
    const { items } = JSON.parse(await this.call("GET", RELEASES));
    const updates = items.map(({ metadata, ...release }) => [
      `${RELEASES}/${metadata.name}?fieldManager=${manager}`,
      JSON.stringify(change({ ...release, metadata: { ...metadata, managedFields: undefined }, status: undefined })),
    ]);
    return milliseconds(() => inParallel(updates, WIDTH, (update) => this.call("PUT", ...update)));
  }

  /** Puts the first values back, with the tenant as their one manager: each further one slows every write down. */
  reset() {
    return this.updateAll("tenant", ({ metadata, spec, ...release }) => ({
      ...release,
      metadata: { ...metadata, annotations: {} },
      spec: { ...spec, values: this.valuesOf({ metadata }) },
    }));
  }

  /** Runs `serve` for as long as `work` takes. It has no definition, and so nothing to do, until `migrate`. */
  async withServer<T>(work: (serve: Serve) => Promise<T>) {
    const flags = ["--migration-rate=0", `--migration-concurrency=${WIDTH}`, "--log-level=warn"];
    const serve = await startServe(this.cluster, { flags });
    try {
      return await work(serve);
    } finally {
      await serve.stop();
      await this.withdraw();
    }
  }

  /** Installs the definition. Gives the time from then to the last write, and from the first write to the last. */
  async migrate(serve: Serve) {
    const call = createCaller({ ...serve.direct, token: this.cluster.tokens.admin });
    const written = async () =>
      Number(/^cozyschema_migration_writes_total.*"migrated"} (\d+)/m.exec(await call("GET", "/metrics"))?.[1] ?? 0);
    const goal = (await written()) + this.size;
    this.#eventsDue = (await this.#countEvents()) + this.size;
    const started = performance.now();
    await this.call("POST", DEFINITIONS, JSON.stringify(this.#definition));
    const deadline = started + 60_000 + 50 * this.size;
    let first: { left: number; at: number };
    for (let left = this.size; left > 0; left = goal - (await written())) {
      if (performance.now() > deadline) throw new Error(`${left} releases were not migrated`);
      if (left < this.size) first ??= { left, at: performance.now() };
      // Asking takes the server some time, so it is asked seldom but near the two ends.
      await delay(first ? 20 + left / 2 : 50);
    }
    const ended = performance.now();
    const whole = ended - started;
    // A tiny fleet is done between two questions, so its first write is never seen.
    return { whole, writing: first ? ((ended - first.at) * this.size) / first.left : whole };
  }

  /** Each migration leaves an event. They are sent one at a time, and must not slow down whatever is measured next. */
  async untilEventsAreOut() {
    const areOut = async () => (await this.#countEvents()) >= this.#eventsDue;
    await waitFor("the events", areOut, 60_000 + 50 * this.size);
  }

  async #countEvents() {
    const { items, metadata } = JSON.parse(await this.call("GET", "/api/v1/events?limit=1"));
    return items.length + (metadata.remainingItemCount ?? 0);
  }

  /** Removes the definition, so that no watch of ours slows a peer down. */
  async withdraw() {
    await this.call("DELETE", DEFINITIONS);
    const watched = /^apiserver_longrunning_requests.*resource="helmreleases".*verb="WATCH".* [1-9]/m;
    await waitFor("the watches to end", async () => !watched.test(await this.call("GET", "/metrics")));
  }

  untilServed() {
    return waitFor("the API", () => this.call("GET", `${APPLICATIONS}/db-0`));
  }
}
