import { stringAt } from "../values/path.js";
import type { Values } from "../values/value.js";
import { hasStatus } from "./errors.js";
import { listPages, type ListerWatcher } from "./source.js";
import { sleep } from "./time.js";
import type { Query } from "./types.js";

const FIRST_BACKOFF_MS = 100;
const MAX_BACKOFF_MS = 3000;
/** A watch that ends sooner than this is a failure in disguise, and the next one must wait. */
const HEALTHY_WATCH_MS = 1000;
const WATCH_SECONDS = 300;

export interface InformerOptions<T> {
  source: ListerWatcher;
  /** `labelSelector`, `fieldSelector`, and `limit` for the size of a page. */
  query?: Query | undefined;
  /** What to hold in memory for an object. Nothing counts as if the object did not exist. */
  keep: (object: Values) => T | undefined;
  /**
   * Called once `items` shows the change, also for the first list. `current` is absent when the object is gone. For a
   * change that the watch has brought, `object` is what `keep` was given.
   */
  onChange?: (key: string, current: T | undefined, previous: T | undefined, object?: Values) => void;
  /** Told of each failure, and of anything that `keep` or `onChange` throws. The informer carries on. */
  onError?: (error: unknown) => void;
  /** Treats a kind that the cluster does not serve as empty, and keeps looking for it. */
  isOptional?: boolean;
  signal: AbortSignal;
}

export interface Informer<T> {
  /** By `objectKey`. During an outage it holds what was last seen, and it never shows half of a list. */
  readonly items: ReadonlyMap<string, T>;
  /** Whether the first list is in. */
  readonly isSynced: boolean;
  /** Resolves once the first list is in, or the informer has stopped without it. Never rejects. */
  readonly synced: Promise<void>;
  /** Resolves after `signal` aborts, when no callback will run again. */
  readonly stopped: Promise<void>;
}

/** `namespace/name`, or the name alone of a cluster-scoped object. */
export function objectKey(object: Values): string {
  const namespace = stringAt(object, "metadata", "namespace");
  return (namespace ? `${namespace}/` : "") + (stringAt(object, "metadata", "name") ?? "");
}

/** Mirrors a collection in memory, through every failure, until `signal` aborts. */
export function startInformer<T>(options: InformerOptions<T>): Informer<T> {
  return new ListWatchInformer(options);
}

class ListWatchInformer<T> implements Informer<T> {
  readonly items = new Map<string, T>();
  readonly synced: Promise<void>;
  readonly stopped: Promise<void>;
  isSynced = false;
  readonly #options: InformerOptions<T>;
  /** The resourceVersion of each item, by which a new list tells what has changed. */
  #versions = new Map<string, string>();
  /** Where the next watch starts; absent when a list must come first. */
  #position: string | undefined;

  constructor(options: InformerOptions<T>) {
    this.#options = options;
    let markSynced = (): void => {};
    this.synced = new Promise((resolve) => (markSynced = resolve));
    // A later start lets callbacks refer to the informer that is being created.
    this.stopped = Promise.resolve()
      .then(() => this.#run(markSynced))
      .finally(markSynced);
  }

  async #run(markSynced: () => void): Promise<void> {
    const { signal, onError, isOptional } = this.#options;
    let backoff = FIRST_BACKOFF_MS;
    while (!signal.aborted) {
      let watchedSince = Infinity;
      try {
        if (this.#position === undefined) await this.#list();
        markSynced();
        watchedSince = performance.now();
        await this.#watch();
      } catch (error) {
        if (signal.aborted) return;
        // 410: the position is too old. 504: it is ahead of a server that was restored. 404: the kind is gone.
        if (hasStatus(error, 404, 410, 504)) this.#position = undefined;
        if (isOptional && hasStatus(error, 404)) {
          this.#replace(new Map(), new Map());
          markSynced();
        } else if (!hasStatus(error, 410)) onError?.(error);
      }
      if (performance.now() - watchedSince >= HEALTHY_WATCH_MS) backoff = FIRST_BACKOFF_MS;
      await sleep(backoff * (0.5 + Math.random() / 2), signal);
      backoff = Math.min(backoff * 2, MAX_BACKOFF_MS);
    }
  }

  async #list(): Promise<void> {
    const { source, query = {}, signal } = this.#options;
    const items = new Map<string, T>();
    const versions = new Map<string, string>();
    let position: string | undefined;
    for await (const page of listPages(source, { query, signal })) {
      signal.throwIfAborted();
      position ??= stringAt(page.metadata, "resourceVersion");
      for (const object of page.items) {
        const key = objectKey(object);
        const version = resourceVersionOf(object);
        const item = this.#versions.get(key) === version ? this.items.get(key) : this.#keep(object);
        if (item === undefined) continue;
        items.set(key, item);
        versions.set(key, version);
      }
    }
    this.#position = position;
    this.#replace(items, versions);
  }

  #replace(items: Map<string, T>, versions: Map<string, string>): void {
    const before = { items: new Map(this.items), versions: this.#versions };
    this.items.clear();
    for (const [key, item] of items) this.items.set(key, item);
    this.#versions = versions;
    this.isSynced = true;
    for (const key of new Set([...before.items.keys(), ...items.keys()])) {
      if (before.versions.get(key) !== versions.get(key)) this.#notify(key, items.get(key), before.items.get(key));
    }
  }

  async #watch(): Promise<void> {
    const { source, signal } = this.#options;
    const query = {
      ...this.#options.query,
      limit: undefined,
      resourceVersion: this.#position,
      allowWatchBookmarks: "true",
      timeoutSeconds: String(Math.round(WATCH_SECONDS * (1 + Math.random()))),
    };
    for await (const { type, object } of await source.watch({ query, signal })) {
      if (signal.aborted) return;
      this.#position = resourceVersionOf(object);
      if (type === "BOOKMARK") continue;
      const key = objectKey(object);
      const previous = this.items.get(key);
      const current = type === "DELETED" ? undefined : this.#keep(object);
      if (current === undefined) {
        this.items.delete(key);
        this.#versions.delete(key);
      } else {
        this.items.set(key, current);
        this.#versions.set(key, this.#position);
      }
      if (current !== undefined || previous !== undefined) this.#notify(key, current, previous, object);
    }
  }

  #keep(object: Values): T | undefined {
    try {
      return this.#options.keep(object);
    } catch (error) {
      this.#options.onError?.(error);
      return undefined;
    }
  }

  #notify(key: string, current: T | undefined, previous: T | undefined, object?: Values): void {
    try {
      this.#options.onChange?.(key, current, previous, object);
    } catch (error) {
      this.#options.onError?.(error);
    }
  }
}

export function resourceVersionOf(object: Values): string {
  return stringAt(object, "metadata", "resourceVersion") ?? "";
}
