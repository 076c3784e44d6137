import type { SchemaNode } from "../../schema/types.js";
import { mapAt, valueAt } from "../../values/path.js";
import { shapeOfKey } from "../../values/shape.js";
import { getOwn, isEqual, isMap, setOwn, type Value, type Values } from "../../values/value.js";
import { invert, isAscending, itemKeys, matchProjected, uniqueKeys } from "./match-items.js";
import { describePlaces } from "./keyless-places.js";
import { hasNumberedNames } from "./numbered-names.js";
import {
  digest,
  patchIds,
  patchIdOfKey,
  shortId,
  type ListPatch,
  type MapPatch,
  type Patch,
  type Replacement,
  type TextPatch,
} from "./patch.js";
import { makeSplices } from "./splices.js";

/** For a patch that is stored: what is known of the values that the patched ones are projected from. */
interface ProjectionSource {
  /** Whether a text is the key of a map there. */
  isKey: (text: string) => boolean;
  /** Whether a text is nowhere there. */
  isMadeUp: (text: string) => boolean;
}

/** The patch that turns `from` into `to`. It has no keys when they are equal. */
export function makePatch(from: Values, to: Values, node: SchemaNode | undefined, source?: ProjectionSource): MapPatch {
  const keys: Record<string, Patch> = {};
  const add = (key: string): void => {
    const patch = patchOfValue(getOwn(from, key), getOwn(to, key), shapeOfKey(node, key), source);
    if (patch) setOwn(keys, key, patch);
  };
  for (const key in to) add(key);
  for (const key in from) if (!Object.hasOwn(to, key)) add(key);
  return { keys };
}

function patchOfValue(
  from: Value | undefined,
  to: Value | undefined,
  node: SchemaNode | undefined,
  source?: ProjectionSource,
): Patch | undefined {
  if (isEqual(from, to)) return undefined;
  if (isMap(from) && isMap(to)) return makePatch(from, to, node, source);
  if (Array.isArray(from) && Array.isArray(to)) return patchOfList(from, to, node, source);
  if (typeof from === "string" && typeof to === "string" && node?.source.enum === undefined) {
    const textPatch = patchText(from, to);
    if (textPatch) return textPatch;
  }
  const replacement: Replacement = {};
  if (from !== undefined) replacement.was = digest(from);
  if (to !== undefined) replacement.show = to;
  return replacement;
}

function patchOfList(from: Value[], to: Value[], node: SchemaNode | undefined, source?: ProjectionSource): ListPatch {
  if (from.length === 0) return { items: {}, add: to.map((item, at) => ({ at, item })) };
  const patch: ListPatch = { items: {} };
  // The items are named by their keys, else by a field that serves as one, else by their content.
  if (source && hasNumberedNames([from], source.isMadeUp)) patch.unnamed = true;
  const hasKeys = !patch.unnamed && itemKeys(from, node) !== undefined;
  const by = hasKeys || patch.unnamed || source === undefined ? undefined : findKeyField(from, source);
  if (by !== undefined) patch.by = by;
  const ids = patchIds(from, node, patch);

  const matches = matchProjected(from, to, node);
  ids.forEach((id, index) => {
    const match = matches[index];
    const inner = patchOfValue(from[index], match === undefined ? undefined : to[match], node?.items, source);
    if (inner) setOwn(patch.items, id, inner);
  });
  const places = source && !hasKeys && by === undefined ? describePlaces(from, ids, patch) : undefined;
  if (places) patch.places = places;

  const origins = invert(matches, to.length);
  const kept = origins.filter((index) => index !== undefined);
  if (!isAscending(kept)) {
    // Only the first item of each unbroken run is named: `c a b` is made of the runs `c` and `a b`.
    const runStarts = kept.filter((index, i) => index - 1 !== kept[i - 1]);
    patch.order = runStarts.map((index) => shortId(ids[index] ?? ""));
  }

  const taken = new Set(ids);
  to.forEach((item, at) => {
    if (origins[at] !== undefined) return;
    const isKeyTaken = taken.has(patchIdOfKey(item, node, by));
    patch.add ??= [];
    patch.add.push(isKeyTaken ? { at, item, again: true } : { at, item });
  });
  return patch;
}

/** The field that holds what were a map's keys: `login`, if `[{login: amy}]` is projected from `{amy: {}}`. */
function findKeyField(list: readonly Value[], { isKey }: ProjectionSource): string | undefined {
  const isKeyValue = (value: Value | undefined): boolean =>
    (typeof value === "string" || typeof value === "number") && isKey(String(value));
  return Object.keys(mapAt(list[0]) ?? {})
    .sort()
    .find((field) => list.every((item) => isKeyValue(valueAt(item, field))) && uniqueKeys(list, [field]));
}

/** Splices, if they take less room than the new string. */
function patchText(from: string, to: string): TextPatch | undefined {
  const splices = makeSplices(from, to);
  return JSON.stringify(splices).length < to.length ? { was: digest(from), splices } : undefined;
}
