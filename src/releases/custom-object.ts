import { convertibleMetadata, withConvertedMetadata } from "../conversion/metadata.js";
import type { ObjectConverter } from "../conversion/object-converter.js";
import { decodePreserved, encodePreserved, isFromLaterRelease, type Overlays } from "../conversion/preserved.js";
import { RESOURCE_KEYS } from "../schema/object-meta.js";
import { CozyschemaError } from "../errors/errors.js";
import { splitApiVersion } from "../apimachinery/names.js";
import { mapAt, stringAt } from "../values/path.js";
import { filterKeys, setOwn, type Values } from "../values/value.js";
import { preservedOf, withPreserved } from "./stored.js";

/** An object in another version of its CRD. Of its metadata, only labels and annotations may change. */
export function convertObject(
  converter: ObjectConverter,
  object: Values,
  apiVersion: string,
  onUnplaced?: (list: string) => void,
): Values {
  const from = splitApiVersion(stringAt(object, "apiVersion") ?? "").version;
  const to = splitApiVersion(apiVersion).version;
  if (from === to) return object;

  const overlays = readOverlays(object);
  const values = converter.usesMetadata ? contentWithMetadataOf(object) : contentOf(object);
  const converted = converter.convert({ values, overlays: overlays ?? new Map() }, { from, to }, onUnplaced);
  const metadata = converter.usesMetadata ? metadataAfter(object, converted.values) : object.metadata;
  const result: Values = { apiVersion, kind: object.kind ?? null };
  if (metadata !== undefined) result.metadata = metadata;
  for (const key in converted.values) if (!RESOURCE_KEYS.has(key)) setOwn(result, key, converted.values[key] ?? null);
  const isUntouched = converted.overlays.size === 0 && !overlays?.size && !converter.usesMetadata;
  return isUntouched ? result : withPreserved(result, encodePreserved(converted.overlays)?.text);
}

/** As `contentOf`, with what conversions may see of the metadata. Our own annotation is no part of that. */
export function contentWithMetadataOf(object: Values): Values {
  const metadata = convertibleMetadata(mapAt(withPreserved(object, undefined), "metadata"));
  return Object.keys(metadata).length === 0 ? contentOf(object) : { metadata, ...contentOf(object) };
}

function metadataAfter(object: Values, converted: Values): Values | undefined {
  const metadata = withConvertedMetadata(mapAt(object, "metadata"), converted.metadata);
  return object.metadata === undefined && Object.keys(metadata).length === 0 ? undefined : metadata;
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
