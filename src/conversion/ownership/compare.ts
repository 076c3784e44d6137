import type { SchemaNode } from "../../schema/types.js";
import { shapeOfKey } from "../../values/shape.js";
import { isEqual, isMap, type Value } from "../../values/value.js";
import { type FieldSet, fieldSet, hasNoFields, isNamed, listParts, NO_FIELDS, partsOf } from "./field-set.js";

/** How one value differs from another. What is added or removed counts with everything in it. */
export type Comparison = Record<"added" | "modified" | "removed", FieldSet>;

const SAME: Comparison = { added: NO_FIELDS, modified: NO_FIELDS, removed: NO_FIELDS };

export function compareFields(
  before: Value | undefined,
  after: Value | undefined,
  node: SchemaNode | undefined,
): Comparison {
  if (isEqual(before, after)) return SAME;
  const old = partsOf(before, node);
  const fresh = partsOf(after, node);
  const inner = [...new Map([...(old ?? []), ...(fresh ?? [])])].map(
    ([step, part]) => [step, compareFields(old?.get(step)?.value, fresh?.get(step)?.value, part.node)] as const,
  );
  const gather = (kind: keyof Comparison, isMember: boolean): FieldSet =>
    fieldSet(
      isMember,
      inner.map(([step, comparison]) => [step, comparison[kind]]),
    );
  const isWhole = old === undefined || fresh === undefined;
  return {
    added: gather("added", before === undefined),
    modified: gather("modified", isWhole && before !== undefined && after !== undefined),
    removed: gather("removed", after === undefined),
  };
}

/**
 * The fields that a manager claims by applying a value. A field that only holds other fields is not among them:
 * `{volume: {size: 1Gi}}` claims `volume.size` and not `volume`. List items, map entries and empty maps are.
 */
export function claimedFields(value: Value, node: SchemaNode | undefined): FieldSet {
  const parts = listParts(value, node);
  if (parts === undefined) return fieldSet(true);
  return fieldSet(
    false,
    parts.map(([step, part]) => {
      const inner = claimedFields(part.value, part.node);
      const isEmptyMap = isMap(part.value) && hasNoFields(inner);
      return [step, isEmptyMap || !isNamed(part, node) ? { ...inner, isMember: true } : inner];
    }),
  );
}

/** A set as today's schema has it: whoever owned something inside what has since become atomic owns all of that. */
export function fitToSchema(fields: FieldSet, node: SchemaNode | undefined): FieldSet {
  if (node === undefined || fields.children.size === 0) return fields;
  if (node.type === "array" ? node.listType === "atomic" : node.mapType === "atomic") return fieldSet(true);
  return fieldSet(
    fields.isMember,
    [...fields.children].map(([step, child]) => {
      const inner = step.startsWith("f:") ? shapeOfKey(node, step.slice(2)) : node.items;
      return [step, fitToSchema(child, inner)];
    }),
  );
}
