import { compileNormalizer } from "../../schema/normalize.js";
import type { SchemaNode } from "../../schema/types.js";
import { type Path, stringsAt } from "../../values/path.js";
import { ANY_ITEM, ANY_KEY, formatPattern, type PathPattern } from "../../values/path-pattern.js";
import { isEqual } from "../../values/value.js";
import { compareRules } from "./compare-rules.js";
import { show } from "../show.js";

/** One difference between two schemas. */
export interface SchemaChange {
  /** Written as in `losses`: `users[].password`, `labels.*`. It is empty for the schema as a whole. */
  field: string;
  kind: "added" | "removed" | "retyped" | "required" | "optional" | "default" | "tightened" | "loosened";
  /** Whether values that the earlier schema accepts could be refused, lose a field or mean something else. */
  breaking: boolean;
  /** A phrase to follow the field's name, such as "is now required". */
  message: string;
  /** The way to the field from the root of the later schema, or to its parent when it is removed. */
  schemaPath: Path;
}

type SchemaPlace = Pick<SchemaChange, "field" | "schemaPath">;

/** Compares two schemas field by field. Nothing is listed below a field that is added, removed or retyped. */
export function compareSchemas(before: SchemaNode, after: SchemaNode): SchemaChange[] {
  return compareNodes(before, after, { field: "", schemaPath: [] });
}

/** A type in words, such as "list of string". */
export function typeInWords(node: SchemaNode | undefined): string {
  if (node?.type === "array") return `list of ${typeInWords(node.items)}`;
  if (node?.type === "object" && node.additional) return `map of ${typeInWords(node.additional)}`;
  return node?.type ?? "any";
}

export function isRequired(parent: SchemaNode, key: string): boolean {
  return stringsAt(parent.source, "required").includes(key);
}

/** A field's name, as in `users[].password`, with more steps. */
export function joinField(parent: string, ...steps: PathPattern): string {
  const rest = formatPattern(steps);
  return parent === "" || rest.startsWith("[") ? parent + rest : `${parent}.${rest}`;
}

function compareNodes(before: SchemaNode, after: SchemaNode, place: SchemaPlace): SchemaChange[] {
  if (before.type !== after.type) return [retyped(before, after, place)];
  const changes: SchemaChange[] = compareRules(before, after).map(({ isTighter, message }) => {
    return { ...place, kind: isTighter ? "tightened" : "loosened", breaking: isTighter, message };
  });
  if (hasOtherDefault(before, after)) {
    const message = `default changes from ${show(before.default)} to ${show(after.default)}`;
    changes.push({ ...place, kind: "default", breaking: true, message });
  }
  const keys = new Set([...before.properties.keys(), ...after.properties.keys()]);
  for (const { source } of [before, after]) for (const key of stringsAt(source, "required")) keys.add(key);
  return [
    ...changes,
    ...[...keys].flatMap((key) => compareProperty(before, after, key, place)),
    ...compareElements(before, after, "items", place),
    ...compareElements(before, after, "additional", place),
  ];
}

/** Generators repeat the defaults of an object's fields in its own, which changes nothing. */
function hasOtherDefault({ default: old }: SchemaNode, after: SchemaNode): boolean {
  if (isEqual(old, after.default)) return false;
  if (old === undefined || after.default === undefined) return true;
  const fill = compileNormalizer(after);
  return !isEqual(fill(old), fill(after.default));
}

function retyped(before: SchemaNode | undefined, after: SchemaNode | undefined, place: SchemaPlace): SchemaChange {
  const message = `type changes from ${typeInWords(before)} to ${typeInWords(after)}`;
  return { ...place, kind: "retyped", breaking: true, message };
}

function compareProperty(before: SchemaNode, after: SchemaNode, key: string, parent: SchemaPlace): SchemaChange[] {
  const field = joinField(parent.field, key);
  const oldNode = before.properties.get(key);
  const newNode = after.properties.get(key);
  const place = { field, schemaPath: newNode ? [...parent.schemaPath, "properties", key] : parent.schemaPath };
  const wasRequired = isRequired(before, key);
  const nowRequired = isRequired(after, key);
  // A default is filled in before validation, so nobody has to write such a field.
  const mustBeWritten = nowRequired && !wasRequired && newNode?.default === undefined;

  // A key that is not a property may still be one of a map's.
  const from = oldNode ?? before.additional;
  const to = newNode ?? after.additional;
  if (oldNode && !to) return [{ ...place, kind: "removed", breaking: true, message: "is removed" }];
  if (newNode && !from) {
    const narrows = before.keepsUnknown && newNode.type !== undefined;
    const facts = [typeInWords(newNode)];
    if (mustBeWritten) facts.push("required");
    if (newNode.default !== undefined) facts.push(`default ${show(newNode.default)}`);
    const message = `is added (${facts.join(", ")})${narrows ? " where any value was allowed" : ""}`;
    return [{ ...place, kind: "added", breaking: mustBeWritten || narrows, message }];
  }
  const changes = from && to && (oldNode ?? newNode) ? compareNodes(from, to, place) : [];
  if (wasRequired === nowRequired) return changes;
  const [kind, message] = nowRequired
    ? (["required", "is now required"] as const)
    : (["optional", "is now optional"] as const);
  return [{ ...place, kind, breaking: mustBeWritten, message }, ...changes];
}

/** Compares the items of two lists, or the values of two maps. */
function compareElements(
  before: SchemaNode,
  after: SchemaNode,
  part: "items" | "additional",
  parent: SchemaPlace,
): SchemaChange[] {
  const from = before[part];
  const to = after[part];
  if (!from && !to) return [];
  const keyword = part === "items" ? "items" : "additionalProperties";
  const place = {
    field: joinField(parent.field, part === "items" ? ANY_ITEM : ANY_KEY),
    schemaPath: to ? [...parent.schemaPath, keyword] : parent.schemaPath,
  };
  if (from && to) return compareNodes(from, to, place);
  if ((from ? after : before).keepsUnknown) return (from ?? to)?.type === undefined ? [] : [retyped(from, to, place)];
  if (from) return [{ ...place, kind: "removed", breaking: true, message: "is removed" }];
  return [{ ...place, kind: "added", breaking: false, message: `is added (${typeInWords(to)})` }];
}
