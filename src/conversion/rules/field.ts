// The shape of the values between two rules. It starts as the source's schema, each rule edits it as it will edit the
// values, and what the last one leaves is compared with the target's schema.

import { ANY_ITEM, ANY_KEY, formatPattern, type PathPattern, type PatternStep } from "../../values/path-pattern.js";
import type { Shape } from "../../values/shape.js";
import { didYouMean } from "../../errors/did-you-mean.js";
import type { Values } from "../../values/value.js";

/** Every node of a compiled schema is one. */
export interface Field extends Shape {
  readonly properties: ReadonlyMap<string, Field>;
  readonly additional: Field | undefined;
  readonly items: Field | undefined;
  readonly keepsUnknown: boolean;
  /** The schema that it comes from, for its `enum`. */
  readonly source: Values;
  /** The index of the last rule that put a value here. */
  readonly writtenBy?: number | undefined;
}

export function fieldOfType(type: Field["type"], parts: Partial<Field> = {}): Field {
  const empty = { properties: new Map(), additional: undefined, items: undefined, source: {} };
  return { type, nullable: false, keepsUnknown: type === undefined, ...empty, ...parts };
}

export const ANY_FIELD = fieldOfType(undefined);

export const isContainer = ({ type }: Shape): boolean => type === "object" || type === "array";

/** Whether a rule has put a value at a field, or in it. */
export function isWritten(field: Field | undefined): boolean {
  return field !== undefined && (field.writtenBy !== undefined || [...field.properties.values()].some(isWritten));
}

/** An open object takes any key. But one that is nearly the name of one of its properties is a typo. */
export function isTypo(parent: Field, key: string): boolean {
  return parent.keepsUnknown && !parent.properties.has(key) && didYouMean(key, parent.properties.keys()) !== "";
}

export function describeType({ type, properties }: Shape): string {
  if (type === "object") return properties.size > 0 ? "an object" : "a map";
  if (type === "array") return "a list";
  return type === undefined ? "free-form" : `${/^i/.test(type) ? "an" : "a"} ${type}`;
}

/** What lies one step inside a field. Any key of an object with properties is each of them. */
function childFieldsAt(field: Field, step: PatternStep): Field[] {
  const isIntoList = step === ANY_ITEM || typeof step === "number";
  if (field.type !== undefined && field.type !== (isIntoList ? "array" : "object")) return [];
  const other = (isIntoList ? field.items : field.additional) ?? (field.keepsUnknown ? ANY_FIELD : undefined);
  if (step === ANY_KEY) return [...field.properties.values(), ...(other ? [other] : [])];
  const child = (typeof step === "string" ? field.properties.get(step) : undefined) ?? other;
  return child ? [child] : [];
}

export function fieldsAt(root: Field, pattern: PathPattern): Field[] {
  return pattern.reduce((fields, step) => fields.flatMap((field) => childFieldsAt(field, step)), [root]);
}

/** Whether a place is a property of its own, and not just one of the keys that a map may have. */
export function isProperty(root: Field, pattern: PathPattern): boolean {
  const key = pattern.at(-1);
  return typeof key === "string" && fieldsAt(root, pattern.slice(0, -1)).some((field) => field.properties.has(key));
}

export function firstMissingStep(root: Field, pattern: PathPattern): number | undefined {
  const index = pattern.findIndex((step, length) => {
    const parents = fieldsAt(root, pattern.slice(0, length));
    return parents.every(
      (parent) => childFieldsAt(parent, step).length === 0 || (typeof step === "string" && isTypo(parent, step)),
    );
  });
  return index < 0 ? undefined : index;
}

/** Says at which step a pattern leaves a shape, and what the author may have meant. */
export function describeMissing(root: Field, pattern: PathPattern): string {
  const length = firstMissingStep(root, pattern) ?? 0;
  const known = pattern.slice(0, length);
  const step = pattern[length];
  const [parent = root] = fieldsAt(root, known);
  const name = formatPattern(known) || "the top level";
  if (parent.type === "object" && typeof step === "string") {
    return `${name} has no field ${JSON.stringify(step)}${didYouMean(step, parent.properties.keys())}`;
  }
  if (!isContainer(parent)) return `${name} is ${describeType(parent)}, so nothing is inside it`;
  const inner = parent.type === "array" ? ANY_ITEM : ANY_KEY;
  const rest = pattern.slice(typeof step === "string" ? length : length + 1);
  return `${name} is ${describeType(parent)}; did you mean ${JSON.stringify(formatPattern([...known, inner, ...rest]))}?`;
}

/** Changes each field that a pattern names. One that is changed to nothing goes. */
export function editFields(root: Field, pattern: PathPattern, change: (field: Field) => Field | undefined): Field {
  const edit = (field: Field, [step, ...rest]: PathPattern): Field | undefined => {
    if (step === undefined) return change(field);
    if (step === ANY_KEY) {
      const properties = [...field.properties].map(([key, child]) => [key, edit(child, rest) ?? child] as const);
      return {
        ...field,
        properties: new Map(properties),
        additional: field.additional && edit(field.additional, rest),
      };
    }
    const [child] = childFieldsAt(field, step);
    return child === undefined ? field : withChildField(field, step, edit(child, rest));
  };
  return edit(root, pattern) ?? ANY_FIELD;
}

/** Puts a field at a place without wildcards, with the objects and lists that lead to it. */
export function withField(root: Field | undefined, [step, ...rest]: PathPattern, field: Field): Field {
  if (step === undefined) return field;
  const type = typeof step === "string" ? "object" : "array";
  const parent = root !== undefined && (root.type ?? type) === type ? root : fieldOfType(type);
  return withChildField(parent, step, withField(childFieldsAt(parent, step)[0], rest, field));
}

/** Takes a field out, with the objects that held nothing else. */
export function withoutField(root: Field, path: PathPattern): Field {
  // The other items of a list may still have the field.
  if (path.some((step) => typeof step === "number")) return root;
  const rest = editFields(root, path, () => undefined);
  const parentPath = path.slice(0, -1);
  const [parent] = fieldsAt(rest, parentPath);
  const isEmptied = parent?.properties.size === 0 && parent.additional === undefined && !parent.keepsUnknown;
  return isEmptied && parentPath.length > 0 ? withoutField(rest, parentPath) : rest;
}

function withChildField(field: Field, step: PatternStep, child: Field | undefined): Field {
  if (typeof step !== "string") return { ...field, items: child };
  const properties = new Map(field.properties);
  if (child === undefined) properties.delete(step);
  else properties.set(step, child);
  return { ...field, properties };
}
