import { deflateRawSync, inflateRawSync } from "node:zlib";
import { parseDeepJson, stringifyJson } from "../values/json.js";
import { listAt, mapAt, stringAt, valueAt } from "../values/path.js";
import { copyMap, filterKeys, isMap, type Values } from "../values/value.js";

const STATUS_FIELDS = [
  "conditions",
  "observedGeneration",
  "lastAttemptedGeneration",
  "lastAttemptedRevision",
  "lastHandledResetAt",
];

/** Compressing a larger release would hold up the event loop, and few are so large. */
const MAX_COMPRESSED_LENGTH = 64 * 1024;
/** zlib looks 8 KiB back with these. Its defaults allocate five times as much for each call. */
const ZLIB = { level: 1, windowBits: 13, memLevel: 5, chunkSize: 2048 };
const DICTIONARY_LENGTH = 4096;
const RELEASES_PER_DICTIONARY = 200;

/** Releases are much alike, so a recent one serves as zlib's dictionary for the next. Each keeps the one that it used. */
let dictionary = Buffer.alloc(0);
let packedCount = 0;

/**
 * A release as a watch holds it. A fleet is mostly at rest, and as compressed text it takes a fraction of the heap.
 *
 * The bulk of its status and managed fields is left out; no update sends either. What remains is what its application
 * shows, how its upgrade went, and who wrote its values and its owner references. Code that reads more of either must
 * add that here, since writes and migrations start from this form.
 */
export class PackedRelease {
  /** Bytes as a latin1 string, which is far lighter than a Buffer. Without a dictionary it is JSON, or the map itself. */
  readonly #content: string | Values;
  readonly #dictionary: Buffer | undefined;

  constructor(release: Values) {
    const json = textOrMap(withoutBulk(release));
    if (typeof json !== "string" || json.length > MAX_COMPRESSED_LENGTH) {
      this.#content = json;
      return;
    }
    if (packedCount++ % RELEASES_PER_DICTIONARY === 0) dictionary = Buffer.from(json.slice(0, DICTIONARY_LENGTH));
    this.#dictionary = dictionary;
    this.#content = deflateRawSync(json, { dictionary, ...ZLIB }).toString("latin1");
  }

  unpack(): Values {
    const content = this.#content;
    const dictionary = this.#dictionary;
    if (typeof content !== "string") return content;
    const json = dictionary
      ? inflateRawSync(Buffer.from(content, "latin1"), { dictionary, ...ZLIB }).toString()
      : content;
    return parseDeepJson(json) as Values; // It was a map.
  }
}

/** A release that nests too deep to be written stays as it is. */
function textOrMap(release: Values): string | Values {
  try {
    return stringifyJson(release);
  } catch (error) {
    if (error instanceof RangeError) return release;
    throw error;
  }
}

function withoutBulk(release: Values): Values {
  const metadata = filterKeys(mapAt(release, "metadata"), (key) => key !== "managedFields");
  const writers = listAt(release, "metadata", "managedFields").filter(isMap).flatMap(slimEntry);
  if (writers.length > 0) metadata.managedFields = writers;

  const status = filterKeys(mapAt(release, "status"), (key) => STATUS_FIELDS.includes(key));
  const latest = stringAt(release, "status", "history", 0, "status");
  if (latest !== undefined) status.history = [{ status: latest }];

  const slim = copyMap(release);
  slim.metadata = metadata;
  slim.status = status;
  return slim;
}

function slimEntry(entry: Values): Values[] {
  const fields: Values = {};
  if (valueAt(entry, "fieldsV1", "f:spec", "f:values") !== undefined) fields["f:spec"] = { "f:values": {} };
  const owners = valueAt(entry, "fieldsV1", "f:metadata", "f:ownerReferences");
  if (owners !== undefined) fields["f:metadata"] = { "f:ownerReferences": owners };
  return Object.keys(fields).length === 0 ? [] : [{ ...entry, fieldsV1: fields }];
}
