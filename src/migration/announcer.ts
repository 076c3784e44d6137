import { annotateDefinition } from "../definitions/status.js";
import type { Definition } from "../definitions/types.js";
import { hasStatus } from "../kube/errors.js";
import { emitEvent, type KubeEvent } from "../kube/events.js";
import { sleep } from "../kube/time.js";
import type { KubeClient } from "../kube/types.js";
import type { Values } from "../values/value.js";
import { describePause, PAUSED_ANNOTATION, UPGRADES_FAILING } from "./controls.js";
import type { MigrationObserver } from "./observer.js";
import type { Standing } from "./summary.js";

const RETRY_MS = 2000;
const MAX_ATTEMPTS = 30;

/** Tells the cluster what needs an operator. Events go out one at a time, and outlast a restart of the API server. */
export class Announcer implements Pick<MigrationObserver, "stuck" | "upgradesFail"> {
  readonly #client: KubeClient;
  readonly #onError: (error: unknown) => void;
  readonly #closing = new AbortController();
  readonly #dropping = new AbortController();
  #events = Promise.resolve();
  #pauses = Promise.resolve();

  constructor(client: KubeClient, onError: (error: unknown) => void) {
    this.#client = client;
    this.#onError = onError;
  }

  stuck(_: Definition, release: Values, { state, reason: message = "" }: Standing): void {
    const { apiVersion = "", kind = "", metadata = {} } = release;
    const reason = state === "contested" ? "MigrationReverted" : "ManualMigrationRequired";
    this.#warn({ object: { apiVersion, kind, metadata }, reason, message, occasion: message });
  }

  upgradesFail(definition: Definition, releases: string[]): void {
    const pause = (): Promise<unknown> =>
      annotateDefinition(this.#client, definition.name, { [PAUSED_ANNOTATION]: UPGRADES_FAILING });
    this.#pauses = this.#pauses.then(() => this.#persist(pause));
    const message = `${describePause(definition, UPGRADES_FAILING)} (failing: ${releases.join(", ")})`;
    this.#warn({ object: definition.object, reason: "MigrationPaused", message, occasion: releases.join() });
  }

  /** Resolves once everything so far has been sent or has failed. Nothing is tried again after this. */
  async flush(): Promise<void> {
    this.#closing.abort();
    await Promise.all([this.#pauses, this.#events]);
  }

  /** Sends only the pauses. The next leader finds the same releases stuck, and emits their events. */
  async handOver(): Promise<void> {
    this.#dropping.abort();
    await this.flush();
  }

  #warn(event: Omit<KubeEvent, "type">): void {
    const { signal } = this.#dropping;
    const emit = async (): Promise<void> => {
      try {
        if (!signal.aborted) await emitEvent(this.#client, { ...event, type: "Warning", signal });
      } catch (error) {
        if (!signal.aborted) throw error;
      }
    };
    this.#events = this.#events.then(() => this.#persist(emit));
  }

  async #persist(send: () => Promise<unknown>): Promise<void> {
    const { signal } = this.#closing;
    for (let attempt = 1; ; attempt++) {
      try {
        await send();
        return;
      } catch (error) {
        const isPassing = hasStatus(error, 429, 500, 503, 504);
        if (!isPassing || attempt === MAX_ATTEMPTS || signal.aborted) return this.#onError(error);
      }
      await sleep(RETRY_MS, signal);
    }
  }
}
