import type { SchemaNode } from "../../schema/types.js";
import { canonicalJson } from "../../values/json.js";
import { getOwn, isMap, setOwn, type Value, type Values } from "../../values/value.js";
import { childNode } from "../fields.js";

/**
 * A set of fields, as `fieldsV1` in `metadata.managedFields` holds one. A step is `f:name` for a key, `k:{...}` for an
 * item of a keyed list and `v:...` for an item of a set.
 */
export interface FieldSet {
  isMember: boolean;
  children: Map<string, FieldSet>;
}

export function parseFieldSet(fields: Value | undefined, isRoot = true): FieldSet {
  const entries = isMap(fields) ? Object.entries(fields) : [];
  return {
    isMember: !isRoot && (entries.length === 0 || entries.some(([step]) => step === ".")),
    children: new Map(
      entries.filter(([step]) => step !== ".").map(([step, inner]) => [respell(step), parseFieldSet(inner, false)]),
    ),
  };
}

/** Go escapes `<`, `>` and `&` in JSON, and we do not. */
function respell(step: string): string {
  if (step.startsWith("f:") || !step.includes("\\u")) return step;
  return step.replace(/\\(?:u(003[ce]|0026|202[89])|.)/g, (escape, code?: string) =>
    code === undefined ? escape : String.fromCharCode(parseInt(code, 16)),
  );
}

export function formatFieldSet({ isMember, children }: FieldSet): Values {
  const fields: Values = isMember && children.size > 0 ? { ".": {} } : {};
  for (const [step, child] of children) setOwn(fields, step, formatFieldSet(child));
  return fields;
}

export function isEmpty({ isMember, children }: FieldSet): boolean {
  return !isMember && children.size === 0;
}

export function union(left: FieldSet, right: FieldSet): FieldSet {
  const children = new Map(left.children);
  for (const [step, child] of right.children) {
    const other = children.get(step);
    children.set(step, other ? union(other, child) : child);
  }
  return { isMember: left.isMember || right.isMember, children };
}

/** A part of a value that can have an owner of its own. */
export interface Part {
  value: Value;
  node: SchemaNode | undefined;
  /** Its key in a map, or its index in a list. */
  place: string | number;
}

/** The parts of a value by their steps. A scalar has none, and neither has an atomic map or list. */
export function partsOf(value: Value | undefined, node: SchemaNode | undefined): Map<string, Part> | undefined {
  if (isMap(value) && node?.mapType !== "atomic") {
    const entries = Object.entries(value);
    return new Map(entries.map(([key, item]) => [`f:${key}`, { value: item, node: childNode(node, key), place: key }]));
  }
  if (!Array.isArray(value) || node === undefined || node.listType === "atomic") return undefined;
  // The items of a set are whole, whatever they are.
  const itemNode = node.listType === "set" && node.items ? { ...node.items, mapType: "atomic" as const } : node.items;
  return new Map(value.map((item, place) => [itemStep(item, node), { value: item, node: itemNode, place }]));
}

function itemStep(item: Value, list: SchemaNode): string {
  if (list.listType === "set") return `v:${canonicalJson(item)}`;
  const key: Values = {};
  for (const field of list.listMapKeys) {
    const value = (isMap(item) ? getOwn(item, field) : undefined) ?? list.items?.properties.get(field)?.default;
    if (value !== undefined) setOwn(key, field, value);
  }
  return `k:${canonicalJson(key)}`;
}
