import type { SchemaNode } from "../../schema/types.js";
import type { Value } from "../../values/value.js";
import { type FieldSet, isNamed, NO_FIELDS, type Part, partsOf } from "./field-set.js";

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

/**
 * Whether a removal takes something that its owner would have kept from being abandoned. That is not so for a field in
 * an item that it does not own, nor for a map or list as such, which a template may leave out once it is empty.
 */
export function takesHeld(
  value: Value,
  node: SchemaNode | undefined,
  { owned, removed }: Record<"owned" | "removed", FieldSet>,
): boolean {
  const parts = partsOf(value, node);
  return [...removed.children].some(([step, gone]) => {
    const [part, inner] = [parts?.get(step), owned.children.get(step)];
    if (part === undefined || inner === undefined) return false;
    const isHolder = isNamed(part, node) && partsOf(part.value, part.node) !== undefined;
    if (gone.isMember && !isHolder) return inner.isMember;
    return takesHeld(part.value, part.node, { owned: inner, removed: gone });
  });
}

/** A field that the schema names is held by whoever owns anything in it. An entry or an item is held only by its owners. */
function holds(fields: FieldSet, part: Part, parent: SchemaNode | undefined): boolean {
  return fields.isMember || (fields.children.size > 0 && isNamed(part, parent));
}
