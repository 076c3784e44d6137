import type { MigrationLimits } from "./limits.js";

/** Without `--migration-window`, the window widens to this, and beyond it to a share of the successes. */
const USUAL_SIZE = 10;
const SUCCESSES_PER_PLACE = 4;

/**
 * How many releases may await Flux's verdict at once. It starts at 1 and gains a place with each success, up to `limit`.
 * With no limit, it goes up to 10 or a quarter of the successes, whichever is more: 20 successes give 10, and 100 give 25.
 */
export function windowSize(successes: number, limit: MigrationLimits["window"]): number {
  if (limit === 0) return Infinity;
  return Math.min(1 + successes, limit ?? Math.max(USUAL_SIZE, Math.floor(successes / SUCCESSES_PER_PLACE)));
}

/** Limits the releases of a kind that are migrated, or about to be, and that Flux has yet to answer for. */
export class Window {
  readonly #limit: MigrationLimits["window"];
  readonly #inside = new Set<string>();
  readonly #successes = new Set<string>();
  readonly #waiting = new Set<string>();
  /** A release that is failing already would keep the others waiting for a verdict that proves nothing. */
  readonly #waitingAndFailing = new Set<string>();

  constructor(limit: MigrationLimits["window"]) {
    this.#limit = limit;
  }

  get size(): number {
    return windowSize(this.#successes.size, this.#limit);
  }

  /** The releases that have a place. */
  get inside(): ReadonlySet<string> {
    return this.#inside;
  }

  get hasWaiting(): boolean {
    return this.#waiting.size + this.#waitingAndFailing.size > 0;
  }

  /** Whether a release may be written now. If not, it is in line, and `admit` will name it when its turn has come. */
  enter(key: string, { isFailing }: { isFailing: boolean }): boolean {
    const mayEnterNow = this.#limit === 0 || (!isFailing && this.#waiting.size === 0 && this.#inside.size < this.size);
    if (mayEnterNow || this.#inside.has(key)) this.occupy(key);
    else (isFailing ? this.#waitingAndFailing : this.#waiting).add(key);
    return this.#inside.has(key);
  }

  /** Gives a place to a release, whether or not there is room. That is for one which has been written already. */
  occupy(key: string): void {
    this.leave(key);
    this.#inside.add(key);
  }

  /** Frees a release's place, in the window or in line. */
  leave(key: string): void {
    for (const place of [this.#inside, this.#waiting, this.#waitingAndFailing]) place.delete(key);
  }

  setSuccess(key: string, isSuccess: boolean): void {
    if (isSuccess) this.#successes.add(key);
    else this.#successes.delete(key);
  }

  /**
   * Gives the free places to those in line, and names them. `haveAllArrived` says that no other is about to join it.
   */
  admit({ haveAllArrived }: { haveAllArrived: boolean }): string[] {
    const admitted: string[] = [];
    for (const line of haveAllArrived ? [this.#waiting, this.#waitingAndFailing] : [this.#waiting]) {
      for (const key of line) {
        if (this.#inside.size >= this.size) return admitted;
        this.occupy(key);
        admitted.push(key);
      }
    }
    return admitted;
  }
}
