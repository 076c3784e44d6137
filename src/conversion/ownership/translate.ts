import type { SchemaNode } from "../../schema/types.js";
import { getOwn, isEqual, isMap, setOwn, type Value, type Values } from "../../values/value.js";
import { otherThan, VARIATIONS } from "../probe.js";
import { type FieldSet, hasNoFields, partsOf } from "./field-set.js";

/** One object in two versions, and the conversion between them. */
export interface Translation {
  from: { values: Values; node: SchemaNode };
  to: { values: Values; node: SchemaNode };
  /** Converts a part of the object, applying no defaults. Gives nothing if a template refuses it. */
  projectBare: (values: Values) => Values | undefined;
  /** Converts with defaults. */
  project: (values: Values) => Values | undefined;
}

/**
 * The fields of another version that come from the given ones. A template does not say what goes where, so this asks
 * it: a field comes from the set if it appears when only the set is converted, or changes when only the set is changed.
 */
export function translateFields(fields: FieldSet, { from, to, projectBare, project }: Translation): FieldSet {
  const owned = extract(from.values, fields, from.node);
  const alone = projectBare(isMap(owned) ? owned : {});
  const nothing = projectBare({});
  const varied = Array.from({ length: VARIATIONS }, (_, turn) => vary(from.values, fields, from.node, turn));
  const evidence = {
    alone,
    // Without a baseline, appearing proves nothing.
    nothing: nothing ?? alone,
    actual: project(from.values),
    varied: varied.flatMap((values) => (isMap(values) && !isEqual(values, from.values) ? (project(values) ?? []) : [])),
  };
  return { ...attribute(to.values, to.node, evidence), isMember: false };
}

/** The part of a value that a set holds, with the keys of its list items. */
function extract(value: Value, fields: FieldSet, node: SchemaNode | undefined, keys: readonly string[] = []): Value {
  const parts = partsOf(value, node);
  if (parts === undefined) return value;
  const kept = [...parts].flatMap(([step, part]) => {
    const inner = fields.children.get(step);
    if (inner) return [[part.place, extract(part.value, inner, part.node, node?.listMapKeys)] as const];
    return typeof part.place === "string" && keys.includes(part.place) ? [[part.place, part.value] as const] : [];
  });
  return Array.isArray(value) ? kept.map(([, item]) => item) : Object.fromEntries(kept);
}

/** The value with another in place of each scalar that the set holds, but for those that name list items. */
function vary(value: Value, fields: FieldSet, node: SchemaNode | undefined, turn: number): Value {
  const parts = partsOf(value, node);
  if (parts === undefined) return fields.isMember ? otherThan(value, node, turn) : value;
  if (node?.listType === "set") return value;
  const varied = [...parts].map(([step, part]) => {
    const inner = fields.children.get(step);
    const item = inner ? vary(part.value, inner, part.node, turn) : part.value;
    return [part.place, withKeysOf(part.value, item, node?.listMapKeys ?? [])] as const;
  });
  return Array.isArray(value) ? varied.map(([, item]) => item) : Object.fromEntries(varied);
}

function withKeysOf(original: Value, item: Value, keys: readonly string[]): Value {
  if (!isMap(original) || !isMap(item)) return item;
  const result = { ...item };
  for (const key of keys.filter((each) => Object.hasOwn(original, each)))
    setOwn(result, key, getOwn(original, key) ?? null);
  return result;
}

/** What the conversion gave at one place: for the set alone, for nothing, for the object, and for its variations. */
interface Evidence {
  alone: Value | undefined;
  nothing: Value | undefined;
  actual: Value | undefined;
  varied: (Value | undefined)[];
}

/** The fields of a value that the evidence traces to the set. */
function attribute(value: Value, node: SchemaNode | undefined, evidence: Evidence): FieldSet {
  const { alone, nothing, actual, varied } = evidence;
  const parts = partsOf(value, node);
  if (parts === undefined) {
    const appears = alone !== undefined && !isEqual(alone, nothing);
    // A variation that makes a whole item vanish says nothing about the fields in it.
    const changes = varied.some((other) => other !== undefined && !isEqual(other, actual));
    return { isMember: appears || changes, children: new Map() };
  }

  const [inAlone, inNothing, inActual] = [alone, nothing, actual].map((each) => partsOf(each, node));
  const inVaried = varied.map((each) => partsOf(each, node));
  const children = new Map<string, FieldSet>();
  for (const [step, part] of parts) {
    const child = attribute(part.value, part.node, {
      alone: inAlone?.get(step)?.value,
      nothing: inNothing?.get(step)?.value,
      actual: inActual?.get(step)?.value,
      varied: inVaried.map((each) => each?.get(step)?.value),
    });
    const appears = inAlone?.has(step) === true && inNothing?.has(step) !== true;
    // As in an apply, an item belongs to whoever has a field in it, and a map only to one who has it empty.
    const isItem = typeof part.place === "number";
    child.isMember ||= appears && (isItem || child.children.size === 0);
    if (!hasNoFields(child)) children.set(step, child);
  }
  return { isMember: false, children };
}
