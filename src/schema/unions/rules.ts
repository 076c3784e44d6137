import { escapeName } from "../../cel/data/names.js";
import { listAt, mapAt } from "../../values/path.js";
import type { Values } from "../../values/value.js";
import { numberAt, VALIDATIONS } from "../keywords.js";
import { buildNode, descendants } from "../node.js";
import { checkCelRules } from "../rules/check.js";
import type { SchemaNode, SchemaOptions } from "../types.js";
import { unionOf, uniqueMembersOf } from "./union.js";

/**
 * In a list with no `maxItems` kube-apiserver reckons with a million items, which leaves a rule a cost of 9. A sum of
 * `has()` costs 2 for each member.
 */
const MAX_SUMMED_MEMBERS = 4;

/** Each pair of items costs about 22, and kube-apiserver stops a running rule at a million. */
const MAX_COMPARED_ITEMS = 200;

/** The CEL rule that says in a CRD what `x-cozystack-union` says. */
export function unionRule(node: SchemaNode): Values | undefined {
  const union = unionOf(node);
  return union && { rule: exactlyOne(union.members), message: union.message };
}

function exactlyOne(members: string[]): string {
  const fields = members.map(escapeName);
  // After pruning, a union has no keys but its members, so it is enough to count them.
  if (fields.length > MAX_SUMMED_MEMBERS || fields.includes(undefined)) return "dyn(self).size() == 1";
  return `${fields.map((field) => `(has(self.${field}) ? 1 : 0)`).join(" + ")} == 1`;
}

/** Adds rules for `x-cozystack-union-key` to the CRD form of `root`, for each list where kube-apiserver can afford them. */
export function addUniquenessRules(written: Values, root: SchemaNode, options: SchemaOptions): void {
  for (const { node, path } of descendants(root)) {
    const rules = (numberAt(node.source, "maxItems") ?? Infinity) <= MAX_COMPARED_ITEMS ? uniquenessRules(node) : [];
    const list = mapAt(written, ...path);
    if (rules.length === 0 || !list) continue;
    const own = listAt(list, VALIDATIONS);
    list[VALIDATIONS] = [...own, ...rules];
    if (checkCelRules(buildNode(written, "crd"), options).length === 0) continue;
    if (own.length > 0) list[VALIDATIONS] = own;
    else delete list[VALIDATIONS];
  }
}

function uniquenessRules(list: SchemaNode): Values[] {
  return uniqueMembersOf(list).flatMap(({ member, key }) => {
    const field = escapeName(member);
    const keyField = escapeName(key);
    if (field === undefined || keyField === undefined) return [];
    // `in` is charged by the length of the list, where `==` would be by the length that the strings could have.
    const isSame = `b.${field}.${keyField} in [a.${field}.${keyField}]`;
    return {
      rule: `self.all(a, !has(a.${field}) || self.exists_one(b, has(b.${field}) && ${isSame}))`,
      message: `each ${member}.${key} must be unique`,
      reason: "FieldValueDuplicate",
    };
  });
}
