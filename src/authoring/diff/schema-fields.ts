import { buildNode } from "../../schema/node.js";
import type { SchemaNode } from "../../schema/types.js";
import { isEqual, isMap, type Values } from "../../values/value.js";
import type { SchemaField } from "./mapping.js";

export function childOf(parent: SchemaField, key: string): SchemaField | undefined {
  const node = parent.node.properties.get(key);
  return node && { keys: [...parent.keys, key], node, isAlwaysSet: parent.isAlwaysSet && node.default !== undefined };
}

export function withDescendants(field: SchemaField | undefined): SchemaField[] {
  return field
    ? [field, ...[...field.node.properties.keys()].flatMap((key) => withDescendants(childOf(field, key)))]
    : [];
}

/** A map, or a free-form object. */
export function holdsAnyKey({ keepsUnknown, additional, properties }: SchemaNode): boolean {
  return properties.size === 0 && (keepsUnknown || additional !== undefined);
}

function defaultEntries(node: SchemaNode): Values {
  return holdsAnyKey(node) && isMap(node.default) ? node.default : {};
}

export function hasOtherEntries(from: SchemaNode, to: SchemaNode): boolean {
  const [before, after] = [from, to].map((node) => Object.keys(defaultEntries(node)).sort());
  const differsAt = ([key, node]: [string, SchemaNode]): boolean =>
    hasOtherEntries(node, to.properties.get(key) ?? node);
  return !isEqual(before, after) || [...from.properties].some(differsAt);
}

/** The scalar entries that a map has by default in one version only, as `max_connections` before it became a field. */
export function entriesOnlyIn(parent: SchemaField, other: SchemaField): SchemaField[] {
  const known = defaultEntries(other.node);
  return Object.entries(defaultEntries(parent.node)).flatMap(([key, value]) => {
    if (Object.hasOwn(known, key) || other.node.properties.has(key) || typeof value === "object") return [];
    const type = typeof value === "string" ? "string" : typeof value === "boolean" ? "boolean" : "number";
    const node = parent.node.additional?.type ? parent.node.additional : buildNode({ type }, parent.node.dialect);
    return [{ keys: [...parent.keys, key], node, isAlwaysSet: false, isEntry: true }];
  });
}
