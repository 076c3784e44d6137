import type { Definition } from "../definitions/types.js";
import { versionOf } from "../kube/informer.js";
import { keyOf } from "../releases/identity.js";
import { pack, type Packed, unpack } from "../values/packed.js";
import { listAt, mapAt, valueAt } from "../values/path.js";
import { isMap, type Values } from "../values/value.js";
import { countedVersion, goalOf } from "./state.js";
import type { Standing } from "./summary.js";
import { reportedGenerationOf } from "./upgrades.js";

const OWNS_VALUES = { "f:spec": { "f:values": {} } };

/** A release as the controller holds it: packed, since a fleet is mostly at rest, beside what is asked of it often. */
export class PackedRelease {
  /** Where it stands by its stamp alone. */
  readonly presumed: Standing;
  readonly resourceVersion: string;
  readonly reportedGeneration: number;
  readonly #content: Packed;

  constructor(definition: Definition, release: Values) {
    const version = countedVersion(definition.converter, release);
    const state = version === goalOf(definition) ? "current" : "pending";
    this.presumed = { ...keyOf(release), version, state, reason: undefined, matchesChart: false };
    this.resourceVersion = versionOf(release);
    this.reportedGeneration = reportedGenerationOf(release);
    this.#content = pack(slim(release));
  }

  unpack(): Values {
    return unpack(this.#content);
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
