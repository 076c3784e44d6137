import type { SchemaNode } from "../../schema/types.js";
import { idsOf, type ItemId, newItemId, withIds } from "../../values/item-ids.js";
import { valueAt } from "../../values/path.js";
import { nodeAtPattern } from "../../values/path-pattern.js";
import { shapeOfKey } from "../../values/shape.js";
import { isMap, type Value, type Values } from "../../values/value.js";

/** Whether the keys of a map are chosen by users, so that its entries are items. */
function hasUserKeys(node: SchemaNode | undefined): boolean {
  return node === undefined || node.properties.size === 0 || node.additional !== undefined;
}

/** Gives an id to each item that has none of its own. The values must be a copy that nobody else holds. */
export function identifyItems(values: Values, root: SchemaNode): Values {
  identifyIn(values, root);
  // That the top level has ids, even none, is what says that the items below it do.
  return withIds(values, idsOf(values) ?? new Map());
}

/** Whether `identifyItems` would change nothing. */
export function hasOwnIds(value: Value | undefined, node: SchemaNode | undefined): boolean {
  if (typeof value !== "object" || value === null) return true;
  const places = Array.isArray(value) ? [...value.keys()] : Object.keys(value);
  if (Array.isArray(value) || hasUserKeys(node)) {
    const ids = new Set(places.map((place) => idsOf(value)?.get(place)));
    if (ids.size < places.length || ids.has(undefined)) return false;
  }
  return places.every((place) => hasOwnIds(valueAt(value, place), nodeAtPattern(node, [place])));
}

function identifyIn(value: Value | undefined, node: SchemaNode | undefined): void {
  if (Array.isArray(value)) {
    identify(value, value.keys());
    for (const item of value) identifyIn(item, node?.items);
  } else if (isMap(value)) {
    if (hasUserKeys(node)) identify(value, Object.keys(value));
    for (const key in value) identifyIn(value[key], shapeOfKey(node, key));
  }
}

function identify(collection: object, places: Iterable<string | number>): void {
  const old = idsOf(collection);
  const ids = new Map<string | number, ItemId>();
  const taken = new Set<ItemId>();
  for (const place of places) {
    const id = old?.get(place);
    // A template that makes two items of one gives both its id. Only the first keeps it.
    ids.set(place, id === undefined || taken.has(id) ? newItemId() : id);
    if (id !== undefined) taken.add(id);
  }
  withIds(collection, ids);
}
