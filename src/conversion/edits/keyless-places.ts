// A stored patch knows an item without a key by the digest of its content, which any edit of that item changes. When the
// list has been edited without us, as it always has for the webhook, this finds the items again, or gives them up.

import { groupBy } from "../../host/group-by.js";
import { mapAt, valueAt } from "../../values/path.js";
import { getOwn, setOwn, type Value } from "../../values/value.js";
import { uniqueKeys } from "./match-items.js";
import { countingRepeats, digest, type ListPatch, type Places, withoutCount } from "./patch.js";

/** What to store beside a patch of a list without keys, so that `findPatchedItems` can find its items later. */
export function describePlaces(list: readonly Value[], ids: string[], patch: ListPatch): Places | undefined {
  const patched = ids.filter((id) => Object.hasOwn(patch.items, id));
  if (patched.length === 0) return undefined;
  const places: Places = { of: digest(ids), at: {} };
  for (const [index, id] of ids.entries()) {
    if (Object.hasOwn(patch.items, id)) setOwn(places.at, id, index);
  }

  if (ids.some((id) => id !== withoutCount(id))) {
    const idsByContent = groupBy(ids, withoutCount);
    const twins = patched
      .map((id) => [withoutCount(id), idsByContent.get(withoutCount(id))?.length ?? 1] as const)
      .filter(([, count]) => count > 1);
    if (twins.length > 0) places.twins = Object.fromEntries(twins);
  }

  // A single patched item has no other to change places with, so it needs no mark.
  const fields = patched.length > 1 ? Object.keys(mapAt(list[0]) ?? {}).sort() : [];
  const distinct = fields.filter((field) => !(patch.unnamed && field === "name") && uniqueKeys(list, [field]));
  const field = distinct.find((each) => typeof valueAt(list[0], each) === "string") ?? distinct[0];
  if (field !== undefined) places.mark = { field, of: digestOfField(list, field) };
  return places;
}

function digestOfField(list: readonly Value[], field: string): string {
  return digest(list.map((item) => valueAt(item, field) ?? null));
}

/**
 * The ids by which a patch knows the items of a list, or "" for an item that it must not touch. With a patch for `b`:
 *
 *     was     is now
 *     a b c   a x c     `x` gets the id of `b`: putting `b` back in its place gives the old list
 *     a b c   c a b     `b` still has its id
 *     a b c   a c       `b` was removed, and its changes lapse
 *     a b c   x c       `b` is unplaced: it may be `x`, or gone
 *     b b     b         unplaced too, as it is not known which `b` is left
 *
 * Several items that were edited in place may also have changed places, so `places.mark` must show that they have not.
 */
export function findPatchedItems(
  list: readonly Value[],
  ids: string[],
  { places }: ListPatch,
): { ids: string[]; hasUnplaced: boolean } {
  if (places === undefined || digest(ids) === places.of) return { ids, hasUnplaced: false };
  const contents = ids.map(withoutCount);
  const wasAsBefore = (candidate: string[]): boolean => digest(countingRepeats(candidate)) === places.of;
  const patched = Object.entries(places.at).map(([id, index]) => ({ id, content: withoutCount(id), index }));

  // Were patched items only edited in place?
  const edited = patched.filter(({ content, index }) => contents[index] !== content && index < ids.length);
  const restored = [...contents];
  for (const { content, index } of edited) restored[index] = content;
  const haveNotMoved =
    edited.length === 1 || (places.mark && digestOfField(list, places.mark.field) === places.mark.of);
  if (haveNotMoved && wasAsBefore(restored)) return { ids: countingRepeats(restored), hasUnplaced: false };

  // Otherwise an id holds while the list has as many items of that content as it had. If it has more, only the one
  // that is still at its old index keeps the id.
  const indexesByContent = groupBy(contents.keys(), (index) => contents[index]);
  const found = [...ids];
  const missing: typeof patched = [];
  for (const [content, items] of groupBy(patched, ({ content }) => content)) {
    const indexes = indexesByContent.get(content) ?? [];
    const oldCount = getOwn(places.twins ?? {}, content) ?? items.length;
    if (indexes.length === oldCount) continue;
    for (const index of indexes) found[index] = "";
    for (const item of items) {
      if (indexes.length > oldCount && contents[item.index] === content) found[item.index] = item.id;
      else missing.push(item);
    }
  }
  const areOnlyRemoved =
    missing.every(({ content }) => !indexesByContent.has(content)) && wasAsBefore(withItemsAt(contents, missing));
  return { ids: found, hasUnplaced: missing.length > 0 && list.length > 0 && !areOnlyRemoved };
}

/** The contents with some items put back at the indexes that they had. */
function withItemsAt(contents: readonly string[], items: readonly { content: string; index: number }[]): string[] {
  const inserted = new Map(items.map(({ content, index }) => [index, content]));
  let next = 0;
  return Array.from(
    { length: contents.length + items.length },
    (_, index) => inserted.get(index) ?? contents[next++] ?? "",
  );
}
