import { assertFiniteAndShallow } from "../values/json.js";
import { isEqual, type Values } from "../values/value.js";
import { mergeLikeHelm } from "./chart/merge.js";
import type { Current } from "./chart/store.js";
import { withoutReservedKeys } from "./fields.js";
import { decodePreserved, encodePreserved, type Overlays } from "./preserved.js";
import { assertShapeOfStamp, stampedVersion } from "./stamp.js";
import type { Stored, StoredRelease } from "./types.js";
import type { VersionTree } from "./version-tree.js";
import { Specs } from "./specs.js";

/** A release that has been opened, so that a read, a write and a migration can share their work. */
export interface DecodedRelease extends Current {
  stored: StoredRelease;
  overlays: Overlays;
}

/** Throws `blocked` for values that cannot be shown without hiding some of them. */
export function openRelease(
  tree: VersionTree,
  stored: StoredRelease,
  options: { tracksItems: boolean },
): DecodedRelease {
  assertFiniteAndShallow(stored.values);
  const version = stampedVersion(tree, stored.values);
  const values = withoutReservedKeys(stored.values);
  assertShapeOfStamp(values, version);
  const overlays = decodePreserved(stored.preserved);
  const specs = Specs.open(tree, { version, values: mergeLikeHelm(version.defaults, values), overlays }, options);
  return { stored, version, values, overlays, specs };
}

/** What a release holds with some values and overlays. */
export function storedWith(values: Values, overlays: Overlays, previous: DecodedRelease | undefined): Stored {
  // New digests alone are not worth a write.
  const isSame = previous && isEqual(values, previous.stored.values) && haveSameChanges(overlays, previous.overlays);
  const preserved = isSame ? previous.stored.preserved : encodePreserved(overlays)?.preserved;
  return preserved === undefined ? { values } : { values, preserved };
}

function haveSameChanges(left: Overlays, right: Overlays): boolean {
  return left.size === right.size && [...left].every(([name, { keys }]) => isEqual(keys, right.get(name)?.keys));
}
