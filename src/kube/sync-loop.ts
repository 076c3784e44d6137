import { sleep } from "./time.js";

const USUAL_PERIOD_MS = 30_000;
const FIRST_RETRY_MS = 500;

export interface SyncLoop {
  /** Asks for a run soon. Requests that arrive during a run lead to one more. */
  request: () => void;
}

/** Runs a task now, on request and periodically, one run at a time. A run that fails is repeated sooner. */
export function startSyncLoop(
  task: () => Promise<void>,
  onError: (error: unknown) => void,
  signal: AbortSignal,
  { periodMs = USUAL_PERIOD_MS, maxRetryMs = periodMs }: { periodMs?: number; maxRetryMs?: number } = {},
): SyncLoop {
  let wake = new AbortController();
  signal.addEventListener("abort", () => wake.abort());

  async function run(): Promise<void> {
    for (let failures = 0; !signal.aborted;) {
      wake = new AbortController();
      try {
        await task();
        failures = 0;
      } catch (error) {
        failures++;
        onError(error);
      }
      const pause = failures === 0 ? periodMs : Math.min(FIRST_RETRY_MS * 2 ** (failures - 1), maxRetryMs);
      await sleep(pause, wake.signal);
    }
  }
  void run();
  return { request: () => wake.abort() };
}

/** Lets every task end before it throws the first failure, so that a run leaves nothing under way. */
export async function finishAll(tasks: Promise<unknown>[]): Promise<void> {
  for (const outcome of await Promise.allSettled(tasks)) if (outcome.status === "rejected") throw outcome.reason;
}
