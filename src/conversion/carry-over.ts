import type { SchemaNode } from "../schema/types.js";
import type { Rendered, RenderedMap } from "../template/types.js";
import { shapeOfKey } from "../values/shape.js";
import { getOwn, isMap, setOwn, type Value, type Values } from "../values/value.js";

/**
 * Completes a template's output with the fields of its input that it does not mention, and takes out what it rendered
 * as nothing. Properties that the target lacks are left for pruning.
 */
export type CarryOver = (input: Values, output: RenderedMap) => Values;

/** Works out once what can be carried between two schemas. */
export function planCarryOver(source: SchemaNode, target: SchemaNode): CarryOver {
  const plan = planObject(source, target);
  // The top level is in every output, so keys that no property names can only ever be carried from here.
  return (input, output) => carry(input, output, plan, true);
}

interface ObjectPlan {
  properties: Map<string, FieldPlan>;
  /** Whether the keys that neither schema names have the same types in both. */
  carriesOtherKeys: boolean;
}

interface FieldPlan {
  hasSameTypes: boolean;
  /** For an object with properties, which is carried field by field. */
  inner: ObjectPlan | undefined;
}

function planObject(source: SchemaNode, target: SchemaNode): ObjectPlan {
  const properties = new Map<string, FieldPlan>();
  for (const key of new Set([...target.properties.keys(), ...source.properties.keys()])) {
    const from = shapeOfKey(source, key);
    const to = shapeOfKey(target, key);
    const isStructure = from?.type === "object" && to?.type === "object" && to.properties.size > 0;
    // A target that names its fields and keeps unknown ones too has still dropped a field that it does not name.
    const isDropped = target.properties.size > 0 && !target.properties.has(key);
    properties.set(key, {
      hasSameTypes: !isDropped && haveSameTypes(from, to),
      inner: isStructure ? planObject(from, to) : undefined,
    });
  }
  return { properties, carriesOtherKeys: haveSameTypes(source.additional, target.additional) };
}

/** Constraints and defaults do not count, and neither does what only one side describes. */
function haveSameTypes(source: SchemaNode | undefined, target: SchemaNode | undefined): boolean {
  if (source?.type === undefined || target?.type === undefined) return true;
  if (source.type !== target.type) return false;
  const keys = new Set([...source.properties.keys(), ...target.properties.keys()]);
  return (
    haveSameTypes(source.items, target.items) &&
    haveSameTypes(source.additional, target.additional) &&
    [...keys].every((key) => haveSameTypes(shapeOfKey(source, key), shapeOfKey(target, key)))
  );
}

function carry(input: Values, output: RenderedMap, plan: ObjectPlan, withOtherKeys: boolean): Values {
  const result: Values = {};
  for (const key of Object.keys(input)) {
    const value = input[key] ?? null;
    const field = plan.properties.get(key);
    if (Object.hasOwn(output, key)) {
      const rendered = output[key];
      if (rendered === undefined) continue;
      const descends = field?.inner !== undefined && isMap(value) && isRenderedMap(rendered);
      setOwn(result, key, descends && field.inner ? carry(value, rendered, field.inner, false) : present(rendered));
    } else if (field === undefined ? withOtherKeys && plan.carriesOtherKeys : field.hasSameTypes) {
      setOwn(result, key, value);
    } else if (field?.inner !== undefined && isMap(value)) {
      setOwn(result, key, carry(value, {}, field.inner, true));
    }
  }
  for (const key of Object.keys(output)) {
    const rendered = getOwn(output, key);
    if (rendered !== undefined && !Object.hasOwn(input, key)) setOwn(result, key, present(rendered));
  }
  return result;
}

function isRenderedMap(value: Rendered): value is RenderedMap {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** The output without the keys that hold nothing. Most output has none, and is not copied. */
function present(rendered: Rendered): Value {
  if (isComplete(rendered)) return rendered;
  if (Array.isArray(rendered)) return rendered.map(present);
  const map: Values = {};
  for (const [key, item] of Object.entries(rendered)) if (item !== undefined) setOwn(map, key, present(item));
  return map;
}

function isComplete(rendered: Rendered | undefined): rendered is Value {
  if (typeof rendered !== "object" || rendered === null) return rendered !== undefined;
  if (Array.isArray(rendered)) return rendered.every(isComplete);
  for (const key in rendered) if (!isComplete(rendered[key])) return false;
  return true;
}
