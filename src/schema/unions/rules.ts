import type { Values } from "../../values/value.js";
import { isSet } from "../keywords.js";
import type { SchemaNode } from "../types.js";
import { unionOf, uniqueMembersOf } from "./union.js";

/**
 * In a list with no `maxItems` kube-apiserver reckons with a million items, which leaves a rule a cost of 9. A sum of
 * `has()` costs 2 for each member.
 */
const MAX_SUMMED_MEMBERS = 4;

/** The CEL rules that say in a CRD what the union keywords of one node say. */
export function unionRules(node: SchemaNode): Values[] {
  const union = unionOf(node);
  const rules: Values[] = union ? [{ rule: exactlyOne(union.members), message: union.message }] : [];
  // Comparing items in pairs is over any budget unless the list is bounded.
  for (const { member, key } of isSet(node.source, "maxItems") ? uniqueMembersOf(node) : []) {
    const [field, keyField] = [escapeName(member), escapeName(key)];
    if (field === undefined || keyField === undefined) continue;
    // `in` is charged by the length of the list, where `==` would be by the length that the strings could have.
    const isSame = `b.${field}.${keyField} in [a.${field}.${keyField}]`;
    rules.push({
      rule: `self.all(a, !has(a.${field}) || self.exists_one(b, has(b.${field}) && ${isSame}))`,
      message: `each ${member}.${key} must be unique`,
      reason: "FieldValueDuplicate",
    });
  }
  return rules;
}

function exactlyOne(members: string[]): string {
  const fields = members.map(escapeName);
  // After pruning, a union has no keys but its members, so it is enough to count them.
  if (fields.length > MAX_SUMMED_MEMBERS || fields.includes(undefined)) return "dyn(self).size() == 1";
  return `${fields.map((field) => `(has(self.${field}) ? 1 : 0)`).join(" + ")} == 1`;
}

const RESERVED =
  /^(true|false|null|in|as|break|const|continue|else|for|function|if|import|let|loop|package|namespace|return|var|void|while)$/;
const ESCAPES: Readonly<Record<string, string>> = { __: "underscores", ".": "dot", "-": "dash", "/": "slash" };

function escapeName(name: string): string | undefined {
  if (RESERVED.test(name)) return `__${name}__`;
  return /^[a-z_./-][\w./-]*$/i.test(name) ? name.replace(/__|[./-]/g, (sign) => `__${ESCAPES[sign]}__`) : undefined;
}
