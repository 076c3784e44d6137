import type { ObjectConverter } from "../conversion/object-converter.js";
import { decodePreserved, encodePreserved, isFromLaterRelease, type Overlays } from "../conversion/preserved.js";
import { RESOURCE_KEYS } from "../schema/object-meta.js";
import { CozyschemaError } from "../values/errors.js";
import { splitApiVersion } from "../values/names.js";
import { stringAt } from "../values/path.js";
import { filterKeys, type Values } from "../values/value.js";
import { preservedOf, withPreserved } from "./stored.js";

/** An object in another version of its CRD. Its metadata stays as it is, but for our annotation. */
export function convertObject(converter: ObjectConverter, object: Values, apiVersion: string): Values {
  const from = splitApiVersion(stringAt(object, "apiVersion") ?? "").version;
  const to = splitApiVersion(apiVersion).version;
  if (from === to) return object;

  const overlays = readOverlays(object);
  const converted = converter.convert({ values: contentOf(object), overlays: overlays ?? new Map() }, { from, to });
  const { kind = null, metadata } = object;
  const result = { apiVersion, kind, ...(metadata !== undefined && { metadata }), ...contentOf(converted.values) };
  const isUntouched = converted.overlays.size === 0 && !overlays?.size;
  return isUntouched ? result : withPreserved(result, encodePreserved(converted.overlays)?.text);
}

/** What conversion works on: `spec`, `status` and any other top-level fields. */
export function contentOf(object: Values): Values {
  return filterKeys(object, (key) => !RESOURCE_KEYS.has(key));
}

/**
 * Whoever may edit an object may also ruin its annotation, and one failure would fail every list of the kind. So an
 * annotation that cannot be read is passed over.
 */
function readOverlays(object: Values): Overlays | undefined {
  let preserved: Values | undefined;
  try {
    preserved = preservedOf(object);
    return decodePreserved(preserved);
  } catch (error) {
    if (error instanceof CozyschemaError && !isFromLaterRelease(preserved)) return undefined;
    throw error;
  }
}
