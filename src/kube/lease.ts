import { randomUUID } from "node:crypto";
import { hostname } from "node:os";
import { canonicalJson } from "../values/json.js";
import { mapAt, stringAt, valueAt } from "../values/path.js";
import type { Values } from "../values/value.js";
import { hasStatus, unlessNotFound } from "./errors.js";
import { resourcePath } from "./paths.js";
import { sleep } from "./time.js";
import type { KubeClient } from "./types.js";

const DEFAULT_LEASE_SECONDS = 15;
/** As parts of the lease's duration: a leader that cannot renew stops with a third of it to spare. */
const RENEW_DEADLINE = 2 / 3;
const RETRY_PERIOD = 1 / 10;

export interface ElectionOptions {
  client: KubeClient;
  /** Of the Lease. */
  namespace: string;
  name: string;
  /**
   * Runs for each term as leader, and must end promptly once its signal aborts. The term lasts until then even if it
   * returns earlier. If it throws, the lease is given up and contested again.
   */
  lead: (signal: AbortSignal) => void | Promise<void>;
  onError?: (error: unknown) => void;
  /** A dead leader is replaced within 1.2 times this. */
  leaseSeconds?: number;
  signal: AbortSignal;
}

/** Takes part in an election until `signal` aborts. Resolves once `lead` has ended and the lease is given up. */
export async function runElection(options: ElectionOptions): Promise<void> {
  const { signal, onError, leaseSeconds = DEFAULT_LEASE_SECONDS } = options;
  const lease = new Lease(options, leaseSeconds);
  const deadlineMs = 1000 * leaseSeconds * RENEW_DEADLINE;
  const retryMs = 1000 * leaseSeconds * RETRY_PERIOD;
  const pause = (until: AbortSignal): Promise<void> => sleep(retryMs, until);

  /** Gives the time at which a successful attempt began: no rival can have seen it any earlier. */
  async function tryToHold(until: AbortSignal): Promise<number | undefined> {
    const began = performance.now();
    try {
      return (await withDeadline(deadlineMs / 2, until, (bound) => lease.take(bound))) ? began : undefined;
    } catch (error) {
      if (!until.aborted && !hasStatus(error, 409)) onError?.(error);
      return undefined;
    }
  }

  async function serveTerm(takenAt: number): Promise<void> {
    const term = new AbortController();
    const end = (): void => term.abort();
    const endAfter = (renewedAt: number): NodeJS.Timeout => setTimeout(end, renewedAt + deadlineMs - performance.now());
    let deadline = endAfter(takenAt);
    signal.addEventListener("abort", end);
    const work = (async () => options.lead(term.signal))().catch((error: unknown) => {
      if (!term.signal.aborted) onError?.(error);
      end();
    });
    await pause(term.signal);
    while (!term.signal.aborted) {
      const renewedAt = await tryToHold(term.signal);
      if (renewedAt !== undefined) {
        clearTimeout(deadline);
        deadline = endAfter(renewedAt);
      } else if (!lease.isOurs) {
        end();
      }
      await pause(term.signal);
    }
    clearTimeout(deadline);
    signal.removeEventListener("abort", end);
    await work;
  }

  const release = (): Promise<void> =>
    withDeadline(2 * retryMs, undefined, (bound) => lease.release(bound)).catch((error: unknown) => onError?.(error));

  while (!signal.aborted) {
    const takenAt = await tryToHold(signal);
    if (takenAt !== undefined && !signal.aborted) {
      await serveTerm(takenAt);
      await release();
    } else if (signal.aborted) {
      // The interrupted attempt may have won.
      await release();
    }
    await pause(signal);
  }
}

async function withDeadline<T>(
  ms: number,
  signal: AbortSignal | undefined,
  action: (bound: AbortSignal) => Promise<T>,
): Promise<T> {
  const bound = new AbortController();
  const abort = (): void => bound.abort();
  const timer = setTimeout(abort, ms);
  signal?.addEventListener("abort", abort);
  try {
    return await action(bound.signal);
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener("abort", abort);
  }
}

/** What one candidate knows of a Lease. Expiry is judged by this process's own clock, so clocks need not agree. */
class Lease {
  /** Whether we held the lease when it was last seen. */
  isOurs = false;
  readonly #identity = `${hostname()}_${randomUUID()}`;
  readonly #client: KubeClient;
  readonly #name: string;
  readonly #collection: string;
  readonly #path: string;
  readonly #seconds: number;
  /** The last record seen, and until when it is good if nobody renews it. */
  #seen = { record: "", expiresAt: 0 };

  constructor({ client, namespace, name }: ElectionOptions, seconds: number) {
    const address = { group: "coordination.k8s.io", version: "v1", plural: "leases", namespace };
    this.#client = client;
    this.#name = name;
    this.#collection = resourcePath(address);
    this.#path = resourcePath({ ...address, name });
    this.#seconds = seconds;
  }

  /** Acquires or renews the lease, unless a rival's hold on it is still good. */
  async take(signal: AbortSignal): Promise<boolean> {
    const current = await this.#read(signal);
    if (!this.isOurs && performance.now() < this.#seen.expiresAt) return false;
    const now = new Date().toISOString().replace("Z", "000Z");
    const spec: Values = { ...mapAt(current, "spec"), leaseDurationSeconds: this.#seconds, renewTime: now };
    if (stringAt(spec, "holderIdentity") !== this.#identity) {
      const leaseTransitions = current === undefined ? 0 : Number(spec.leaseTransitions ?? 0) + 1;
      Object.assign(spec, { holderIdentity: this.#identity, acquireTime: now, leaseTransitions });
    }
    const body = {
      apiVersion: "coordination.k8s.io/v1",
      kind: "Lease",
      metadata: { name: this.#name },
      ...current,
      spec,
    };
    if (current === undefined) await this.#client.request({ method: "POST", path: this.#collection, body, signal });
    else await this.#client.request({ method: "PUT", path: this.#path, body, signal });
    this.isOurs = true;
    return true;
  }

  async release(signal: AbortSignal): Promise<void> {
    const current = await this.#read(signal);
    if (current === undefined || !this.isOurs) return;
    const body = { ...current, spec: { ...mapAt(current, "spec"), holderIdentity: "" } };
    await this.#client.request({ method: "PUT", path: this.#path, body, signal });
    this.isOurs = false;
  }

  async #read(signal: AbortSignal): Promise<Values | undefined> {
    const current = await unlessNotFound(this.#client.request({ method: "GET", path: this.#path, signal }));
    // Deleting the Lease does not tell its holder to stop, so what was last seen still counts.
    if (current === undefined) return undefined;
    const holder = stringAt(current, "spec", "holderIdentity") ?? "";
    const record = canonicalJson(current.spec ?? null);
    if (record !== this.#seen.record) {
      const seconds = holder === "" ? 0 : Number(valueAt(current, "spec", "leaseDurationSeconds") ?? this.#seconds);
      this.#seen = { record, expiresAt: performance.now() + 1000 * seconds };
    }
    this.isOurs = holder === this.#identity;
    return current;
  }
}
