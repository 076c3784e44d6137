import type { SchemaNode } from "../schema/types.js";
import { EMPTY_PARENT, type Rendered, type RenderedMap } from "../template/types.js";
import { withIdsOf } from "../values/item-ids.js";
import { listAt } from "../values/path.js";
import { type Shape, shapeOfKey } from "../values/shape.js";
import { getOwn, isMap, setOwn, type Value, type Values } from "../values/value.js";
import { WRITABLE_METADATA } from "./metadata.js";
import { type Field, isWritten } from "./rules/field.js";

/**
 * Completes a template's output with the fields of its input that it does not mention, and takes out what it rendered
 * as nothing. Properties that the target lacks are left for pruning. For `{size: 1, replicas: 2}`, a template that
 * writes only `volume: {size: 1}` gives `{volume: {size: 1}, replicas: 2}` once `size` is pruned.
 */
export type CarryOver = (input: Values, output: RenderedMap) => Values;

/** Works out once what can be carried from values of one shape to a schema. */
export function planCarryOver(source: Field, target: SchemaNode): CarryOver {
  // The top level is in every output, so keys that no property names can only ever be carried from here.
  const plan = { ...planObject(source, target), keepsUnmentioned: true };
  // A template that sets one label does not mean to remove the others.
  const metadata = target.dialect === "crd" ? plan.properties.get("metadata")?.inner : undefined;
  for (const key of WRITABLE_METADATA) {
    const node = metadata?.node.properties.get(key);
    if (node)
      metadata?.properties.set(key, {
        hasSameTypes: true,
        inner: { ...planObject(node, node), keepsUnmentioned: true },
      });
  }
  return (input, output) => carry(input, output, plan);
}

interface ObjectPlan {
  node: SchemaNode;
  properties: Map<string, FieldPlan>;
  /** Whether the keys that neither schema names have the same types in both. */
  carriesOtherKeys: boolean;
  /** Whether those keys are carried even when the template writes the object. */
  keepsUnmentioned: boolean;
}

interface FieldPlan {
  hasSameTypes: boolean;
  /** For an object with properties, which is carried field by field. */
  inner: ObjectPlan | undefined;
}

function isStructure(node: Shape | undefined): boolean {
  return node?.type === "object" && node.properties.size > 0;
}

function planObject(source: Field, target: SchemaNode): ObjectPlan {
  const properties = new Map<string, FieldPlan>();
  for (const key of new Set([...target.properties.keys(), ...source.properties.keys()])) {
    const from = shapeOfKey(source, key);
    const to = shapeOfKey(target, key);
    // A target that names its fields and keeps unknown ones too has still dropped a field that it does not name.
    const isDropped = target.properties.size > 0 && !target.properties.has(key) && !isWritten(from);
    properties.set(key, {
      hasSameTypes: !isDropped && haveSameTypes(from, to),
      inner: from?.type === "object" && to && isStructure(to) ? planObject(from, to) : undefined,
    });
  }
  const carriesOtherKeys = haveSameTypes(source.additional, target.additional);
  return { node: target, properties, carriesOtherKeys, keepsUnmentioned: isStructure(source) && target.keepsUnknown };
}

/** Constraints and defaults do not count, and neither does what only one side describes. */
function haveSameTypes(source: Shape | undefined, target: Shape | undefined): boolean {
  if (source?.type === undefined || target?.type === undefined) return true;
  if (source.type !== target.type) return false;
  const keys = new Set([...source.properties.keys(), ...target.properties.keys()]);
  return (
    haveSameTypes(source.items, target.items) &&
    haveSameTypes(source.additional, target.additional) &&
    [...keys].every((key) => haveSameTypes(shapeOfKey(source, key), shapeOfKey(target, key)))
  );
}

function carry(input: Values, output: RenderedMap | undefined, plan: ObjectPlan): Values {
  const result: Values = {};
  const carriesOtherKeys = plan.carriesOtherKeys && (output === undefined || plan.keepsUnmentioned);
  for (const key in input) {
    const value = input[key] ?? null;
    const field = plan.properties.get(key);
    const inner = isMap(value) ? field?.inner : undefined;
    const rendered = output && getOwn(output, key);
    // An object that is rendered empty still has its own fields.
    const isMentioned =
      output && Object.hasOwn(output, key) && !(inner && (rendered === undefined || rendered === EMPTY_PARENT));
    let carried: Value | undefined;
    if (isMentioned) {
      const descends = inner && isMap(value) && isRenderedMap(rendered);
      carried = descends ? carry(value, rendered, inner) : fieldValueOf(rendered, key, plan.node);
    } else if (field === undefined ? carriesOtherKeys : field.hasSameTypes) {
      carried = value;
    } else if (inner && isMap(value)) {
      carried = carry(value, undefined, inner);
    }
    if (carried !== undefined) setOwn(result, key, carried);
  }
  for (const key in output) {
    const value = Object.hasOwn(input, key) ? undefined : fieldValueOf(output[key], key, plan.node);
    if (value !== undefined) setOwn(result, key, value);
  }
  return withIdsOf(input, result);
}

function isRenderedMap(value: Rendered | undefined): value is RenderedMap {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/**
 * A field of the output. A parent in which nothing lands is not created: with no `drain`, the output
 * `deletion: {drain: {{ .drain }}}` gives no `deletion`. A literal `{}` does, and so does a parent that is required.
 */
function fieldValueOf(rendered: Rendered | undefined, key: string, parent: SchemaNode | undefined): Value | undefined {
  if (rendered === undefined || hasNoUnsetKeys(rendered)) return rendered;
  const value = withoutUnsetKeys(rendered, shapeOfKey(parent, key));
  const isForNothing = isStructure(parent?.properties.get(key)) && isMap(value) && Object.keys(value).length === 0;
  return isForNothing && !listAt(parent?.source, "required").includes(key) ? undefined : value;
}

/** The output without the keys that hold nothing. Most output has none, and is not copied. */
function withoutUnsetKeys(rendered: Rendered, node: SchemaNode | undefined): Value {
  if (hasNoUnsetKeys(rendered)) return rendered;
  if (Array.isArray(rendered))
    return withIdsOf(
      rendered,
      rendered.map((item) => withoutUnsetKeys(item, node?.items)),
    );
  const map: Values = {};
  for (const key in rendered) {
    const value = fieldValueOf(rendered[key], key, node);
    if (value !== undefined) setOwn(map, key, value);
  }
  return withIdsOf(rendered, map);
}

function hasNoUnsetKeys(rendered: Rendered | undefined): rendered is Value {
  if (typeof rendered !== "object" || rendered === null) return rendered !== undefined;
  if (Array.isArray(rendered)) return rendered.every(hasNoUnsetKeys);
  for (const key in rendered) if (!hasNoUnsetKeys(rendered[key])) return false;
  return rendered !== EMPTY_PARENT;
}
