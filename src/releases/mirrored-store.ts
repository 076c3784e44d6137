import { LRUCache } from "lru-cache";
import { type Informer, objectKey, startInformer, resourceVersionOf } from "../kube/informer.js";
import { formatLabelSelector } from "../kube/selectors.js";
import type { Values } from "../values/value.js";
import { groupSelector } from "./identity.js";
import { PackedRelease } from "./packed-release.js";
import type { ReleaseKey, ReleaseStore } from "./store.js";

/** Few clients ask for such reads, so the memory and the watch are given back once they stop. */
const IDLE_MS = 10 * 60_000;
/** Each start lists every release, which a cluster that is in trouble must not be asked for on each read. */
export const PAUSE_AFTER_FAILURE_MS = 30_000;
/** A watch is behind on a write for a moment only, so few of them need to be remembered. */
const REMEMBERED_WRITES = 1000;

/** The releases that the migration controller holds in memory. */
export interface WatchedReleases {
  /** Whether this replica is the one that migrates, and so watches the releases of every kind. */
  readonly isWatching: boolean;
  /** By `namespace/name`. Nothing, if the release is unknown or its watch has failed lately. */
  find(key: string): Values | undefined;
}

export interface MirroredStore extends ReleaseStore {
  recall(key: ReleaseKey): Values | undefined;
  /** Lets the controller's watches serve, so that the replica that migrates holds each release only once. */
  useWatchesOf(controller: WatchedReleases): void;
}

interface Mirror {
  releases: Informer<PackedRelease>;
  idle: NodeJS.Timeout;
  stop: () => void;
}

/**
 * Answers a `get` with `resourceVersion=0`, which accepts any form of a release, from a watch. Unless the controller has
 * one, the first such read starts it. What no watch holds is read from `store`, so a watch never causes a 404.
 */
export function withMirror(
  store: ReleaseStore,
  { group, signal }: { group: string; signal: AbortSignal },
): MirroredStore {
  let controller: WatchedReleases | undefined;
  let mirror: Mirror | undefined;
  let pausedUntil = 0;
  const writtenVersions = new LRUCache<string, number>({ max: REMEMBERED_WRITES });
  signal.addEventListener("abort", () => mirror?.stop());

  function start(): Mirror {
    const stopping = new AbortController();
    const stop = (): void => {
      if (stopping.signal.aborted) return;
      stopping.abort();
      clearTimeout(idle);
      mirror = undefined;
    };
    const idle = setTimeout(stop, IDLE_MS);
    const query = { labelSelector: formatLabelSelector(groupSelector(group)) };
    // A watch that fails would fall further and further behind. The store itself then tells the caller what is wrong.
    const onError = (): void => {
      pausedUntil = performance.now() + PAUSE_AFTER_FAILURE_MS;
      stop();
    };
    const keep = (release: Values): PackedRelease => new PackedRelease(release);
    const releases = startInformer({ source: store, query, keep, onError, signal: stopping.signal });
    return { releases, idle, stop };
  }

  function keepWatching(): void {
    if (controller?.isWatching) return mirror?.stop();
    if (signal.aborted || performance.now() < pausedUntil) return;
    mirror ??= start();
    mirror.idle.refresh();
  }

  function recall({ namespace, name }: ReleaseKey): Values | undefined {
    const key = `${namespace}/${name}`;
    const release = controller?.find(key) ?? mirror?.releases.items.get(key)?.unpack();
    const isBehindOurWrite =
      release !== undefined && Number(resourceVersionOf(release)) < (writtenVersions.get(key) ?? 0);
    return isBehindOurWrite ? undefined : release;
  }

  return {
    ...store,
    recall,
    useWatchesOf: (watched) => void (controller = watched),
    async get(key, query) {
      if (query?.resourceVersion !== "0") return store.get(key, query);
      keepWatching();
      return recall(key) ?? store.get(key, query);
    },
    async update(release, options) {
      const stored = await store.update(release, options);
      writtenVersions.set(objectKey(stored), Number(resourceVersionOf(stored)));
      return stored;
    },
  };
}
