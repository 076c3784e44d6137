import { hasStatus } from "../../kube/errors.js";
import { keyOf } from "../../releases/identity.js";
import { stringifyJson } from "../../values/json.js";
import type { Values } from "../../values/value.js";
import { writeYaml } from "../../values/yaml/index.js";
import { JSON_TYPE, YAML_TYPE } from "../http/media.js";
import type { Reply, Scope } from "../types.js";
import { work } from "../work/work.js";
import { checkListOptions } from "./options.js";
import { listFrame, presentItem } from "./present.js";
import { applicationName } from "./releases.js";
import { releaseSelectors } from "./selection.js";
import { Skipped } from "./skipped.js";
import { ReleaseWalk } from "./walk.js";
import { renderYaml } from "./yaml.js";

const CHUNK_LENGTH = 64 * 1024;

export async function list(scope: Scope): Promise<Reply> {
  const { query } = scope.call;
  checkListOptions(query, false);
  const { limit, resourceVersion, resourceVersionMatch } = query;
  const paging = { limit, continue: query.continue, resourceVersion, resourceVersionMatch };
  const walk = new ReleaseWalk(scope, { ...releaseSelectors(scope), ...paging });
  const body = new ListBody(scope);
  const skipped = new Skipped();
  for await (const release of walk) {
    try {
      await body.add(await presentItem(scope, release));
      scope.call.unsent.assertRoom();
    } catch (error) {
      if (!hasStatus(error, 410, 500)) throw error;
      // A list that failed would break the kind for every client, and hold up the cluster's garbage collector.
      skipped.add(`${keyOf(release).namespace}/${applicationName(scope, release)}`, error.message);
    }
  }
  for (const warning of skipped.warnings()) scope.call.warnings.add(warning);
  return body.finish(walk.metadata);
}

/** A list that is kept as bytes, outside the heap. It cannot be sent as it grows, since its warnings go first. */
export class ListBody {
  readonly #scope: Scope;
  readonly #chunks: Buffer[] = [];
  #pending = "";
  #count = 0;
  #bytes = 0;

  constructor(scope: Scope) {
    this.#scope = scope;
  }

  async add(item: Values): Promise<void> {
    if (this.#scope.representation.isYaml) this.#pending += await work(this.#scope, renderYaml, [item]);
    else this.#pending += (this.#count === 0 ? "" : ",") + stringifyJson(item);
    this.#count++;
    if (this.#pending.length < CHUNK_LENGTH) return;
    const chunk = Buffer.from(this.#pending);
    this.#chunks.push(chunk);
    this.#bytes += chunk.length;
    this.#scope.call.unsent.resize(this.#bytes);
    this.#pending = "";
  }

  finish(metadata: Values): Reply {
    const { head, itemsKey } = listFrame(this.#scope, metadata);
    const { isYaml } = this.#scope.representation;
    const [opening, closing] = isYaml
      ? [`${writeYaml(head)}${itemsKey}:${this.#count === 0 ? " []" : ""}\n`, ""]
      : [`${stringifyJson(head).slice(0, -1)},"${itemsKey}":[`, "]}\n"];
    const chunks = [Buffer.from(opening), ...this.#chunks, Buffer.from(this.#pending + closing)];
    return { kind: "chunks", code: 200, contentType: isYaml ? YAML_TYPE : JSON_TYPE, chunks };
  }
}
