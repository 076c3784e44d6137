import { type Informer, startInformer } from "../kube/informer.js";
import { formatLabelSelector } from "../kube/selectors.js";
import { pack, type Packed, unpack } from "../values/packed.js";
import { mapAt } from "../values/path.js";
import { filterKeys, type Values } from "../values/value.js";
import { groupSelector } from "./identity.js";
import type { ReleaseKey, ReleaseStore } from "./store.js";

/** Few clients ask for such reads, so the memory and the watch are given back once they stop. */
const IDLE_MS = 10 * 60_000;
/** Each start lists every release, which a cluster that is in trouble must not be asked for on each read. */
const PAUSE_AFTER_FAILURE_MS = 30_000;

interface Mirror {
  releases: Informer<Packed>;
  idle: NodeJS.Timeout;
  stop: () => void;
}

/**
 * Answers a `get` with `resourceVersion=0`, which accepts any form of a release, from a watch of the group's releases.
 * The first such read starts the watch. What it does not hold is read from `store`, so it never causes a 404.
 */
export function withMirror(
  store: ReleaseStore,
  { group, signal }: { group: string; signal: AbortSignal },
): ReleaseStore {
  let mirror: Mirror | undefined;
  let pausedUntil = 0;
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
    const releases = startInformer({ source: store, query, keep: slim, onError, signal: stopping.signal });
    return { releases, idle, stop };
  }

  function recall({ namespace, name }: ReleaseKey): Values | undefined {
    if (performance.now() < pausedUntil) return undefined;
    mirror ??= start();
    mirror.idle.refresh();
    const packed = mirror.releases.items.get(`${namespace}/${name}`);
    return packed === undefined ? undefined : unpack(packed);
  }

  return {
    ...store,
    async get(key, query) {
      return (query?.resourceVersion === "0" && !signal.aborted ? recall(key) : undefined) ?? store.get(key, query);
    },
  };
}

/** No reader of an application sees the release's own managed fields, which are much of its size. */
function slim(release: Values): Packed {
  return pack({ ...release, metadata: filterKeys(mapAt(release, "metadata"), (key) => key !== "managedFields") });
}
