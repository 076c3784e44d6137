import type { SchemaNode } from "../../schema/types.js";
import { collectIds, idsOf, withIds } from "../../values/item-ids.js";
import type { Path } from "../../values/path.js";
import { shapeOfKey } from "../../values/shape.js";
import { getOwn, isEqual, isMap, type Value, type Values } from "../../values/value.js";
import { identifyItems } from "./identify.js";
import { tellApart, type ItemMatches } from "./tell-apart.js";

/** A list of which an edit does not show which item is which, as `[{port: 1}, {port: 2}]` edited to `[{port: 3}]`. */
export interface AmbiguousList extends Pick<ItemMatches, "unsure" | "duplicates"> {
  /** Its place before the edit. */
  path: Path;
}

/** The fields that make the key of a list's items. It is asked only about lists that an edit changes. */
export type KeyFields = (node: SchemaNode | undefined, path: Path) => readonly string[];

/**
 * Gives each item after an edit the id that it had before, or a new one, and returns the lists in which that was a
 * guess. `after` must be a copy that nobody else holds.
 */
export function followEdit(before: Values, after: Values, root: SchemaNode, keyFields: KeyFields): AmbiguousList[] {
  const ambiguous: AmbiguousList[] = [];
  const follow = (old: Value | undefined, value: Value | undefined, node: SchemaNode | undefined, path: Path): void => {
    if (isMap(old) && isMap(value)) {
      // A map's entry is the same one as long as its key is.
      const ids = idsOf(old);
      withIds(value, ids && new Map([...ids].filter(([key]) => Object.hasOwn(value, key))));
      for (const key in value) {
        if (typeof value[key] === "object") follow(getOwn(old, key), value[key], shapeOfKey(node, key), [...path, key]);
      }
    } else if (Array.isArray(old) && Array.isArray(value)) {
      const { matches, unsure, duplicates } = isEqual(old, value)
        ? { matches: [...old.keys()], unsure: [], duplicates: [] }
        : tellApart(old, value, keyFields(node, path), node);
      if (unsure.length + duplicates.length > 0) ambiguous.push({ path, unsure, duplicates });
      const kept = matches.flatMap((index, oldIndex) => (index === undefined ? [] : [{ index, oldIndex }]));
      withIds(value, collectIds(kept.map(({ index, oldIndex }) => [index, idsOf(old)?.get(oldIndex)])));
      for (const { index, oldIndex } of kept) follow(old[oldIndex], value[index], node?.items, [...path, oldIndex]);
    }
  };
  follow(before, after, root, []);
  identifyItems(after, root);
  return ambiguous;
}
