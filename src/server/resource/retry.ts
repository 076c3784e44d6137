import { setTimeout as delay } from "node:timers/promises";
import { KubeError } from "../../kube/errors.js";
import type { Backend, NamespacedScope } from "../types.js";

const MAX_ATTEMPTS = 40;
const MAX_PAUSE_MS = 200;

const queues = new WeakMap<Backend, Map<string, Promise<unknown>>>();

/**
 * Runs a read and a write of one application, and again whenever another writer came between the two. Attempts on
 * the same application take turns, or a burst of patches would spend its time making each other fail.
 */
export async function retryOnConflict<T>(
  scope: NamespacedScope,
  name: string,
  readAndWrite: () => Promise<T>,
): Promise<T> {
  const queue = queues.get(scope.backend) ?? new Map<string, Promise<unknown>>();
  queues.set(scope.backend, queue);
  const key = `${scope.namespace}/${scope.definition.prefix}${name}`;
  const run = (): Promise<T> => retry(readAndWrite, scope.call.signal);
  const turn = (queue.get(key) ?? Promise.resolve()).then(run, run);
  queue.set(key, turn);
  try {
    return await turn;
  } finally {
    if (queue.get(key) === turn) queue.delete(key);
  }
}

async function retry<T>(readAndWrite: () => Promise<T>, signal: AbortSignal): Promise<T> {
  for (let attempts = 1; ; attempts++) {
    try {
      return await readAndWrite();
    } catch (error) {
      if (!isLostRace(error) || attempts === MAX_ATTEMPTS || signal.aborted) throw error;
      await delay(Math.random() * Math.min(2 ** attempts, MAX_PAUSE_MS));
    }
  }
}

/** A conflict that the store reported, as opposed to a precondition of the caller's that does not hold. */
function isLostRace(error: unknown): boolean {
  return error instanceof KubeError && error.reason === "Conflict" && error.cause instanceof KubeError;
}
