import { hasStatus } from "../kube/errors.js";
import { keyOf } from "../releases/identity.js";
import type { ReleaseStore } from "../releases/store.js";
import { withStored } from "../releases/stored.js";
import { mapAt } from "../values/path.js";
import { filterKeys, type Values } from "../values/value.js";
import type { Pace } from "./pace.js";
import type { MigrationState, Move } from "./state.js";

const MAX_CONFLICTS = 10;

export interface WriteContext {
  store: ReleaseStore;
  pace: Pace;
  signal: AbortSignal;
  /** Gives nothing for a release that is no longer ours. */
  assess: (release: Values) => Promise<MigrationState | undefined>;
}

/**
 * Migrates a release if it is pending, and gives what was written. The write is guarded by the resourceVersion, so
 * `known` may be stale: after a conflict everything is worked out again from a fresh read.
 */
export async function migrateRelease(
  { store, pace, signal, assess }: WriteContext,
  known: Values,
): Promise<{ release: Values; move: Move } | undefined> {
  let release = known;
  let state = await assess(release);
  if (state?.kind !== "pending") return undefined;
  // The chart may have changed during the wait.
  if (await pace(signal)) state = await assess(release);

  for (let conflicts = 0; state?.kind === "pending"; conflicts++) {
    signal.throwIfAborted();
    try {
      return { release: await store.update(updateOf(release, state.move)), move: state.move };
    } catch (error) {
      if (!hasStatus(error, 409) || conflicts === MAX_CONFLICTS) throw error;
    }
    release = await store.get(keyOf(release));
    state = await assess(release);
  }
  return undefined;
}

function updateOf(release: Values, { stored }: Move): Values {
  // The API server keeps its own managed fields and status when an update has none.
  const metadata = filterKeys(mapAt(release, "metadata"), (key) => key !== "managedFields");
  return withStored({ ...filterKeys(release, (key) => key !== "status"), metadata }, stored);
}

/** Why a write was refused, if trying again soon cannot help. The server's own message may quote values. */
export function describeRefusal(error: unknown): string | undefined {
  if (!hasStatus(error, 400, 403, 413, 422)) return undefined;
  const cause = /admission webhook "[^"]+"|ValidatingAdmissionPolicy '[^']+'|User "[^"]+" cannot \w+/.exec(
    error.message,
  );
  return `the API server refused the write: ${error.statusCode} ${error.reason}${cause ? ` (${cause[0]})` : ""}`;
}
