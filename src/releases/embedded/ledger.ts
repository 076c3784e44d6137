import { EventEmitter } from "node:events";
import { kubeError } from "../../kube/errors.js";
import { objectKey } from "../../kube/informer.js";
import { canonicalJson, parseJson } from "../../values/json.js";
import { mapAt } from "../../values/path.js";
import { isMap, type Values } from "../../values/value.js";
import type { Database } from "./database.js";

export interface LedgerOptions {
  /** How many changes are remembered for watches that resume and lists that continue. */
  historyLength?: number;
}

export interface LedgerEntry {
  revision: number;
  key: string;
  before: Values | undefined;
  after: Values | undefined;
}

/** The releases as they are now, and the changes that led there. What it hands out is shared: copy before changing. */
export class Ledger {
  revision: number;
  isClosed = false;
  /** Emits `change` after each change, and on closing. */
  readonly events = new EventEmitter().setMaxListeners(0);
  readonly #releases = new Map<string, Values>();
  readonly #history: LedgerEntry[] = [];
  readonly #historyLength: number;
  readonly #database: Database;

  constructor(database: Database, { historyLength = 2000 }: LedgerOptions) {
    const { revision, texts } = database.load();
    for (const [key, text] of texts) this.#releases.set(key, parseRelease(text));
    this.revision = revision;
    this.#historyLength = historyLength;
    this.#database = database;
  }

  get(key: string): Values | undefined {
    return this.#releases.get(key);
  }

  /** Stores a release under the next resourceVersion. */
  put(release: Values): Values {
    const text = canonicalJson(atRevision(release, this.revision + 1));
    const stored = parseRelease(text);
    this.#commit(objectKey(release), stored, text);
    return stored;
  }

  remove(release: Values): void {
    this.#commit(objectKey(release), undefined, undefined);
  }

  /** Fails with 410 when the changes are no longer all known. */
  changesSince(revision: number): LedgerEntry[] {
    const oldest = this.revision - this.#history.length;
    if (revision >= oldest) return this.#history.slice(revision - oldest);
    throw kubeError({ code: 410, reason: "Expired", message: `too old resource version: ${revision} (${oldest})` });
  }

  /** The releases as they were at a revision, in the order of their keys. */
  snapshot(revision: number): [string, Values][] {
    const releases = new Map(this.#releases);
    for (const { key, before } of this.changesSince(revision).reverse()) {
      if (before === undefined) releases.delete(key);
      else releases.set(key, before);
    }
    return [...releases].sort(([left], [right]) => (left < right ? -1 : 1));
  }

  close(): void {
    this.isClosed = true;
    this.events.emit("change");
  }

  #commit(key: string, after: Values | undefined, text: string | undefined): void {
    if (this.isClosed) throw kubeError({ code: 503, reason: "ServiceUnavailable", message: "the store is closed" });
    this.#database.commit(this.revision + 1, key, text);
    this.#history.push({ revision: ++this.revision, key, before: this.#releases.get(key), after });
    if (this.#history.length > this.#historyLength) this.#history.shift();
    if (after === undefined) this.#releases.delete(key);
    else this.#releases.set(key, after);
    this.events.emit("change");
  }
}

export function atRevision(release: Values, revision: number): Values {
  return { ...release, metadata: { ...mapAt(release, "metadata"), resourceVersion: String(revision) } };
}

function parseRelease(text: string): Values {
  const release = parseJson(text);
  return isMap(release) ? release : {};
}
