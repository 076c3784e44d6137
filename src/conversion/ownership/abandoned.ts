import type { SchemaNode } from "../../schema/types.js";
import type { Value } from "../../values/value.js";
import { type FieldSet, fieldSet, isNamed, NO_FIELDS, type Part, partsOf } from "./field-set.js";

/** A part that a manager no longer applies, and that goes with everything in it. */
export interface Abandoned {
  steps: string[];
  /** What should go from inside it, if it has to stay after all. */
  inner: () => Abandoned[];
}

interface Claims {
  /** What the manager applied last time. */
  last: FieldSet;
  /** What anyone owns now, the manager too. */
  owned: FieldSet;
}

/** The outermost parts of a value that were held and are held no more. The keys of an item go only with the item. */
export function abandonedParts(value: Value, node: SchemaNode | undefined, claims: Claims): Abandoned[] {
  const within = (
    parent: Omit<Part, "place">,
    { last, owned }: Claims,
    way: string[],
    keys: readonly string[],
  ): Abandoned[] =>
    [...(partsOf(parent.value, parent.node) ?? [])].flatMap(([step, part]) => {
      const inside = { last: last.children.get(step) ?? NO_FIELDS, owned: owned.children.get(step) ?? NO_FIELDS };
      if (inside.last === NO_FIELDS || keys.some((key) => key === part.place)) return [];
      const steps = [...way, step];
      const inner = (): Abandoned[] => within(part, inside, steps, parent.node?.listMapKeys ?? []);
      const isAbandoned = holds(inside.last, part, parent.node) && !holds(inside.owned, part, parent.node);
      return isAbandoned ? [{ steps, inner }] : inner();
    });
  return within({ value, node }, claims, [], []);
}

/** The parts of a value that a set keeps from being abandoned. */
export function heldParts(value: Value, node: SchemaNode | undefined, fields: FieldSet): FieldSet {
  const parts = partsOf(value, node);
  return fieldSet(
    false,
    [...fields.children].map(([step, inner]) => {
      const part = parts?.get(step);
      if (part === undefined) return [step, NO_FIELDS];
      return [step, { ...heldParts(part.value, part.node, inner), isMember: holds(inner, part, node) }];
    }),
  );
}

/** A field that the schema names is held by whoever owns anything in it. An entry or an item is held only by its owners. */
function holds(fields: FieldSet, part: Part, parent: SchemaNode | undefined): boolean {
  return fields.isMember || (fields.children.size > 0 && isNamed(part, parent));
}
