import { setMaxListeners } from "node:events";
import type { Definition } from "../definitions/types.js";
import { hasStatus, KubeError } from "../kube/errors.js";
import { type Informer, startInformer, versionOf } from "../kube/informer.js";
import { formatLabelSelector, type LabelSelector } from "../kube/selectors.js";
import { sleep } from "../kube/time.js";
import type { ChartVersions } from "../releases/chart-version.js";
import { belongsTo, releaseSelector } from "../releases/identity.js";
import type { ReleaseStore } from "../releases/store.js";
import type { Values } from "../values/value.js";
import { describePause, UPGRADES_FAILING } from "./controls.js";
import type { MigrationLimits } from "./limits.js";
import type { MigrationObserver } from "./observer.js";
import { describeOtherWriter } from "./other-writer.js";
import type { Pace } from "./pace.js";
import { PackedRelease } from "./packed-release.js";
import { WorkQueue } from "./queue.js";
import { Reverts } from "./reverts.js";
import { SeenCharts } from "./seen-charts.js";
import { assess, chartFor, type MigrationState, type Move } from "./state.js";
import { standingOf, Standings } from "./summary.js";
import { Upgrades } from "./upgrades.js";
import { describeRefusal, migrateRelease } from "./write.js";

const CHART_POLL_MS = 1000;
/** Spreads the reads when every release has a source of its own. */
const CHART_POLL_PER_SOURCE_MS = 100;
const FIRST_RETRY_MS = 200;
const MAX_RETRY_MS = { refused: 5 * 60_000, failed: 10_000 };
/** After so many failures in a row, a release no longer keeps the migrator from counting as settled. */
const PROMPT_RETRIES = 5;

export interface KindOptions {
  definition: Definition;
  store: ReleaseStore;
  charts: ChartVersions;
  group: string;
  limits: MigrationLimits;
  pace: Pace;
  observer: MigrationObserver;
  namespace?: string | undefined;
  selector?: LabelSelector | undefined;
  setAside?: boolean | undefined;
}

/** Brings the releases of one form of one definition to where they belong, and keeps them there until it is stopped. */
export class KindMigrator {
  readonly definition: Definition;
  readonly charts = new SeenCharts();
  /** A release that has not had its turn yet is judged by its stamp alone. */
  readonly standings: Standings;
  /** Whether this migrator has paused itself. */
  isHalted = false;
  readonly #options: KindOptions;
  readonly #stop = new AbortController();
  readonly #releases: Informer<PackedRelease>;
  readonly #queue: WorkQueue;
  /** The resourceVersion of each write of ours that has left nothing to do, until the watch shows it. */
  readonly #finalWrites = new Map<string, string>();
  readonly #failures = new Map<string, number>();
  readonly #reverts = new Reverts();
  readonly #upgrades: Upgrades;

  constructor(options: KindOptions) {
    const { definition, store, group, namespace, limits, observer } = options;
    this.definition = definition;
    this.standings = new Standings(definition);
    this.#options = options;
    this.#upgrades = new Upgrades(limits.maxFailures);
    this.#queue = new WorkQueue(limits.concurrency, (key) => this.#reconcile(key));
    setMaxListeners(0, this.#stop.signal);
    this.#releases = startInformer({
      source: {
        list: (selection) => store.list({ ...selection, namespace }),
        watch: (selection) => store.watch({ ...selection, namespace }),
      },
      query: {
        labelSelector: formatLabelSelector([...releaseSelector(definition, group), ...(options.selector ?? [])]),
      },
      keep: (release) => (belongsTo(release, definition, group) ? new PackedRelease(definition, release) : undefined),
      onChange: (key, release) => {
        if (release === undefined) this.standings.delete(key);
        else if (this.standings.get(key) === undefined) this.standings.set(key, release.presumed);
        this.#followUpgrade(key, release);
        this.#queue.add(key);
      },
      onError: (error) => observer.failed(definition, error),
      signal: this.#stop.signal,
    });
    if (definition.converter.versions.length > 1) void this.#pollCharts();
  }

  get isSynced(): boolean {
    return this.#releases.isSynced;
  }

  /** Whether everything that can be done now has been done. */
  get isSettled(): boolean {
    return this.isSynced && this.#queue.isIdle && [...this.#failures.values()].every((count) => count > PROMPT_RETRIES);
  }

  /** Resolves once no write is under way. */
  async stop(): Promise<void> {
    this.#stop.abort();
    await Promise.all([this.#queue.stop(), this.#releases.stopped]);
  }

  async #reconcile(key: string): Promise<void> {
    const { definition, store, pace, observer } = this.#options;
    const packed = this.#releases.items.get(key);
    if (packed === undefined) return this.#forget(key);
    const isOwnWrite = this.#finalWrites.get(key) === packed.resourceVersion;
    if (this.#finalWrites.delete(key) && isOwnWrite) return;
    const known = packed.unpack();
    try {
      const context = {
        store,
        pace,
        signal: this.#stop.signal,
        assess: (release: Values) => this.#assess(key, release),
      };
      const written = await migrateRelease(context, known);
      this.#failures.delete(key);
      if (written === undefined) return;
      const { release, move } = written;
      this.#reverts.recordWrite(key, release, move.to);
      if (!move.isBack) this.#upgrades.recordWrite(key, release);
      this.#followUpgrade(key, this.#releases.items.get(key));
      observer.migrated(definition, release, move);
      if ((await this.#assess(key, release))?.kind === "current") this.#finalWrites.set(key, versionOf(release));
    } catch (error) {
      if (!this.#stop.signal.aborted) this.#retry(key, known, error);
    }
  }

  async #assess(key: string, release: Values): Promise<MigrationState | undefined> {
    const { definition, charts, group, setAside } = this.#options;
    if (!belongsTo(release, definition, group)) return undefined;
    const situation = { definition, release, chart: await chartFor(charts, definition, release), setAside };
    this.charts.record(key, situation);
    let state = assess(situation);
    if (state.kind === "pending") state = this.#restrain(key, release, state.move) ?? state;
    // A write that keeps failing stays reported as such while it is tried again.
    if (state.kind !== "pending" || !this.#failures.has(key)) this.#record(key, release, state);
    return state;
  }

  #restrain(key: string, release: Values, { to, isBack }: Move): MigrationState | undefined {
    if (this.isHalted && !isBack) return { kind: "paused", reason: describePause(this.definition, UPGRADES_FAILING) };
    const waitMs = this.#reverts.waitMs(key, release, to);
    if (waitMs === 0) return undefined;
    this.#queue.addAfter(key, waitMs);
    const reason = `${describeOtherWriter(release)} undid the migration to ${to}; give it values in the shape of ${to}, with _version: ${to}`;
    return { kind: "contested", reason };
  }

  #record(key: string, release: Values, state: MigrationState): void {
    const standing = standingOf(this.definition, release, state);
    const isNews = standing.reason !== this.standings.get(key)?.reason;
    this.standings.set(key, standing);
    if (isNews && ["blocked", "held", "contested"].includes(state.kind)) {
      this.#options.observer.stuck(this.definition, release, standing);
    }
  }

  #retry(key: string, release: Values, error: unknown): void {
    // Anything but the API server's answer is a bug of ours, whose message may quote values.
    const refusal = error instanceof KubeError ? describeRefusal(error) : "cozyschema failed on it; see its log";
    const count = (this.#failures.get(key) ?? (refusal === undefined ? 0 : PROMPT_RETRIES)) + 1;
    this.#failures.set(key, count);
    this.#queue.addAfter(
      key,
      Math.min(FIRST_RETRY_MS * 2 ** (count - 1), MAX_RETRY_MS[refusal ? "refused" : "failed"]),
    );
    if (refusal !== undefined) this.#record(key, release, { kind: "blocked", reason: refusal });
    // A release that was deleted meanwhile is about to leave the watch.
    if (!hasStatus(error, 404)) this.#options.observer.failed(this.definition, error, key);
  }

  #forget(key: string): void {
    for (const memory of [this.standings, this.#failures, this.#finalWrites]) memory.delete(key);
    for (const memory of [this.#reverts, this.charts]) memory.forget(key);
  }

  #followUpgrade(key: string, release: PackedRelease | undefined): void {
    if (!this.#upgrades.awaits(key, release?.reportedGeneration ?? Infinity)) return;
    const failed = this.#upgrades.observe(key, release?.unpack());
    if (failed === undefined || this.isHalted) return;
    this.isHalted = true;
    this.#options.observer.upgradesFail(this.definition, failed);
  }

  async #pollCharts(): Promise<void> {
    const { signal } = this.#stop;
    for (let sources = 0; ;) {
      await sleep(CHART_POLL_MS + sources * CHART_POLL_PER_SOURCE_MS, signal);
      if (signal.aborted) return;
      const changed = await this.charts.findChanged(async (key) => {
        const release = signal.aborted ? undefined : this.#releases.items.get(key)?.unpack();
        return release && this.#options.charts.chartOf(this.definition, release);
      });
      for (const key of changed.keys) this.#queue.add(key);
      sources = changed.sources;
    }
  }
}
