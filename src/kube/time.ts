import { setTimeout as delay } from "node:timers/promises";

/** A time as Kubernetes writes it, in UTC and whole seconds. An invalid date gives "". */
export function formatTime(date: Date): string {
  return Number.isNaN(date.getTime()) ? "" : `${date.toISOString().slice(0, -5)}Z`;
}

/** Waits, but no longer than until `signal` aborts. Never rejects. */
export function sleep(ms: number, signal: AbortSignal): Promise<void> {
  return delay(ms, undefined, { signal }).catch(() => {});
}
