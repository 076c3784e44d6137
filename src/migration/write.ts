import { hasStatus } from "../kube/errors.js";
import { keyOf } from "../releases/identity.js";
import type { ReleaseStore } from "../releases/store.js";
import type { Values } from "../values/value.js";

const MAX_CONFLICTS = 10;

/**
 * Stores what `change` makes of a release, unless that is nothing. The write is guarded by the resourceVersion, so
 * `known` may be stale: after a conflict, `change` is asked again with a fresh read.
 */
export async function changeRelease<T extends { release: Values }>(
  store: ReleaseStore,
  known: Values,
  change: (release: Values) => Promise<T | undefined> | T | undefined,
): Promise<T | undefined> {
  for (let release = known, conflicts = 0; ; conflicts++) {
    const changed = await change(release);
    if (changed === undefined) return undefined;
    try {
      return { ...changed, release: await store.update(changed.release) };
    } catch (error) {
      if (!hasStatus(error, 409) || conflicts === MAX_CONFLICTS) throw error;
    }
    release = await store.get(keyOf(release));
  }
}

/** Why a write was refused, if trying again soon cannot help. The server's own message may quote values. */
export function describeRefusal(error: unknown): string | undefined {
  if (!hasStatus(error, 400, 403, 413, 422)) return undefined;
  const cause = /admission webhook "[^"]+"|ValidatingAdmissionPolicy '[^']+'|User "[^"]+" cannot \w+/.exec(
    error.message,
  );
  return `the API server refused the write: ${error.statusCode} ${error.reason}${cause ? ` (${cause[0]})` : ""}`;
}
