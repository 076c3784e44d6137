import { setImmediate as nextTurn } from "node:timers/promises";

/** Works on keys in the order of their arrival. A key waits in line once, and is never worked on twice at a time. */
export class WorkQueue {
  readonly #waiting = new Set<string>();
  readonly #running = new Map<string, Promise<void>>();
  readonly #timers = new Map<string, NodeJS.Timeout>();
  readonly #work: (key: string) => Promise<void>;
  readonly #afterWork: () => void;
  readonly #concurrency: number;
  #isStopped = false;

  /** `work` must not reject. `afterWork` is called when a key no longer counts as being worked on. */
  constructor(concurrency: number, work: (key: string) => Promise<void>, afterWork = (): void => {}) {
    this.#afterWork = afterWork;
    this.#concurrency = concurrency;
    this.#work = work;
  }

  /** Whether nothing is in line or being worked on. Keys that are due later do not count. */
  get isIdle(): boolean {
    return this.#waiting.size + this.#running.size === 0;
  }

  add(key: string): void {
    if (this.#isStopped) return;
    this.#cancelTimer(key);
    this.#waiting.add(key);
    this.#startWork();
  }

  addAfter(key: string, delayMs: number): void {
    this.#cancelTimer(key);
    if (!this.#isStopped)
      this.#timers.set(
        key,
        setTimeout(() => this.add(key), delayMs),
      );
  }

  /** Resolves once the work that is under way has ended. */
  async stop(): Promise<void> {
    this.#isStopped = true;
    this.#waiting.clear();
    for (const key of this.#timers.keys()) this.#cancelTimer(key);
    await Promise.all(this.#running.values());
  }

  #cancelTimer(key: string): void {
    clearTimeout(this.#timers.get(key));
    this.#timers.delete(key);
  }

  #startWork(): void {
    for (const key of this.#waiting) {
      if (this.#running.size >= this.#concurrency) return;
      if (this.#running.has(key)) continue;
      this.#waiting.delete(key);
      this.#running.set(key, this.#run(key));
    }
  }

  async #run(key: string): Promise<void> {
    // Most keys need no I/O, and thousands of those in a row would keep the server from answering requests.
    await nextTurn();
    await this.#work(key);
    this.#running.delete(key);
    this.#afterWork();
    this.#startWork();
  }
}
