import type { SchemaNode } from "../../schema/types.js";
import type { Value } from "../../values/value.js";
import { type FieldSet, isNamed, NO_FIELDS, type Part, partsOf } from "./field-set.js";

/** A part that a manager no longer applies, and that goes with everything in it. */
export interface Abandoned {
  steps: string[];
  /** What should go from inside it, if it has to stay after all. */
  inner: () => Abandoned[];
}

interface Ownership {
  /** What the manager applied last time. */
  last: FieldSet;
  /** What anyone owns now, the manager too. */
  owned: FieldSet;
}

/**
 * The outermost parts of a value that a manager applied last time and that nobody owns now. A manager who applied
 * `users: [{name: amy}, {name: bob}]` and now applies only Amy abandons Bob's item, unless another manager owns that
 * item. The key fields of an item go only with the item.
 */
export function abandonedParts(value: Value, node: SchemaNode | undefined, claims: Ownership): Abandoned[] {
  const within = (
    parent: Omit<Part, "place">,
    { last, owned }: Ownership,
    way: string[],
    keys: readonly string[],
  ): Abandoned[] =>
    [...(partsOf(parent.value, parent.node) ?? [])].flatMap(([step, part]) => {
      const inside = { last: last.children.get(step) ?? NO_FIELDS, owned: owned.children.get(step) ?? NO_FIELDS };
      if (inside.last === NO_FIELDS || keys.some((key) => key === part.place)) return [];
      const steps = [...way, step];
      const inner = (): Abandoned[] => within(part, inside, steps, parent.node?.listMapKeys ?? []);
      const isAbandoned = isOwnedBy(inside.last, part, parent.node) && !isOwnedBy(inside.owned, part, parent.node);
      return isAbandoned ? [{ steps, inner }] : inner();
    });
  return within({ value, node }, claims, [], []);
}

/**
 * Whether a removal takes away something that `owned` protects from pruning. A field does not protect the item that it
 * is in, unless the item is owned too. Nor is a map or list protected as such, since a template may leave it out once
 * it is empty.
 */
export function removesOwned(
  value: Value,
  node: SchemaNode | undefined,
  { owned, removed }: Record<"owned" | "removed", FieldSet>,
): boolean {
  const parts = partsOf(value, node);
  return [...removed.children].some(([step, gone]) => {
    const part = parts?.get(step);
    const inner = owned.children.get(step);
    if (part === undefined || inner === undefined) return false;
    const isHolder = isNamed(part, node) && partsOf(part.value, part.node) !== undefined;
    if (gone.isMember && !isHolder) return inner.isMember;
    return removesOwned(part.value, part.node, { owned: inner, removed: gone });
  });
}

/**
 * A field that the schema names is held by whoever owns anything in it. An entry or an item is held only by its owners.
 * So owning `backup.bucket` holds `backup`, but owning `users.amy.role` does not hold `users.amy`.
 */
function isOwnedBy(fields: FieldSet, part: Part, parent: SchemaNode | undefined): boolean {
  return fields.isMember || (fields.children.size > 0 && isNamed(part, parent));
}
