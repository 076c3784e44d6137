import type { Piscina } from "piscina";
import { CozyschemaError } from "../../errors/errors.js";
import { clientLeft, tooManyRequests } from "../http/refusals.js";
import { MainThread } from "./main-thread.js";

export interface WorkLimits {
  /** A user has at most one at a time, so it takes this many users to make another wait. */
  threads: number;
  /** How long one job may run. */
  deadlineMs: number;
  /** The heap of one thread. */
  heapMegabytes: number;
  /** The `weightOf` the jobs that one user may have waiting. */
  maxWaitingWeight: number;
}

export const DEFAULT_WORK_LIMITS: WorkLimits = {
  threads: 2,
  deadlineMs: 15_000,
  heapMegabytes: 256,
  maxWaitingWeight: 32 * 1024 * 1024,
};

/** A thread that has had nothing to do for this long ends, which gives its memory back. */
const IDLE_MS = 10_000;

/**
 * Node gives a thread at its heap limit 16 MiB more in which to end, and V8 aborts the process beyond that. So one
 * collection must not move more into the old generation, and it moves at most a third of this.
 * See `Worker::NearHeapLimit` in https://github.com/nodejs/node/blob/main/src/node_worker.cc
 */
const YOUNG_MEGABYTES = 24;

interface PoolOptions {
  limits?: WorkLimits;
  /** The compiled form of `worker.ts`, where that is not beside this module. */
  workerUrl?: URL;
  signal: AbortSignal;
}

interface JobOptions {
  user: string;
  weight: number;
  /** A job whose client has left is dropped, or stopped if it runs. */
  signal: AbortSignal;
  /** The module whose default export takes the task, if that is not `worker.ts`. */
  module?: URL;
}

interface WaitingJob {
  weight: number;
  run: () => Promise<void>;
}

/** Worker threads that users take turns at. None starts before the first job. */
export class WorkerPool {
  /** Where cheap jobs run instead. */
  readonly mainThread = new MainThread();
  readonly #limits: WorkLimits;
  readonly #workerUrl: URL;
  /** The users who have jobs, in the order of their next turns. */
  readonly #queues = new Map<string, WaitingJob[]>();
  readonly #running = new Set<string>();
  #threads: Promise<Piscina> | undefined;

  constructor({ limits = DEFAULT_WORK_LIMITS, workerUrl, signal }: PoolOptions) {
    this.#limits = limits;
    this.#workerUrl = workerUrl ?? new URL("./worker.js", import.meta.url);
    signal.addEventListener("abort", () => void this.#threads?.then((threads) => threads.destroy()));
  }

  /** Fails with 429 if the user has too much waiting, and with `limit-exceeded` past the deadline or the heap. */
  run(task: unknown, { user, weight, signal, module = this.#workerUrl }: JobOptions): Promise<unknown> {
    const queue = this.#queues.get(user) ?? [];
    const waiting = queue.reduce((sum, job) => sum + job.weight, weight);
    if (queue.length > 0 && waiting > this.#limits.maxWaitingWeight) {
      return Promise.reject(tooManyRequests("too many of your large requests are waiting for their turn"));
    }
    return new Promise((resolve, reject) => {
      queue.push({ weight, run: () => this.#execute(task, module, signal).then(resolve, reject) });
      this.#queues.set(user, queue);
      this.#startTurns();
    });
  }

  #startTurns(): void {
    for (const [user, queue] of this.#queues) {
      if (this.#running.size >= this.#limits.threads) return;
      const job = this.#running.has(user) ? undefined : queue.shift();
      if (job === undefined) continue;
      this.#running.add(user);
      void job.run().then(() => this.#endTurn(user, queue));
    }
  }

  /** A user who has more jobs goes to the back of the line. */
  #endTurn(user: string, queue: WaitingJob[]): void {
    this.#running.delete(user);
    this.#queues.delete(user);
    if (queue.length > 0) this.#queues.set(user, queue);
    this.#startTurns();
  }

  async #execute(task: unknown, module: URL, client: AbortSignal): Promise<unknown> {
    const { deadlineMs, heapMegabytes } = this.#limits;
    const threads = await (this.#threads ??= this.#start());
    if (client.aborted) throw clientLeft();
    const stopping = new AbortController();
    const stop = (): void => stopping.abort();
    const deadline = setTimeout(stop, deadlineMs);
    client.addEventListener("abort", stop);
    try {
      return await threads.run(task, { filename: module.href, signal: stopping.signal });
    } catch (error) {
      if (client.aborted) throw clientLeft();
      if (stopping.signal.aborted) throw overLimit(`${deadlineMs / 1000} seconds`);
      throw isOutOfMemory(error) ? overLimit(`${heapMegabytes} MiB of memory`) : error;
    } finally {
      clearTimeout(deadline);
      client.removeEventListener("abort", stop);
    }
  }

  async #start(): Promise<Piscina> {
    const { Piscina } = await import("piscina");
    const threads = new Piscina({
      filename: this.#workerUrl.href,
      minThreads: 0,
      maxThreads: this.#limits.threads,
      idleTimeout: IDLE_MS,
      recordTiming: false,
      resourceLimits: { maxOldGenerationSizeMb: this.#limits.heapMegabytes, maxYoungGenerationSizeMb: YOUNG_MEGABYTES },
    });
    // A thread that fails between two jobs is replaced. Without a listener its error would end the process.
    return threads.on("error", () => {});
  }
}

function overLimit(limit: string): CozyschemaError {
  return new CozyschemaError("limit-exceeded", `the work takes more than the limit of ${limit}`);
}

function isOutOfMemory(error: unknown): boolean {
  return error instanceof Error && "code" in error && error.code === "ERR_WORKER_OUT_OF_MEMORY";
}
