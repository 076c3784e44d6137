import type { Definition } from "../definitions/types.js";
import { keyOf } from "../releases/identity.js";
import { parseDeepJson, stringifyJson } from "../values/json.js";
import { listAt, mapAt, valueAt } from "../values/path.js";
import { isMap, type Values } from "../values/value.js";
import { countedVersion, goalOf } from "./state.js";
import type { Standing } from "./summary.js";

const OWNS_VALUES = { "f:spec": { "f:values": {} } };

/** A release as the controller holds it. As text it takes a fraction of the heap, and a fleet is mostly at rest. */
export class PackedRelease {
  /** Where it stands by its stamp alone. */
  readonly presumed: Standing;
  readonly #content: string | Values;

  constructor(definition: Definition, release: Values) {
    const version = countedVersion(definition.converter, release);
    const state = version === goalOf(definition) ? "current" : "pending";
    this.presumed = { ...keyOf(release), version, state, reason: undefined, matchesChart: false };
    this.#content = pack(slim(release));
  }

  unpack(): Values {
    return typeof this.#content === "string" ? (parseDeepJson(this.#content) as Values) : this.#content; // It was a map.
  }
}

/** One that nests too deep to be written stays as it is, so that it is still reported. */
function pack(release: Values): string | Values {
  try {
    return stringifyJson(release);
  } catch (error) {
    if (error instanceof RangeError) return release;
    throw error;
  }
}

/**
 * A release without the bulk of its status and managed fields, which are most of its size. What is left tells how its
 * upgrade went and who wrote its values. No update sends either.
 */
function slim(release: Values): Values {
  const managedFields = listAt(release, "metadata", "managedFields")
    .filter(isMap)
    .filter((entry) => valueAt(entry, "fieldsV1", "f:spec", "f:values") !== undefined)
    .map((entry) => ({ ...entry, fieldsV1: OWNS_VALUES }));
  const { conditions = [], observedGeneration = null } = mapAt(release, "status") ?? {};
  const metadata = { ...mapAt(release, "metadata"), managedFields };
  return { ...release, metadata, status: { conditions, observedGeneration } };
}
