import { descendants } from "../schema/node.js";
import type { SchemaNode } from "../schema/types.js";
import { isMap, setOwn, type Value, type Values } from "../values/value.js";
import { shapeOfKey } from "../values/shape.js";
import type { ViewExpression } from "./expression.js";
import type { FieldView, View } from "./types.js";

/** The types that each of our own widgets can edit. `undefined` is a field that takes any value. */
const FITTING_TYPES = new Map<string, readonly SchemaNode["type"][]>([
  ["password", ["string", "int-or-string"]],
  ["textarea", ["string"]],
  ["quantity", ["string", "int-or-string"]],
  ["yaml", ["object", "array", undefined]],
]);

/** Why a widget cannot edit a field. A widget that is not ours is the dashboard's to judge. */
export function widgetTypeProblem(widget: string, node: SchemaNode): string | undefined {
  const types = FITTING_TYPES.get(widget);
  if (types === undefined || types.includes(node.type)) return undefined;
  const wanted = types.map((type) => type ?? "untyped").join(" or ");
  return `the widget ${widget} is for a field of type ${wanted}, and this one is ${node.type ?? "untyped"}`;
}

export function isPassword({ fields }: View, node: SchemaNode): boolean {
  return fields.get(node)?.widget === "password";
}

export function holdsPassword(view: View, node: SchemaNode): boolean {
  return [...descendants(node)].some((below) => isPassword(view, below.node));
}

/** The password that an expression's text reads, if there is one. */
export function passwordSelectedBy(view: View, expression: ViewExpression<unknown>): FieldView | undefined {
  return [...view.fields.values()].find(
    ({ widget, parent, key }) => widget === "password" && key !== undefined && expression.selects(parent, key),
  );
}

const MASK = "••••••";

/** A copy of a value in which every password is the same row of dots. */
export function maskPasswords(view: View, node: SchemaNode | undefined, value: Value): Value {
  if (node === undefined) return value;
  if (isPassword(view, node)) return MASK;
  if (Array.isArray(value)) return value.map((item) => maskPasswords(view, node.items, item));
  if (!isMap(value)) return value;
  const masked: Values = {};
  for (const [key, item] of Object.entries(value)) {
    setOwn(masked, key, maskPasswords(view, shapeOfKey(node, key), item));
  }
  return masked;
}

/** A validation error starts with the value that it refuses: `Invalid value: "hunter2": ...`. */
export function withoutQuotedValue(message: string): string {
  return message.replace(/^(\w+ value: )"(?:[^"\\]|\\.)*"/, `$1"${MASK}"`);
}
