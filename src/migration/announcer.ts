import { setTimeout as delay } from "node:timers/promises";
import { annotateDefinition } from "../definitions/status.js";
import type { Definition } from "../definitions/types.js";
import { hasStatus } from "../kube/errors.js";
import { emitEvent } from "../kube/events.js";
import type { KubeClient } from "../kube/types.js";
import type { Values } from "../values/value.js";
import { describePause, PAUSED_ANNOTATION, UPGRADES_FAILING } from "./controls.js";
import type { MigrationObserver } from "./kind-migrator.js";
import type { Standing } from "./summary.js";

const RETRY_MS = 2000;
const MAX_ATTEMPTS = 30;

/** Tells the cluster what needs an operator. Messages go out one at a time, and outlast a restart of the API server. */
export class Announcer implements Pick<MigrationObserver, "stuck" | "upgradesFail"> {
  readonly #client: KubeClient;
  readonly #onError: (error: unknown) => void;
  readonly #closing = new AbortController();
  #events = Promise.resolve();
  #pauses = Promise.resolve();

  constructor(client: KubeClient, onError: (error: unknown) => void) {
    this.#client = client;
    this.#onError = onError;
  }

  stuck(_: Definition, release: Values, { state, reason: message = "" }: Standing): void {
    const { apiVersion = "", kind = "", metadata = {} } = release;
    const reason = state === "contested" ? "MigrationReverted" : "ManualMigrationRequired";
    this.#warn({ apiVersion, kind, metadata }, { reason, message, occasion: message });
  }

  upgradesFail(definition: Definition, releases: string[]): void {
    const pause = (): Promise<unknown> =>
      annotateDefinition(this.#client, definition.name, { [PAUSED_ANNOTATION]: UPGRADES_FAILING });
    this.#pauses = this.#pauses.then(() => this.#persist(pause));
    const message = `${describePause(definition, UPGRADES_FAILING)} (failing: ${releases.join(", ")})`;
    this.#warn(definition.object, { reason: "MigrationPaused", message, occasion: releases.join() });
  }

  /** Resolves once everything so far has been sent or given up. Nothing is tried again after this. */
  async close(): Promise<void> {
    this.#closing.abort();
    await Promise.all([this.#pauses, this.#events]);
  }

  #warn(object: Values, event: { reason: string; message: string; occasion: string }): void {
    const emit = (): Promise<unknown> => emitEvent(this.#client, { ...event, object, type: "Warning" });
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
      await delay(RETRY_MS, undefined, { signal }).catch(() => {});
    }
  }
}
