import type { SchemaNode } from "../../schema/types.js";
import { listAt } from "../../values/path.js";
import { ANY_ITEM, ANY_KEY, type PathPattern } from "../../values/path-pattern.js";
import type { Field } from "./field.js";
import type { Transfer } from "./transfer.js";

/**
 * Transfers that create the objects which rules move values into, where the goal requires them. If `roles` is required,
 * the way back from `{move: roles.admin, to: admins}` gives `roles: {}` for values that have no `admins`.
 */
export function createRequiredParents(shape: Field, goal: SchemaNode, scope: PathPattern = []): Transfer[] {
  const required = listAt(goal.source, "required");
  // kube-apiserver also converts parts of objects, whose absent top-level fields must stay absent.
  const mayCreate = goal.dialect !== "crd" || scope.length > 0;
  const transfers: Transfer[] = [];
  for (const [key, field] of shape.properties) {
    const node = goal.properties.get(key);
    if (node === undefined) continue;
    const rule = ruleWritingInto(field);
    if (mayCreate && rule !== undefined && required.includes(key) && node.default === undefined) {
      transfers.push({ rule, scope, sources: [], targets: [{ path: [key], ifOccupied: "kept" }], convert: () => [{}] });
    }
    transfers.push(...createRequiredParents(field, node, [...scope, key]));
  }
  if (shape.items && goal.items)
    transfers.push(...createRequiredParents(shape.items, goal.items, [...scope, ANY_ITEM]));
  if (shape.additional && goal.additional) {
    transfers.push(...createRequiredParents(shape.additional, goal.additional, [...scope, ANY_KEY]));
  }
  return transfers;
}

function ruleWritingInto(parent: Field): number | undefined {
  const rules = [...parent.properties.values()].map((field) => field.writtenBy ?? ruleWritingInto(field));
  return rules.find((rule) => rule !== undefined);
}
