import type { SchemaNode } from "../../schema/types.js";
import { idsOf, type ItemId } from "../../values/item-ids.js";
import { shapeOfKey } from "../../values/shape.js";
import { isMap, type Value, type Values } from "../../values/value.js";
import type { Edit } from "./edit.js";

/** For an item of an edit's result, the same item where it stood before, if that was another key, list or map. */
export type MovedItems = (
  id: ItemId | undefined,
  node: SchemaNode | undefined,
) => { whole: Value; before: Value } | undefined;

/** The items that fit each part of a schema, by their ids. An id that several of them have leads to nothing. */
type ItemIndex = Map<SchemaNode, Map<ItemId, Value | undefined>>;

/**
 * An edit of a field in one version can move an item in another: if disks are grouped by zone there, a disk whose
 * `zone` is changed goes from `zones.a.disks` to `zones.b.disks`. It takes its hidden fields along.
 */
export function findMovedItems(whole: Values, { before, after }: Edit<Values>, root: SchemaNode): MovedItems {
  let indexes: ItemIndex[] | undefined;
  return (id, node) => {
    if (typeof id !== "number" || node === undefined) return undefined;
    if (node.type !== "object" && node.type !== "array") return undefined;
    indexes ??= [whole, before, after].map((values) => indexItems(values, root, new Map()));
    const [inWhole, inBefore, inAfter] = indexes.map((index) => index.get(node)?.get(id));
    return inWhole !== undefined && inBefore !== undefined && inAfter !== undefined
      ? { whole: inWhole, before: inBefore }
      : undefined;
  };
}

function indexItems(value: Value, node: SchemaNode, index: ItemIndex): ItemIndex {
  if (typeof value !== "object" || value === null) return index;
  const ids = idsOf(value);
  for (const [place, item] of isMap(value) ? Object.entries(value) : value.entries()) {
    const child = typeof place === "string" ? shapeOfKey(node, place) : node.items;
    if (child === undefined || typeof item !== "object") continue;
    const id = ids?.get(place);
    if (id !== undefined) {
      const items = index.get(child) ?? new Map<ItemId, Value | undefined>();
      items.set(id, items.has(id) ? undefined : item);
      index.set(child, items);
    }
    indexItems(item, child, index);
  }
  return index;
}
