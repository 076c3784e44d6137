import { generationOf } from "../apimachinery/metadata.js";
import { rolloutOf, saveControls } from "../definitions/rollout.js";
import type { Definition } from "../definitions/types.js";
import { hasStatus } from "../kube/errors.js";
import { emitEvent, type KubeEvent } from "../kube/events.js";
import { sleep } from "../kube/time.js";
import type { KubeClient } from "../kube/types.js";
import { keyOf } from "../releases/identity.js";
import { parseDeepJson, stringifyJson } from "../values/json.js";
import { stringAt } from "../values/path.js";
import type { Values } from "../values/value.js";
import { automaticPause, describePause, NO_PAUSE, UPGRADES_FAILING } from "./controls.js";
import type { MigrationObserver } from "./observer.js";
import type { Standing } from "./summary.js";

const RETRY_MS = 2000;
const MAX_ATTEMPTS = 30;
/** How long a leader that steps down goes on sending events. */
const HANDOVER_MS = 1000;

/** Tells the cluster what has happened. Events go out one at a time, and outlast a restart of the API server. */
export class Announcer implements Pick<MigrationObserver, "migrated" | "stuck" | "upgradesFail"> {
  readonly #client: KubeClient;
  readonly #group: string;
  readonly #onError: (error: unknown) => void;
  readonly #closing = new AbortController();
  readonly #dropping = new AbortController();
  readonly #lifted = new WeakSet<Definition>();
  /** The events that wait, as JSON: a migration with no rate limit can leave one here for every release. */
  readonly #line: string[] = [];
  #events = Promise.resolve();
  #controls = Promise.resolve();

  constructor({ client, group }: { client: KubeClient; group: string }, onError: (error: unknown) => void) {
    this.#client = client;
    this.#group = group;
    this.#onError = onError;
  }

  migrated(definition: Definition, release: Values, { from, to }: { from: string; to: string }): void {
    const message = from === to ? `Converted to ${to} again` : `Migrated from ${from} to ${to}`;
    const object = this.#applicationOf(definition, release);
    this.#emit({ object, type: "Normal", reason: "Migrated", message, occasion: String(generationOf(release)) });
  }

  /** The operator looks at the HelmRelease, and the tenant at the application. */
  stuck(definition: Definition, release: Values, { state, reason: message = "" }: Standing): void {
    const { apiVersion = "", kind = "" } = release;
    const reason = state === "contested" ? "MigrationReverted" : "ManualMigrationRequired";
    const helmRelease = { apiVersion, kind, metadata: releaseReference(release) };
    for (const object of [helmRelease, this.#applicationOf(definition, release)]) {
      this.#emit({ object, type: "Warning", reason, message, occasion: message });
    }
  }

  upgradesFail(definition: Definition, releases: string[]): void {
    const controls = automaticPause(definition);
    this.#save(definition, controls);
    const message = `${describePause(definition, UPGRADES_FAILING)} (failing: ${releases.join(", ")})`;
    const occasion = Object.values(controls).join();
    this.#emit({ object: rolloutOf(definition), type: "Warning", reason: "MigrationPaused", message, occasion });
  }

  /** Removes an automatic pause, once for each form of a definition. */
  liftPause(definition: Definition): void {
    if (!this.#lifted.has(definition)) this.#save(definition, NO_PAUSE);
    this.#lifted.add(definition);
  }

  /** Resolves once everything so far has been sent or has failed. Nothing is tried again after this. */
  async flush(): Promise<void> {
    this.#closing.abort();
    await Promise.all([this.#controls, this.#events]);
  }

  /** Sends the pauses, and events for a moment only. The next leader finds the same releases stuck, and says so. */
  async handOver(): Promise<void> {
    const timer = setTimeout(() => this.#dropping.abort(), HANDOVER_MS);
    await this.flush();
    clearTimeout(timer);
  }

  /** What `kubectl describe` looks for events by. An application has the uid of its release. */
  #applicationOf({ kind, prefix, converter }: Definition, release: Values): Values {
    const metadata = { ...releaseReference(release), name: keyOf(release).name.slice(prefix.length) };
    return { apiVersion: `${this.#group}/${converter.storageVersion}`, kind, metadata };
  }

  #save(definition: Definition, controls: Record<string, string | null>): void {
    this.#controls = this.#controls.then(() => this.#persist(() => saveControls(this.#client, definition, controls)));
  }

  #emit({ object, type, reason, message, occasion = "" }: KubeEvent): void {
    this.#line.push(stringifyJson({ object, type, reason, message, occasion }));
    if (this.#line.length === 1) this.#events = this.#events.then(() => this.#sendLine());
  }

  async #sendLine(): Promise<void> {
    const { signal } = this.#dropping;
    for (const text of this.#line.splice(0)) {
      const event = parseDeepJson(text) as unknown as KubeEvent; // `#emit` wrote it.
      await this.#persist(async () => {
        try {
          if (!signal.aborted) await emitEvent(this.#client, { ...event, signal });
        } catch (error) {
          if (!signal.aborted) throw error;
        }
      });
    }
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

function releaseReference(release: Values): Values {
  return { ...keyOf(release), uid: stringAt(release, "metadata", "uid") ?? "" };
}
