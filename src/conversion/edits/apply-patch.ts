import type { SchemaNode } from "../../schema/types.js";
import { listFrom, withIdsOf } from "../../values/item-ids.js";
import type { Path } from "../../values/path.js";
import { shapeOfKey } from "../../values/shape.js";
import { copyMap, getOwn, isMap, setOwn, type Value, type Values } from "../../values/value.js";
import { findPatchedItems } from "./keyless-places.js";
import {
  type Addition,
  type Change,
  digest,
  patchIds,
  patchIdOfKey,
  type ListPatch,
  type MapPatch,
  type Patch,
  shortId,
} from "./patch.js";
import { applySplices } from "./splices.js";

export interface PatchOptions {
  /** Picks the changes to apply. The default is all. */
  wanted?: (change: Change) => boolean;
  /** Told of a list in which a change was for an item that may still be there, but cannot be told from the others. */
  onUnplaced?: (list: Path) => void;
}

/** Applies each change of a patch that finds the value that it expects, and skips the others. */
export function applyPatch(
  map: Values,
  patch: MapPatch,
  node: SchemaNode | undefined,
  options: PatchOptions = {},
): Values {
  const result = withIdsOf(map, copyMap(map));
  for (const [key, inner] of Object.entries(patch.keys)) {
    const value = applyToValue(getOwn(map, key), inner, shapeOfKey(node, key), below(key, options));
    if (value === undefined) delete result[key];
    else setOwn(result, key, value);
  }
  return result;
}

/** The options for one step further down, whose `onUnplaced` still reports the path from the top. */
function below(step: string | number, options: PatchOptions): PatchOptions {
  const { onUnplaced } = options;
  return onUnplaced ? { ...options, onUnplaced: (path) => onUnplaced([step, ...path]) } : options;
}

function applyToValue(
  value: Value | undefined,
  patch: Patch,
  node: SchemaNode | undefined,
  options: PatchOptions,
): Value | undefined {
  if ("keys" in patch) return isMap(value) ? applyPatch(value, patch, node, options) : value;
  if ("items" in patch) return Array.isArray(value) ? applyToList(value, patch, node, options) : value;
  if (options.wanted?.(patch) === false) return value;
  const found = value === undefined ? undefined : digest(value);
  if (found !== patch.was) return value;
  if (!("splices" in patch)) return patch.show;
  return typeof value === "string" ? applySplices(value, patch.splices) : value;
}

function applyToList(list: Value[], patch: ListPatch, node: SchemaNode | undefined, options: PatchOptions): Value[] {
  const { wanted = () => true } = options;
  const { ids, hasUnplaced } = findPatchedItems(list, patchIds(list, node, patch), patch);
  if (hasUnplaced) options.onUnplaced?.([]);
  const items = ids.map((id, index) => {
    const inner = getOwn(patch.items, id);
    return inner ? applyToValue(list[index], inner, node?.items, below(index, options)) : list[index];
  });

  const indexes = patch.order && wanted(patch.order) ? reorder(ids.map(shortId), patch.order) : [...ids.keys()];
  const kept = indexes.flatMap((from) => (items[from] === undefined ? [] : [{ value: items[from], from }]));

  // An item is not added if the list has gained one with its key since the patch was made.
  const taken = new Set(ids);
  const isNew = ({ item, again }: Addition): boolean =>
    again === true || !taken.has(patchIdOfKey(item, node, patch.by));
  return listFrom(list, insert(kept, (patch.add ?? []).filter(wanted).filter(isNew)));
}

/**
 * The indexes of a list, cut before each id of `order` and joined in that order. The piece before the first cut goes
 * last: for `a b c d`, the order `[d, b]` gives `d b c a`.
 */
function reorder(ids: readonly string[], order: readonly string[]): number[] {
  const pieces = new Map(order.map((id): [string, number[]] => [id, []]));
  const head: number[] = [];
  let piece = head;
  ids.forEach((id, index) => {
    piece = pieces.get(id) ?? piece;
    piece.push(index);
  });
  return [...pieces.values(), head].flat();
}

/** An item, with the index that it had, or -1 if it is added. */
type IndexedItem = { value: Value; from: number };

function insert(list: readonly IndexedItem[], additions: readonly Addition[]): IndexedItem[] {
  const result: IndexedItem[] = [];
  let next = 0;
  for (const { at, item } of additions) {
    const count = Math.max(0, at - result.length);
    for (const kept of list.slice(next, next + count)) result.push(kept);
    next += count;
    result.push({ value: item, from: -1 });
  }
  return result.concat(list.slice(next));
}
