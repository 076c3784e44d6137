import { setMaxListeners } from "node:events";
import { isDeepStrictEqual } from "node:util";
import type { Definition } from "../definitions/types.js";
import { hasStatus, KubeError } from "../kube/errors.js";
import { type Informer, objectKey, startInformer } from "../kube/informer.js";
import { formatLabelSelector, type LabelSelector } from "../kube/selectors.js";
import { sleep } from "../kube/time.js";
import type { ChartVersions } from "../releases/chart-version.js";
import { belongsTo, releaseSelector } from "../releases/identity.js";
import { PAUSE_AFTER_FAILURE_MS } from "../releases/mirrored-store.js";
import type { ReleaseStore } from "../releases/store.js";
import { groupBy } from "../host/group-by.js";
import { stringAt } from "../values/path.js";
import { isEqual, type Values } from "../values/value.js";
import { pauseOf } from "./controls.js";
import { applyMove, type Move } from "./move.js";
import type { MigrationObserver } from "./observer.js";
import type { MigrationLimits, Pace } from "./limits.js";
import { PackedRelease } from "../releases/packed-release.js";
import { WorkQueue } from "./queue.js";
import { conversionAfterEdits } from "./record/fields.js";
import { readRecord, withRecord } from "./record/record.js";
import { backOffMs, recordWrite } from "./reverts.js";
import { assess, countedVersion, type MigrationState, type Permissions } from "./state.js";
import { type Standing, standingOf } from "./summary.js";
import { findFailures, TrackedRelease } from "./tracked-release.js";
import { getsVerdicts, wasFailing } from "./verdict.js";
import { Window } from "./window.js";
import { changeRelease, describeRefusal } from "./write.js";

/** A kind with one version has nothing to migrate, and reads its chart only to tell when that is ahead. */
const CHART_POLL_MS = { severalVersions: 1000, oneVersion: 3000 };
/** Spreads the reads when every release has a source of its own. */
const CHART_POLL_PER_SOURCE_MS = 100;
const FIRST_RETRY_MS = 200;
const MAX_RETRY_MS = { refused: 5 * 60_000, failed: 10_000 };
/** After so many failures in a row, a release no longer keeps the migrator from counting as settled. */
const PROMPT_RETRIES = 5;
/** Node's timers take no longer a wait than 24 days. */
const MAX_TIMER_MS = 24 * 3600_000;

export interface KindOptions extends Permissions {
  definition: Definition;
  store: ReleaseStore;
  charts: ChartVersions;
  group: string;
  limits: MigrationLimits;
  pace: Pace;
  observer: MigrationObserver;
  namespace?: string | undefined;
  selector?: LabelSelector | undefined;
  /** Resolves when the migrator of the kind's previous form has made its last write, which the window must count. */
  predecessor?: Promise<unknown> | undefined;
}

/**
 * The controller of one kind: it migrates each release to the version that it belongs in, and keeps it there until it
 * is stopped. A change to the definition replaces the migrator.
 */
export class KindMigrator {
  readonly definition: Definition;
  readonly window: Window;
  /** Whether this migrator has paused itself. */
  isHalted = false;
  readonly #options: KindOptions;
  readonly #stop = new AbortController();
  readonly #watch: Informer<PackedRelease>;
  readonly #queue: WorkQueue;
  readonly #releases = new Map<string, TrackedRelease>();
  readonly #startedAt = Date.now();
  /** Whether a failure has come in since the failures were last counted. */
  #hasNewFailure = false;
  #watchFailedAt = -Infinity;

  constructor(options: KindOptions) {
    const { definition, store, group, namespace, limits, observer, predecessor } = options;
    this.definition = definition;
    this.window = new Window(limits.window);
    this.#options = options;
    this.#queue = new WorkQueue(
      limits.concurrency,
      (key) => this.#reconcile(key),
      () => this.#fillWindow(),
    );
    setMaxListeners(0, this.#stop.signal);
    this.#watch = startInformer({
      source: {
        list: (selection) => Promise.resolve(predecessor).then(() => store.list({ ...selection, namespace })),
        watch: (selection) => store.watch({ ...selection, namespace }),
      },
      query: {
        labelSelector: formatLabelSelector([...releaseSelector(definition, group), ...(options.selector ?? [])]),
      },
      keep: (release) => (belongsTo(release, definition, group) ? new PackedRelease(release) : undefined),
      onChange: (key, current, _previous, release) =>
        current === undefined ? this.#forget(key) : this.#track(key, release ?? current.unpack()),
      onError: (error) => {
        this.#watchFailedAt = performance.now();
        observer.failed(definition, error);
      },
      signal: this.#stop.signal,
    });
    void this.#pollCharts();
  }

  get isSynced(): boolean {
    return this.#watch.isSynced;
  }

  get releases(): TrackedRelease[] {
    return [...this.#releases.values()];
  }

  get standings(): Standing[] {
    return this.releases.map(({ standing }) => standing);
  }

  /** Whether everything has been written that can be, unless someone steps in. Flux may still have to answer. */
  get isSettled(): boolean {
    if (!this.isSynced || !this.#queue.isIdle) return false;
    const isBusy = ({ isWatchBehind, failedWrites }: TrackedRelease): boolean =>
      isWatchBehind || (failedWrites > 0 && failedWrites <= PROMPT_RETRIES);
    const isOverdue = (key: string): boolean => this.#releases.get(key)?.standing.state === "overdue";
    return !this.releases.some(isBusy) && (!this.window.hasWaiting || [...this.window.inside].every(isOverdue));
  }

  /** A release as the watch last showed it, unless the watch has failed lately and may be far behind. */
  find(key: string): Values | undefined {
    const isHealthy = performance.now() - this.#watchFailedAt > PAUSE_AFTER_FAILURE_MS;
    return isHealthy ? this.#watch.items.get(key)?.unpack() : undefined;
  }

  /** Resolves once no write is under way. */
  async stop(): Promise<void> {
    this.#stop.abort();
    await Promise.all([this.#queue.stop(), this.#watch.stopped]);
  }

  /** Takes in a release from the watch. Its verdict counts at once, before any other release has its turn. */
  #track(key: string, release: Values): void {
    let tracked = this.#releases.get(key);
    const before = tracked?.upgrade;
    if (tracked !== undefined && tracked.uid === stringAt(release, "metadata", "uid")) {
      tracked.update(release);
    } else {
      tracked = new TrackedRelease(this.definition, release);
      this.#releases.set(key, tracked);
    }

    const { upgrade, countedVerdict } = tracked;
    if (tracked.awaitsVerdict) this.window.occupy(key);
    this.window.setSuccess(key, countedVerdict === "ready");
    if (countedVerdict === "failed" && before?.verdict !== "failed") this.#hasNewFailure = true;
    const isNewUpgrade = upgrade !== undefined && upgrade.at !== before?.at && upgrade.at > this.#startedAt;
    if (isNewUpgrade && upgrade.cause === "edit") {
      this.#options.observer.migratedByEdit(this.definition, release, upgrade);
    }
    this.#queue.add(key);
  }

  #forget(key: string): void {
    this.#releases.delete(key);
    this.window.leave(key);
    this.window.setSuccess(key, false);
    this.#fillWindow();
  }

  async #reconcile(key: string): Promise<void> {
    const { definition, store, observer } = this.#options;
    const tracked = this.#releases.get(key);
    // If the watch has yet to show our last write, that event queues the key again.
    const known = tracked?.isWatchBehind ? undefined : this.#watch.items.get(key)?.unpack();
    if (tracked === undefined || known === undefined) return;
    try {
      const written = await changeRelease(store, known, (release) => this.#decide(tracked, release));
      if (written?.move !== undefined) {
        tracked.lastWrite = recordWrite(tracked.lastWrite, written.release, written.move.to);
        observer.migrated(definition, written.release, written.move);
      }
      tracked.failedWrites = 0;
      tracked.refusal = undefined;
    } catch (error) {
      if (!this.#stop.signal.aborted) this.#retry(tracked, known, error);
    }
  }

  /** What to write: the release's migration, or else whatever its record has yet to say. */
  async #decide(tracked: TrackedRelease, release: Values): Promise<{ release: Values; move?: Move } | undefined> {
    const { definition, group, pace } = this.#options;
    if (!belongsTo(release, definition, group)) return undefined;
    let move = await this.#nextMove(tracked, release);
    // The chart may change during the wait.
    if (move !== undefined && (await pace(this.#stop.signal))) move = await this.#nextMove(tracked, release);
    this.#stop.signal.throwIfAborted();
    if (move !== undefined) return { release: applyMove(definition, release, move), move };
    // Any write could wake the other writer. Our next migration replaces the record.
    if (tracked.standing.state === "contested") return undefined;

    const recorded = this.#withCurrentRecord(tracked, release);
    return recorded && { release: recorded };
  }

  /** The release with Flux's verdict and later edits noted in its record. Nothing if the record has them already. */
  #withCurrentRecord(tracked: TrackedRelease, release: Values): Values | undefined {
    const { definition } = this.#options;
    const record = readRecord(release);
    const isInRecordedVersion = record.upgrade?.to === countedVersion(definition.converter, release);
    const upgrade = record.upgrade?.at === tracked.upgrade?.at ? tracked.upgrade : record.upgrade;
    const conversion = conversionAfterEdits(definition.converter, release);
    const updated = { ...(conversion && { conversion }), ...(isInRecordedVersion && upgrade && { upgrade }) };
    return isEqual(updated, record) ? undefined : withRecord(release, updated);
  }

  /** Works out a release's state, and gives its move if that may be written now. */
  async #nextMove(tracked: TrackedRelease, release: Values): Promise<Move | undefined> {
    const key = objectKey(release);
    const state = await this.#assess(tracked, release);
    const move = state.kind === "pending" || state.kind === "blocked" ? state.move : undefined;
    if (move === undefined || move.isBack || !getsVerdicts(release)) {
      if (!tracked.awaitsVerdict) this.window.leave(key);
      return move;
    }
    return this.window.enter(key, { isFailing: wasFailing(release) }) ? move : undefined;
  }

  async #assess(tracked: TrackedRelease, release: Values): Promise<MigrationState> {
    const { definition, charts, setAside, redo } = this.#options;
    const key = objectKey(release);
    const chart = await charts.chartOf(definition, release);
    this.#countFailures();
    const isContested = (to: string): boolean => {
      const waitMs = backOffMs(tracked.lastWrite, release, to);
      if (waitMs > 0) this.#queue.addAfter(key, waitMs);
      return waitMs > 0;
    };
    const verdict = tracked.verdictFor(release);
    const memory = { isHalted: this.isHalted, verdict, refusal: tracked.refusal, isContested };
    const state = assess({ definition, release, chart, setAside, redo, memory });
    if (state.kind === "awaiting") this.#queue.addAfter(key, Math.min(state.dueAt - Date.now(), MAX_TIMER_MS));
    tracked.chart = chart;
    this.#report(tracked, release, state);
    return state;
  }

  #report(tracked: TrackedRelease, release: Values, state: MigrationState): void {
    const previous = tracked.standing;
    tracked.standing = standingOf(this.definition, release, state, tracked.verdictFor(release));
    if (tracked.standing.reason !== previous.reason && ["blocked", "held", "contested"].includes(state.kind)) {
      this.#options.observer.stuck(this.definition, release, tracked.standing);
    }
  }

  #retry(tracked: TrackedRelease, release: Values, error: unknown): void {
    const key = objectKey(release);
    // Anything but the API server's answer is a bug of ours, whose message may quote values.
    const refusal = error instanceof KubeError ? describeRefusal(error) : "cozyschema failed on it; see its log";
    // A refusal will not pass by itself, so it skips the prompt retries.
    if (refusal !== undefined) tracked.failedWrites = Math.max(tracked.failedWrites, PROMPT_RETRIES);
    tracked.failedWrites++;
    const longest = refusal === undefined ? MAX_RETRY_MS.failed : MAX_RETRY_MS.refused;
    this.#queue.addAfter(key, Math.min(FIRST_RETRY_MS * 2 ** (tracked.failedWrites - 1), longest));
    if (refusal !== undefined) {
      tracked.refusal = refusal;
      this.#report(tracked, release, { kind: "blocked", reason: refusal });
      // A write that only timed out may have been made, and keeps its place.
      if (!tracked.awaitsVerdict) this.window.leave(key);
    }
    // A release that was deleted meanwhile is about to leave the watch.
    if (!hasStatus(error, 404)) this.#options.observer.failed(this.definition, error, key);
  }

  #fillWindow(): void {
    if (!this.isSynced) return;
    for (const key of this.window.admit({ haveAllArrived: this.#queue.isIdle })) this.#queue.add(key);
  }

  #countFailures(): void {
    const { limits, observer } = this.#options;
    if (!this.#hasNewFailure || this.isHalted || limits.maxFailures === 0) return;
    this.#hasNewFailure = false;
    const failed = findFailures(this.#releases, limits.maxFailures);
    if (failed === undefined || pauseOf(this.definition) !== undefined) return;
    this.isHalted = true;
    observer.upgradesFail(this.definition, failed);
    for (const [key, { standing }] of this.#releases) if (standing.state === "pending") this.#queue.add(key);
  }

  /** Asks once for each source, and gives another turn to the releases whose chart is no longer the same. */
  async #pollCharts(): Promise<void> {
    const { definition, charts } = this.#options;
    const { signal } = this.#stop;
    const intervalMs = CHART_POLL_MS[definition.converter.versions.length > 1 ? "severalVersions" : "oneVersion"];
    for (let sources = 0; !signal.aborted;) {
      await sleep(intervalMs + sources * CHART_POLL_PER_SOURCE_MS, signal);
      const bySource = groupBy(this.#releases, ([, tracked]) => tracked.source);
      sources = bySource.size;
      for (const releases of bySource.values()) {
        const [firstKey = ""] = releases[0] ?? [];
        const sample = this.#watch.items.get(firstKey)?.unpack();
        if (sample === undefined || signal.aborted) continue;
        const chart = await charts.chartOf(definition, sample);
        for (const [key, tracked] of releases) {
          if (tracked.chart !== undefined && !isDeepStrictEqual(tracked.chart, chart)) this.#queue.add(key);
        }
      }
    }
  }
}
