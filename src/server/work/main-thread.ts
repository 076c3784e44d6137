import { withCheckpoints } from "../../conversion/checkpoint.js";

/** A job that has run for this long is given up, and starts again on a worker. */
const MAX_JOB_MS = 50;
/** Shorter jobs are not counted: they take no longer than the handling of a request around them. */
const FREE_MS = 5;
/** How far a user may be over their share, in milliseconds of work, before their jobs go to workers. */
const MAX_DEBT_MS = 100;
/**
 * The share of the event loop's time that one user's counted jobs can have in the long run. A job of 20 ms is earned
 * back in 80.
 */
const USER_SHARE = 0.25;

class OutOfTime extends Error {}

/** Shares out the time of the event loop, so that a user's many jobs cannot do what one of them may not. */
export class MainThread {
  /** For each user, the moment at which they will have earned back the time that they have used. */
  readonly #paidOffAt = new Map<string, number>();

  /** The result of the work, or nothing if it has to be done on a worker instead. */
  tryToRun<T>(user: string, work: () => T): { result: T } | undefined {
    const started = performance.now();
    const debt = ((this.#paidOffAt.get(user) ?? started) - started) * USER_SHARE;
    if (debt > MAX_DEBT_MS) return undefined;
    const check = (): void => {
      if (performance.now() - started > MAX_JOB_MS) throw new OutOfTime();
    };
    try {
      return { result: withCheckpoints(check, work) };
    } catch (error) {
      if (isOutOfTime(error)) return undefined;
      throw error;
    } finally {
      this.#charge(user, performance.now() - started);
    }
  }

  #charge(user: string, milliseconds: number): void {
    if (milliseconds < FREE_MS) return;
    const now = performance.now();
    for (const [other, moment] of this.#paidOffAt) if (moment <= now) this.#paidOffAt.delete(other);
    this.#paidOffAt.set(user, (this.#paidOffAt.get(user) ?? now) + milliseconds / USER_SHARE);
  }
}

/** Code that turns any error into an answer must let this one through. */
export function isOutOfTime(error: unknown): boolean {
  return error instanceof OutOfTime;
}
