import type { SchemaNode } from "../../schema/types.js";
import {
  ANY_ITEM,
  ANY_KEY,
  matchesPattern,
  nodeAtPattern,
  type PathPattern,
  patternOf,
} from "../../values/path-pattern.js";
import { mappingOf } from "../mapping.js";
import type { Version } from "../types.js";
import type { VersionTree } from "../version-tree.js";
import type { KeyFields } from "./follow-edit.js";
import { declaredKeyFields } from "./tell-apart.js";

const borrowedKeys = new WeakMap<SchemaNode, readonly string[]>();

/**
 * The key of each list of a version. A list with none of its own takes the fields that become the key in another
 * version: `login` is the key of `users: [{login: amy}]`, if that converts to `users: {amy: {}}`.
 */
export function keyFieldsOf(tree: VersionTree, version: Version): KeyFields {
  return (list, path) => {
    const fields = [...(list?.items?.properties.keys() ?? [])];
    if (list === undefined || list.listMapKeys.length > 0 || fields.length === 0 || fields.includes("name")) {
      return declaredKeyFields(list);
    }
    if (!borrowedKeys.has(list)) {
      const item = patternOf(version.compiled.root, [...path, ANY_ITEM]);
      const others = tree.versions.filter((other) => other !== version);
      const keys = others.map((other) => fields.filter((field) => becomesKey(tree, { version, other }, item, field)));
      borrowedKeys.set(list, keys.find((found) => found.length > 0) ?? []);
    }
    return borrowedKeys.get(list) ?? [];
  };
}

/** Whether a field of a list's items is, in another version, a map's key or a key field of a list. */
function becomesKey(
  tree: VersionTree,
  { version, other }: { version: Version; other: Version },
  item: PathPattern,
  field: string,
): boolean {
  const mapping = mappingOf(tree.steps(version, other));
  const places = mapping.fields([...item, field]);
  return mapping.fields(item).some((target) => {
    const keyFields = declaredKeyFields(nodeAtPattern(other.compiled.root, target.slice(0, -1)));
    const keys = target.at(-1) === ANY_KEY ? [target] : keyFields.map((key) => [...target, key]);
    return keys.some((key) => places.some((place) => matchesPattern(place, key)));
  });
}
