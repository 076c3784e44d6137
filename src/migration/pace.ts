import { setTimeout as delay } from "node:timers/promises";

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
