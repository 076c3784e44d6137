import { setTimeout as delay } from "node:timers/promises";
export interface MigrationLimits {
  /** Writes under way at once, for each kind. */
  concurrency: number;
  /** Writes a second, over all kinds. 0 is no limit. */
  rate: number;
  /** How many recent failures to upgrade pause a kind. 0 is never. */
  maxFailures: number;
  /** The most releases of a kind that may await Flux's verdict. 0 is no limit. Without it the limit grows. */
  window?: number | undefined;
}

export const DEFAULT_MIGRATION_LIMITS: MigrationLimits = { concurrency: 8, rate: 20, maxFailures: 3 };

/** Waits for the next turn to write, and tells whether that took any time. Rejects if `signal` aborts. */
export type Pace = (signal: AbortSignal) => Promise<boolean>;

/** Spaces turns evenly. A rate of 0 is no limit. */
export function createPace(perSecond: number): Pace {
  let nextTurn = 0;
  return async (signal) => {
    if (perSecond === 0) return false;
    const now = performance.now();
    const waitMs = nextTurn - now;
    nextTurn = Math.max(nextTurn, now) + 1000 / perSecond;
    if (waitMs < 1) return false;
    await delay(waitMs, undefined, { signal });
    return true;
  };
}
