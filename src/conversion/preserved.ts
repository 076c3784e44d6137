import { utf8Length } from "../host/index.js";
import { CozyschemaError } from "../errors/errors.js";
import { assertFiniteAndShallow, stringifyJson } from "../values/json.js";
import { isMap, setOwn, type Value, type Values } from "../values/value.js";
import type { MapPatch } from "./edits/patch.js";

const FORMAT = 1;
/** Kubernetes allows an object 256 KiB of annotations, and others need a little of that. */
const MAX_BYTES = 250 * 1024;

/** What one version shows beyond its projection. `of` is the digest of the projection that it was made for. */
export type Overlay = MapPatch & { of: string };

/** Overlays by the name of their version. */
export type Overlays = ReadonlyMap<string, Overlay>;

export function decodePreserved(preserved: Values | undefined): Overlays {
  const overlays = new Map<string, Overlay>();
  if (preserved === undefined) return overlays;
  if (isFromLaterRelease(preserved)) {
    throw new CozyschemaError("stored-format", "the preserved data has a format that needs a newer cozyschema");
  }
  if (preserved.format !== FORMAT || !isMap(preserved.versions)) throw damaged();
  for (const [name, overlay] of Object.entries(preserved.versions)) {
    if (!isOverlay(overlay)) throw damaged();
    overlays.set(name, overlay);
  }
  return overlays;
}

export function isFromLaterRelease(preserved: Values | undefined): boolean {
  return typeof preserved?.format === "number" && preserved.format > FORMAT;
}

/** The preserved data, and its JSON text. There is none without overlays. */
export function encodePreserved(overlays: Overlays): { preserved: Values; text: string } | undefined {
  if (overlays.size === 0) return undefined;
  const versions: Values = {};
  for (const [name, overlay] of overlays) setOwn(versions, name, overlay);
  const preserved = { format: FORMAT, versions };
  const text = stringifyJson(preserved);
  const size = utf8Length(text);
  if (size > MAX_BYTES) {
    const subject = `what only ${[...overlays.keys()].join(" and ")} can express`;
    throw new CozyschemaError("cannot-preserve", `${subject} takes ${size} bytes, and only ${MAX_BYTES} can be kept`);
  }
  // A patch nests deeper than the values that it is for, and must still be readable.
  assertFiniteAndShallow(preserved);
  return { preserved, text };
}

function damaged(): CozyschemaError {
  return new CozyschemaError(
    "stored-format",
    "the preserved data is damaged; restore it, or remove it to give up what it held",
  );
}

function isOverlay(value: Value): value is Overlay {
  return isMap(value) && typeof value.of === "string" && isMap(value.keys) && isPatch(value);
}

function isPatch(patch: Value | undefined): boolean {
  if (!isMap(patch)) return false;
  const { keys, items, by, places, order, add, was, splices } = patch;
  if (keys !== undefined) return isMap(keys) && Object.values(keys).every(isPatch);
  if (items !== undefined) {
    return (
      isMap(items) &&
      Object.values(items).every(isPatch) &&
      (by === undefined || typeof by === "string") &&
      (places === undefined || isPlaces(places)) &&
      (order === undefined || isListOf(order, (id) => typeof id === "string")) &&
      (add === undefined || isListOf(add, (entry) => isMap(entry) && isCount(entry.at) && entry.item !== undefined))
    );
  }
  const isSplice = (splice: Value): boolean =>
    isListOf(splice, (part, i) => (i < 2 ? isCount(part) : typeof part === "string"), 3);
  return (was === undefined || typeof was === "string") && (splices === undefined || isListOf(splices, isSplice));
}

function isPlaces(places: Value): boolean {
  if (!isMap(places)) return false;
  const { at, twins = {}, mark } = places;
  const areCounts = (counts: Value | undefined): boolean => isMap(counts) && Object.values(counts).every(isCount);
  return areCounts(at) && areCounts(twins) && (mark === undefined || (isMap(mark) && typeof mark.field === "string"));
}

function isListOf(value: Value | undefined, isItem: (item: Value, index: number) => boolean, length?: number): boolean {
  return Array.isArray(value) && value.length === (length ?? value.length) && value.every(isItem);
}

function isCount(value: Value | undefined): boolean {
  return typeof value === "number" && Number.isSafeInteger(value) && value >= 0;
}
