import type { Query, WatchEvent } from "../kube/types.js";
import type { Values } from "../values/value.js";

export interface ReleaseKey {
  namespace: string;
  name: string;
}

export interface ReleaseSelection {
  /** Absent for all namespaces. */
  namespace?: string | undefined;
  /**
   * Kubernetes's list and watch parameters: `labelSelector`, `fieldSelector`, `limit`, `continue`, `resourceVersion`,
   * `resourceVersionMatch`, `allowWatchBookmarks` and `timeoutSeconds`.
   */
  query: Query;
  signal?: AbortSignal | undefined;
}

export interface ReleaseList {
  items: Values[];
  /** `resourceVersion`, and `continue` when there is more. */
  metadata: Values;
}

/**
 * Where HelmReleases live. Every implementation behaves as kube-apiserver does, finalizers and dry runs included, and
 * fails with the `KubeError` that it would give.
 */
export interface ReleaseStore {
  /** With a `resourceVersion`, any form that is not older will do, which spares etcd a read. */
  get(key: ReleaseKey, query?: { resourceVersion?: string | undefined }): Promise<Values>;
  /** A release as a watch last showed it, with no request. It may be out of date, and has only part of its status. */
  recall?(key: ReleaseKey): Values | undefined;
  list(selection: ReleaseSelection): Promise<ReleaseList>;
  watch(selection: ReleaseSelection): Promise<AsyncIterable<WatchEvent>>;
  create(release: Values, options?: { dryRun?: boolean }): Promise<Values>;
  /** Replaces the release if its `metadata.resourceVersion` is still current, and fails with 409 if not. */
  update(release: Values, options?: { dryRun?: boolean }): Promise<Values>;
  /** Takes Kubernetes's DeleteOptions. Returns the release if finalizers keep it, and nothing if it is gone. */
  delete(key: ReleaseKey, options?: Values): Promise<Values | undefined>;
}
