// A write starts from the release that a watch holds, which spares it a read. If the watch is behind, storing fails with
// a conflict and the write starts again. A write that stores nothing, because it changes nothing or is refused, has no
// such proof, and reads the release after all. kube-apiserver does the same with its watch cache: see `GuaranteedUpdate`
// in https://github.com/kubernetes/apiserver/blob/v0.35.0/pkg/storage/etcd3/store.go

import { kubeError, STALE_OBJECT, unlessNotFound } from "../../kube/errors.js";
import { resourceVersionOf } from "../../kube/informer.js";
import { getRelease, holdsKind, storeFailure } from "../resource/releases.js";
import type { NamespacedScope } from "../types.js";
import { fitsMainThread } from "../work/work.js";
import type { WriteTarget } from "./change.js";

/**
 * The release as the watch holds it, if it does. A large one is not offered: should it be stale, converting it twice
 * would cost more than many reads.
 */
export function watchedTarget(scope: NamespacedScope, name: string): WriteTarget | undefined {
  const { backend, definition, namespace } = scope;
  const release = backend.store.recall?.({ namespace, name: definition.prefix + name });
  if (release === undefined || !holdsKind(scope, release) || !fitsMainThread(release)) return undefined;
  return { name, release, isNew: false, mayBeStale: true };
}

/** Fails with the conflict on which a write starts again, if its release has changed or gone since the watch showed it. */
export async function assertCurrent(scope: NamespacedScope, { name, release, mayBeStale }: WriteTarget): Promise<void> {
  if (!mayBeStale) return;
  const current = await unlessNotFound(getRelease(scope, name));
  if (current !== undefined && resourceVersionOf(current) === resourceVersionOf(release)) return;
  throw storeFailure(scope, name, kubeError({ code: 409, reason: "Conflict", message: STALE_OBJECT }));
}
