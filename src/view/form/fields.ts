import type { SchemaNode } from "../../schema/types.js";
import { unionOf } from "../../schema/unions/union.js";
import { listAt, stringAt, stringsAt } from "../../values/path.js";
import type { Values } from "../../values/value.js";
import { keysInOrder } from "../place.js";
import type { FieldView, View } from "../types.js";
import { holdsPassword } from "../widgets.js";
import { scalarText } from "./scalars.js";

/**
 * How a form edits one place of a schema. RJSF rounds integers, fills in defaults and mishandles keys such as
 * `__proto__`, so it never sees the real schema or the real spec. It gets text for every scalar, and rows for every
 * list and map: `ports: {http: 80}` is `ports: [{key: "http", value: "80", origin: 0}]`.
 */
export type FormField = TextField | ObjectField | RowsField;

interface Described {
  node: SchemaNode;
  view: FieldView | undefined;
}

export interface TextField extends Described {
  kind: "scalar" | "yaml";
}

export interface ObjectField extends Described {
  kind: "object";
  members: FormMember[];
  /** Edits the keys that no property names, if the object may have any. */
  rest: FormField | undefined;
  isUnion: boolean;
}

export interface FormMember {
  key: string;
  /** The key in the form's data. */
  name: string;
  isRequired: boolean;
  field: FormField;
}

export interface RowsField extends Described {
  kind: "list" | "map";
  item: FormField;
}

/** In an object's form data, the keys that its schema does not name. No property can have this name, or the next. */
export const REST = "~rest";
/** In a union's form data, the member that is chosen. */
export const CHOICE = "~choice";

function formFieldOf(node: SchemaNode, view: View): FormField {
  const described = { node, view: view.fields.get(node) };
  if (described.view?.widget === "yaml" && !holdsPassword(view, node)) return { ...described, kind: "yaml" };
  if (node.type === "array" && node.items) return { ...described, kind: "list", item: formFieldOf(node.items, view) };
  if (node.type === "array" || node.type === undefined) return { ...described, kind: "yaml" };
  if (node.type !== "object") return { ...described, kind: "scalar" };
  const rest = node.properties.size === 0 ? restOf(node, view) : undefined;
  return rest ? { ...rest, ...described } : objectFieldOf(node, view);
}

export function objectFieldOf(node: SchemaNode, view: View): ObjectField {
  const required = stringsAt(node.source, "required");
  const fieldView = view.fields.get(node);
  const members = keysInOrder(view, node, { isRoot: false }).flatMap((key) => {
    const child = node.properties.get(key);
    if (child === undefined) return [];
    return { key, name: formName(key), isRequired: required.includes(key), field: formFieldOf(child, view) };
  });
  const isUnion = unionOf(node) !== undefined;
  return { kind: "object", node, view: fieldView, members, rest: restOf(node, view), isUnion };
}

function restOf(node: SchemaNode, view: View): FormField | undefined {
  if (node.additional) return { kind: "map", node, view: undefined, item: formFieldOf(node.additional, view) };
  return node.keepsUnknown || node.isEmbeddedResource ? { kind: "yaml", node, view: undefined } : undefined;
}

/** Keys that mean something to RJSF or to JavaScript are spelled as code points: `a.b` is `~61-2e-62`. */
function formName(key: string): string {
  const isReserved = key in Object.prototype || key === "prototype" || key === "classNames";
  if (/^[A-Za-z][\w-]*$/.test(key) && !isReserved) return key;
  const codePoints = [...key].map((character) => character.codePointAt(0)?.toString(16));
  return `~${codePoints.join("-")}`;
}

/** The JSON Schema that RJSF gets. It has no defaults and no constraints: our validator knows those. */
export function formSchemaOf(field: FormField): Values {
  const description = stringAt(field.node.source, "description");
  return { ...shapeOf(field), ...(description !== undefined && { description }) };
}

function shapeOf(field: FormField): Values {
  switch (field.kind) {
    case "yaml":
      return { type: "string" };
    case "scalar": {
      const choices = choicesOf(field.node);
      return choices.length > 0 ? { type: "string", enum: choices } : { type: "string" };
    }
    case "list":
    case "map": {
      const properties = { ...(field.kind === "map" && { key: { type: "string" } }), value: formSchemaOf(field.item) };
      return { type: "array", items: { type: "object", properties } };
    }
    case "object": {
      const properties: Values = {};
      if (field.isUnion) properties[CHOICE] = { type: "string", enum: field.members.map(({ key }) => key) };
      for (const member of field.members) properties[member.name] = formSchemaOf(member.field);
      if (field.rest) properties[REST] = shapeOf(field.rest);
      return { type: "object", properties };
    }
  }
}

/** A boolean is a choice too, because a checkbox cannot tell "false" from "not set". */
function choicesOf(node: SchemaNode): string[] {
  const listed = listAt(node.source, "enum").filter((value) => value !== null);
  if (listed.length > 0) return [...new Set(listed.map(scalarText))];
  return node.type === "boolean" ? ["true", "false"] : [];
}
