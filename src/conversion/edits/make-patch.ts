import type { SchemaNode } from "../../schema/types.js";
import { mapAt, valueAt } from "../../values/path.js";
import { shapeOfKey } from "../../values/shape.js";
import { getOwn, isEqual, isMap, setOwn, type Value, type Values } from "../../values/value.js";
import { invert, isAscending, itemKeys, matchProjected, uniqueKeys } from "./match-items.js";
import { digest, itemIds, keyOf, shortId, type ListPatch, type MapPatch, type Patch, type TextPatch } from "./patch.js";
import { makeSplices } from "./splices.js";

/** Whether a text is the key of a map in the values that the patched ones are projected from. */
type KeyTest = (text: string) => boolean;

/** The patch that turns `from` into `to`. It has no keys when they are equal. */
export function makePatch(from: Values, to: Values, node: SchemaNode | undefined, isKey?: KeyTest): MapPatch {
  const keys: Record<string, Patch> = {};
  for (const key of new Set([...Object.keys(to), ...Object.keys(from)])) {
    const patch = patchValue(getOwn(from, key), getOwn(to, key), shapeOfKey(node, key), isKey);
    if (patch) setOwn(keys, key, patch);
  }
  return { keys };
}

function patchValue(
  from: Value | undefined,
  to: Value | undefined,
  node: SchemaNode | undefined,
  isKey?: KeyTest,
): Patch | undefined {
  if (isEqual(from, to)) return undefined;
  if (isMap(from) && isMap(to)) return makePatch(from, to, node, isKey);
  if (Array.isArray(from) && Array.isArray(to)) return patchList(from, to, node, isKey);
  const isText = typeof from === "string" && typeof to === "string" && node?.source.enum === undefined;
  const text = isText ? patchText(from, to) : undefined;
  return text ?? { ...(from !== undefined && { was: digest(from) }), ...(to !== undefined && { show: to }) };
}

function patchList(from: Value[], to: Value[], node: SchemaNode | undefined, isKey?: KeyTest): ListPatch {
  const hasKeys = itemKeys(from, node) !== undefined;
  const by = hasKeys || isKey === undefined ? undefined : findKeyField(from, isKey);
  const ids = itemIds(from, node, by);
  const matches = matchProjected(from, to, node);
  const patch: ListPatch = by === undefined ? { items: {} } : { items: {}, by };
  ids.forEach((id, index) => {
    const match = matches[index];
    const inner = patchValue(from[index], match === undefined ? undefined : to[match], node?.items, isKey);
    if (inner) setOwn(patch.items, id, inner);
  });
  if (!hasKeys && by === undefined) {
    const places = ids.map((id, index) => [id, index] as const).filter(([id]) => Object.hasOwn(patch.items, id));
    if (places.length > 0) patch.places = { of: digest(ids), at: Object.fromEntries(places) };
  }

  const origins = invert(matches, to.length);
  const kept = origins.filter((index) => index !== undefined);
  if (!isAscending(kept)) {
    patch.order = kept.filter((index, i) => index - 1 !== kept[i - 1]).map((index) => shortId(ids[index] ?? ""));
  }

  const taken = new Set(ids);
  to.forEach((item, at) => {
    if (origins[at] !== undefined) return;
    (patch.add ??= []).push(taken.has(keyOf(item, node, by)) ? { at, item, again: true } : { at, item });
  });
  return patch;
}

function findKeyField(list: readonly Value[], isKey: KeyTest): string | undefined {
  const isKeyValue = (value: Value | undefined): boolean =>
    (typeof value === "string" || typeof value === "number") && isKey(String(value));
  return Object.keys(mapAt(list[0]) ?? {})
    .sort()
    .find((field) => list.every((item) => isKeyValue(valueAt(item, field))) && uniqueKeys(list, [field]));
}

function patchText(from: string, to: string): TextPatch | undefined {
  const splices = makeSplices(from, to);
  return JSON.stringify(splices).length < to.length ? { was: digest(from), splices } : undefined;
}
