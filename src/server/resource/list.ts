import { hasStatus } from "../../kube/errors.js";
import { keyOf } from "../../releases/identity.js";
import { stringifyJson } from "../../values/json.js";
import type { Values } from "../../values/value.js";
import type { Reply, Scope } from "../types.js";
import { checkListOptions } from "./options.js";
import { listFrame, presentItem } from "./present.js";
import { nameOf } from "./releases.js";
import { releaseSelectors } from "./selection.js";
import { Skipped } from "./skipped.js";
import { ReleaseWalk } from "./walk.js";

const CHUNK_LENGTH = 64 * 1024;

export async function list(scope: Scope): Promise<Reply> {
  const { query } = scope.call;
  checkListOptions(query, false);
  const { limit, resourceVersion, resourceVersionMatch } = query;
  const paging = { limit, continue: query.continue, resourceVersion, resourceVersionMatch };
  const walk = new ReleaseWalk(scope, { ...releaseSelectors(scope), ...paging });
  const body = new ListBody();
  const skipped = new Skipped();
  for await (const release of walk) {
    try {
      body.add(presentItem(scope, release));
    } catch (error) {
      if (!hasStatus(error, 410, 500)) throw error;
      // A list that failed would break the kind for every client, and hold up the cluster's garbage collector.
      skipped.add(`${keyOf(release).namespace}/${nameOf(scope, release)}`, error.message);
    }
  }
  for (const warning of skipped.warnings()) scope.call.warnings.add(warning);
  return body.finish(scope, walk.metadata);
}

/** A list that is kept as bytes, outside the heap. It cannot be sent as it grows, since its warnings go first. */
export class ListBody {
  readonly #chunks: Buffer[] = [];
  #pending = "";
  #separator = "";

  add(item: Values): void {
    this.#pending += this.#separator + stringifyJson(item);
    this.#separator = ",";
    if (this.#pending.length < CHUNK_LENGTH) return;
    this.#chunks.push(Buffer.from(this.#pending));
    this.#pending = "";
  }

  finish(scope: Scope, metadata: Values): Reply {
    const { head, itemsKey } = listFrame(scope, metadata);
    const opening = `${stringifyJson(head).slice(0, -1)},"${itemsKey}":[`;
    return { kind: "json", chunks: [Buffer.from(opening), ...this.#chunks, Buffer.from(`${this.#pending}]}\n`)] };
  }
}
