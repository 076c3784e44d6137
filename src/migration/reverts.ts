import { generationOf } from "../apimachinery/metadata.js";
import type { Values } from "../values/value.js";

const FIRST_WAIT_MS = 5000;
const MAX_WAIT_MS = 60 * 60_000;
/** After a migration that lasts this long, the waits start short again. */
const RESET_AFTER_MS = 2 * MAX_WAIT_MS;

/** Our last migration of a release, by which we notice that another writer has undone it. */
export interface LastWrite {
  to: string;
  generation: number;
  at: number;
  /** How many of the migrations before it were undone. */
  reverts: number;
  /** Set once this write is known to be undone. */
  retryAt?: number;
}

export function recordWrite(previous: LastWrite | undefined, release: Values, to: string): LastWrite {
  const reverts = previous?.to === to ? previous.reverts : 0;
  return { to, generation: generationOf(release), at: performance.now(), reverts };
}

/** How long a release that needs migrating to `to` must still be left alone. Each revert makes that four times as long. */
export function backOffMs(written: LastWrite | undefined, release: Values, to: string): number {
  // A generation that is not later than our write comes from a watch that has yet to show the write.
  if (written?.to !== to || generationOf(release) <= written.generation) return 0;
  const now = performance.now();
  if (written.retryAt === undefined) {
    if (now - written.at > RESET_AFTER_MS) written.reverts = 0;
    const waitMs = Math.min(FIRST_WAIT_MS * 4 ** written.reverts, MAX_WAIT_MS);
    written.retryAt = now + waitMs;
    written.reverts++;
  }
  return Math.max(0, written.retryAt - now);
}
