import type { SchemaNode } from "../../schema/types.js";
import { shapeOfKey } from "../../values/shape.js";
import { getOwn, isMap, setOwn, type Value, type Values } from "../../values/value.js";
import {
  type Addition,
  type Change,
  digest,
  itemIds,
  keyOf,
  type ListPatch,
  type MapPatch,
  type Patch,
  shortId,
} from "./patch.js";
import { applySplices } from "./splices.js";

type Filter = (change: Change) => boolean;

/** Applies those changes of a patch that `wanted` lets through and that find what they expect. */
export function applyPatch(
  map: Values,
  patch: MapPatch,
  node: SchemaNode | undefined,
  wanted: Filter = () => true,
): Values {
  const result = { ...map };
  for (const [key, inner] of Object.entries(patch.keys)) {
    const value = patchValue(getOwn(map, key), inner, shapeOfKey(node, key), wanted);
    if (value === undefined) delete result[key];
    else setOwn(result, key, value);
  }
  return result;
}

function patchValue(
  value: Value | undefined,
  patch: Patch,
  node: SchemaNode | undefined,
  wanted: Filter,
): Value | undefined {
  if ("keys" in patch) return isMap(value) ? applyPatch(value, patch, node, wanted) : value;
  if ("items" in patch) return Array.isArray(value) ? patchList(value, patch, node, wanted) : value;
  if (!wanted(patch) || patch.was !== (value === undefined ? undefined : digest(value))) return value;
  if (!("splices" in patch)) return patch.show;
  return typeof value === "string" ? applySplices(value, patch.splices) : value;
}

function patchList(list: Value[], patch: ListPatch, node: SchemaNode | undefined, wanted: Filter): Value[] {
  const ids = idsAsPatched(itemIds(list, node, patch.by), patch);
  const items = ids.map((id, index) => {
    const inner = getOwn(patch.items, id);
    return inner ? patchValue(list[index], inner, node?.items, wanted) : list[index];
  });

  const indexes = patch.order && wanted(patch.order) ? reorder(ids.map(shortId), patch.order) : [...ids.keys()];
  const kept = indexes.map((index) => items[index]).filter((item) => item !== undefined);

  // An item gives way to a namesake that has appeared since the patch was made.
  const taken = new Set(ids);
  const isNew = ({ item, again }: Addition): boolean => again === true || !taken.has(keyOf(item, node, patch.by));
  return insert(kept, (patch.add ?? []).filter(wanted).filter(isNew));
}

/** An item without a key changes its id when it is edited. If nothing else has changed, its place still tells it. */
function idsAsPatched(ids: string[], { places }: ListPatch): string[] {
  const strays = Object.entries(places?.at ?? {}).filter(([id, index]) => ids[index] !== id);
  if (strays.length === 0) return ids;
  const restored = [...ids];
  for (const [id, index] of strays) if (index < ids.length) restored[index] = id;
  const present = new Set(ids);
  const isInPlace = strays.every(([id]) => !present.has(id)) && digest(restored) === places?.of;
  return isInPlace ? restored : ids;
}

function reorder(ids: readonly string[], order: readonly string[]): number[] {
  const pieces = new Map(order.map((id): [string, number[]] => [id, []]));
  const head: number[] = [];
  let piece = head;
  ids.forEach((id, index) => (piece = pieces.get(id) ?? piece).push(index));
  return [...pieces.values(), head].flat();
}

function insert(list: readonly Value[], additions: readonly Addition[]): Value[] {
  const result: Value[] = [];
  let next = 0;
  for (const { at, item } of additions) {
    while (result.length < at && next < list.length) result.push(list[next++] ?? null);
    result.push(item);
  }
  return result.concat(list.slice(next));
}
