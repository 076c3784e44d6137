import type { Path } from "../values/path.js";
import { shapeOfKey } from "../values/shape.js";
import type { Value } from "../values/value.js";
import { keepsBareKeys } from "./node.js";
import { RESOURCE_KEYS, unknownMetadata } from "./object-meta.js";
import type { SchemaNode } from "./types.js";

/** The keys that pruning removes, in the order of the value. */
export function findUnknownFields(root: SchemaNode, rootValue: Value): Path[] {
  const found: Path[] = [];
  const path: (string | number)[] = [];
  const descend = (step: string | number, node: SchemaNode | undefined, value: Value): void => {
    if (typeof value !== "object") return;
    path.push(step);
    visit(node, value);
    path.pop();
  };
  const visit = (node: SchemaNode | undefined, value: Value): void => {
    if (typeof value !== "object" || value === null) return;
    if (Array.isArray(value)) {
      if (node?.items || !node?.keepsUnknown) value.forEach((item, i) => descend(i, node?.items, item));
      return;
    }
    for (const key in value) {
      const item = value[key] ?? null;
      const child = node && shapeOfKey(node, key);
      if (node?.isEmbeddedResource && RESOURCE_KEYS.has(key)) {
        for (const rest of key === "metadata" ? unknownMetadata(item) : []) found.push([...path, key, ...rest]);
      } else if (child || (node && keepsBareKeys(node))) {
        descend(key, child, item);
      } else if (!node?.keepsUnknown) {
        found.push([...path, key]);
      }
    }
  };
  visit(root, rootValue);
  return found;
}
