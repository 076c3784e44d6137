import type { SchemaNode } from "../../schema/types.js";
import { canonicalJson, parseJson } from "../../values/json.js";
import { mapAt } from "../../values/path.js";
import { shapeOfKey } from "../../values/shape.js";
import { compareStrings, getOwn, isMap, setOwn, type Value, type Values } from "../../values/value.js";

/**
 * A set of fields, as `fieldsV1` in `metadata.managedFields` holds one. A step is `f:name` for a key, `k:{...}` for an
 * item of a keyed list and `v:...` for an item of a set. `.` says that what has children is a member itself:
 *
 *     {"f:users": {"k:{\"name\":\"amy\"}": {".": {}, "f:name": {}}}}
 *
 * https://github.com/kubernetes-sigs/structured-merge-diff/blob/master/fieldpath/serialize-pe.go
 */
export interface FieldSet {
  isMember: boolean;
  children: Map<string, FieldSet>;
}

/** Children that are empty are left out. */
export function fieldSet(isMember: boolean, children: readonly (readonly [string, FieldSet])[] = []): FieldSet {
  return { isMember, children: new Map(children.filter(([, child]) => !hasNoFields(child))) };
}

export const NO_FIELDS = fieldSet(false);

export function parseFieldSet(fields: Value | undefined, isRoot = true): FieldSet {
  const entries = isMap(fields) ? Object.entries(fields) : [];
  return {
    isMember: !isRoot && (entries.length === 0 || entries.some(([step]) => step === ".")),
    children: new Map(
      entries.filter(([step]) => step !== ".").map(([step, inner]) => [respell(step), parseFieldSet(inner, false)]),
    ),
  };
}

/**
 * A step as we would write it. Go escapes `<`, `>`, `&`, U+2028 and U+2029 in JSON, and we do not:
 * https://pkg.go.dev/encoding/json#HTMLEscape
 */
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

export function hasNoFields({ isMember, children }: FieldSet): boolean {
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

export function intersection(left: FieldSet, right: FieldSet): FieldSet {
  return fieldSet(
    left.isMember && right.isMember,
    [...left.children].map(([step, child]) => {
      const other = right.children.get(step);
      return [step, other ? intersection(child, other) : NO_FIELDS];
    }),
  );
}

export function difference(left: FieldSet, right: FieldSet): FieldSet {
  return fieldSet(
    left.isMember && !right.isMember,
    [...left.children].map(([step, child]) => {
      const other = right.children.get(step);
      return [step, other ? difference(child, other) : child];
    }),
  );
}

/** The way to each member. At each level, members come before what lies deeper, as Kubernetes lists them. */
export function membersOf({ children }: FieldSet): string[][] {
  const sorted = [...children].sort(([left], [right]) => compareStrings(left, right));
  return [
    ...sorted.filter(([, child]) => child.isMember).map(([step]) => [step]),
    ...sorted.flatMap(([step, child]) => membersOf(child).map((steps) => [step, ...steps])),
  ];
}

/** The set that has these members, each given by its steps. It undoes `membersOf`. */
export function withMembers(members: readonly (readonly string[])[]): FieldSet {
  const root = fieldSet(false);
  for (const steps of members) {
    let set = root;
    for (const step of steps) {
      const child = set.children.get(step) ?? fieldSet(false);
      set.children.set(step, child);
      set = child;
    }
    set.isMember = true;
  }
  return root;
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
  const parts = listParts(value, node);
  return parts && new Map(parts);
}

/** As `partsOf`, but items that have the same key, as stored values may, are all there. */
export function listParts(value: Value | undefined, node: SchemaNode | undefined): [string, Part][] | undefined {
  if (isMap(value) && node?.mapType !== "atomic") {
    const entries = Object.entries(value);
    return entries.map(([key, item]) => [`f:${key}`, { value: item, node: shapeOfKey(node, key), place: key }]);
  }
  if (!Array.isArray(value) || node === undefined || node.listType === "atomic") return undefined;
  // The items of a set are whole, whatever they are.
  const itemNode = node.listType === "set" && node.items ? { ...node.items, mapType: "atomic" as const } : node.items;
  return value.map((item, place) => [itemStep(item, node), { value: item, node: itemNode, place }]);
}

/** A map or a list, whichever `like` is, that holds the given parts. */
export function fromParts(like: Value, parts: readonly Part[]): Value {
  if (Array.isArray(like)) return parts.map(({ value }) => value);
  return Object.fromEntries(parts.map(({ place, value }) => [place, value]));
}

/** Whether the schema names a part, as opposed to an entry of a map or an item of a list. */
export function isNamed({ place }: Part, parent: SchemaNode | undefined): boolean {
  return typeof place === "string" && parent?.properties.has(place) === true;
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

/** The members that are not inside another member. */
export function outermost({ isMember, children }: FieldSet): FieldSet {
  return fieldSet(isMember, isMember ? [] : [...children].map(([step, child]) => [step, outermost(child)]));
}

/** Writes the way to a field as Kubernetes does in a conflict: `.spec.users[name="app"].password`. */
export function formatSteps(steps: readonly string[]): string {
  return steps.map(formatStep).join("");
}

function formatStep(step: string): string {
  const text = step.slice(2);
  if (step.startsWith("f:")) return `.${text}`;
  if (step.startsWith("v:")) return `[=${text}]`;
  const keys = Object.entries(mapAt(parseJson(text)) ?? {});
  return `[${keys.map(([key, value]) => `${key}=${canonicalJson(value)}`).join(",")}]`;
}

/** The part of a set of managed fields that lies under `metadata`, or under `spec`. */
export function fieldsUnder(key: "metadata" | "spec", fields: FieldSet): FieldSet {
  const step = key === "spec" ? "f:spec" : "f:metadata";
  return fieldSet(false, [[step, fields.children.get(step) ?? NO_FIELDS]]);
}
