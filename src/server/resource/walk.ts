import { setImmediate as nextTurn } from "node:timers/promises";
import type { Query } from "../../kube/types.js";
import type { ReleaseList } from "../../releases/store.js";
import { stringAt } from "../../values/path.js";
import type { Values } from "../../values/value.js";
import { clientLeft } from "../http/refusals.js";
import type { Scope } from "../types.js";
import { holdsKind, storeFailure } from "./releases.js";

/** However long a list is, only two pages of releases are in memory: one being converted and one on its way. */
const PAGE_SIZE = 500;
/** How long a list may keep the event loop from other requests. */
const SLICE_MS = 4;

/** The releases of the kind that a query selects, in order. When they have run out, `metadata` is the list's. */
export class ReleaseWalk implements AsyncIterable<Values> {
  metadata: Values = {};
  readonly #scope: Scope;
  readonly #query: Query;
  #remaining: number;
  #next: Promise<ReleaseList> | undefined;

  constructor(scope: Scope, query: Query) {
    const { resourceVersion, resourceVersionMatch = "NotOlderThan" } = query;
    const isAnyVersion = resourceVersion === "0" && resourceVersionMatch === "NotOlderThan" && !query.continue;
    const limit = isAnyVersion ? 0 : Number(query.limit ?? 0);
    this.#scope = scope;
    this.#query = query;
    this.#remaining = limit > 0 ? limit : Infinity;
    // With a limit, a bare resourceVersion asks for that very version; without one, for any that is not older.
    const isAsAsked = resourceVersion === undefined || query.continue !== undefined || limit > 0;
    // kube-apiserver does not page a list at version 0. "Not older than 1" means the same, and is paged.
    // https://kubernetes.io/docs/reference/using-api/api-concepts/#semantics-for-get-and-list
    const paged = { ...query, resourceVersion: isAnyVersion ? "1" : resourceVersion, resourceVersionMatch };
    this.#next = this.#fetch(isAsAsked ? query : paged);
  }

  /** Rejects if the store refuses the query, which lets a watch fail before its answer begins. */
  async accepted(): Promise<void> {
    await this.#next;
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<Values> {
    while (this.#next !== undefined) {
      const { items, metadata } = await this.#next;
      const token = stringAt(metadata, "continue") || undefined;
      this.metadata = { continue: token ?? "", resourceVersion: stringAt(metadata, "resourceVersion") ?? "" };
      this.#remaining -= items.length;
      const rest = { ...this.#query, resourceVersion: undefined, resourceVersionMatch: undefined, continue: token };
      this.#next = token !== undefined && this.#remaining > 0 ? this.#fetch(rest) : undefined;

      let sliceStart = performance.now();
      // Taken off the page one by one, so that each can be freed as soon as it is converted.
      items.reverse();
      for (let release = items.pop(); release !== undefined; release = items.pop()) {
        if (holdsKind(this.#scope, release)) yield release;
        if (performance.now() - sliceStart < SLICE_MS) continue;
        await nextTurn();
        if (this.#scope.call.signal.aborted) throw clientLeft();
        sliceStart = performance.now();
      }
    }
  }

  #fetch(query: Query): Promise<ReleaseList> {
    const { backend, call, namespace } = this.#scope;
    const limit = String(Math.min(this.#remaining, PAGE_SIZE));
    const page = backend.store
      .list({ namespace, query: { ...query, limit }, signal: call.signal })
      .catch((error: unknown) => {
        throw storeFailure(this.#scope, "", error);
      });
    // Nobody waits for the page if the walk is given up.
    page.catch(() => {});
    return page;
  }
}
