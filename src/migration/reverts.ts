import { stringAt, valueAt } from "../values/path.js";
import type { Values } from "../values/value.js";

const FIRST_WAIT_MS = 5000;
const MAX_WAIT_MS = 60 * 60_000;
/** A migration that lasts this long ends the dispute. */
const PEACE_MS = 2 * MAX_WAIT_MS;

interface Written {
  uid: string | undefined;
  to: string;
  generation: number;
  at: number;
  reverts: number;
  /** Set once this write is known to be undone. */
  retryAt?: number;
}

export function generationOf(release: Values): number {
  return Number(valueAt(release, "metadata", "generation"));
}

/** Notices when another writer undoes a migration, and waits four times as long before each next one. */
export class Reverts {
  readonly #written = new Map<string, Written>();
  readonly #now: () => number;

  constructor(now = () => performance.now()) {
    this.#now = now;
  }

  recordWrite(key: string, release: Values, to: string): void {
    const reverts = this.#find(key, release, to)?.reverts ?? 0;
    const uid = stringAt(release, "metadata", "uid");
    this.#written.set(key, { uid, to, generation: generationOf(release), at: this.#now(), reverts });
  }

  /** How long a release that needs migrating to `to` must still be left alone. */
  waitMs(key: string, release: Values, to: string): number {
    const written = this.#find(key, release, to);
    // A generation that is not later than our write comes from a watch that has yet to show the write.
    if (written === undefined || generationOf(release) <= written.generation) return 0;
    if (written.retryAt === undefined) {
      if (this.#now() - written.at > PEACE_MS) written.reverts = 0;
      written.retryAt = this.#now() + Math.min(FIRST_WAIT_MS * 4 ** written.reverts++, MAX_WAIT_MS);
    }
    return Math.max(0, written.retryAt - this.#now());
  }

  forget(key: string): void {
    this.#written.delete(key);
  }

  #find(key: string, release: Values, to: string): Written | undefined {
    const written = this.#written.get(key);
    return written?.to === to && written.uid === stringAt(release, "metadata", "uid") ? written : undefined;
  }
}
