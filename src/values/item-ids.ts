// Which item is which, while a write is converted. Content cannot say: two users may differ only in a field that the
// other version lacks, and an edit may give one the content of the other. So each list item and map entry gets an id,
// and whatever copies or reshapes a collection passes the ids on. They live beside the values, and are never stored.

import { getOwn, isEqual, isMap, type Value } from "./value.js";

/** A number was given to an item by `newItemId`. A string is made from the text that a template made the item of. */
export type ItemId = number | string;

/** The ids of one collection's items, by index or key. An item whose origin is not known has none. */
export type ItemIds = ReadonlyMap<string | number, ItemId>;

const idsByCollection = new WeakMap<object, ItemIds>();
let lastId = 0;

export function newItemId(): ItemId {
  return ++lastId;
}

export function idsOf(collection: object): ItemIds | undefined {
  return idsByCollection.get(collection);
}

export function withIds<T extends object>(collection: T, ids: ItemIds | undefined): T {
  if (ids !== undefined) idsByCollection.set(collection, ids);
  return collection;
}

/** For a copy whose items stand at the same indexes or keys. */
export function withIdsOf<T extends object>(original: object, copy: T): T {
  return withIds(copy, idsOf(original));
}

/** Passes the ids on at every depth, to a copy that has only gained or lost fields, as by pruning and defaulting. */
export function copyIds(original: Value | undefined, copy: Value | undefined): void {
  if (original === copy) return;
  if (Array.isArray(original) && Array.isArray(copy)) {
    withIdsOf(original, copy).forEach((item, index) => copyIds(original[index], item));
  } else if (isMap(original) && isMap(copy)) {
    for (const key in withIdsOf(original, copy)) copyIds(getOwn(original, key), copy[key]);
  }
}

/** Deep equality that also wants each item to be the same item, as far as both have ids. */
export function isIdentical(left: Value | undefined, right: Value | undefined): boolean {
  return isEqual(left, right) && haveSameIds(left, right);
}

function haveSameIds(left: Value | undefined, right: Value | undefined): boolean {
  if (left === right || typeof left !== "object" || typeof right !== "object" || left === null || right === null)
    return true;
  const leftIds = idsOf(left);
  const rightIds = idsOf(right);
  if (leftIds && rightIds && leftIds !== rightIds) {
    for (const [place, id] of leftIds) if ((rightIds.get(place) ?? id) !== id) return false;
  }
  if (Array.isArray(left)) return Array.isArray(right) && left.every((item, index) => haveSameIds(item, right[index]));
  for (const key in left) if (isMap(right) && !haveSameIds(left[key], right[key])) return false;
  return true;
}

/** A list of items that each come from a place in another collection, and keep the ids that they had there. */
export function listFrom(original: object, items: readonly { value: Value; from: string | number }[]): Value[] {
  const list = items.map(({ value }) => value);
  const old = idsOf(original);
  return old === undefined ? list : withIds(list, collectIds(items.map(({ from }, index) => [index, old.get(from)])));
}

export function collectIds(places: Iterable<readonly [string | number, ItemId | undefined]>): ItemIds {
  const ids = new Map<string | number, ItemId>();
  for (const [place, id] of places) if (id !== undefined) ids.set(place, id);
  return ids;
}
