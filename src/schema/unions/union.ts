import { stringAt } from "../../values/path.js";
import { UNION, UNION_KEY, UNION_MESSAGE } from "../keywords.js";
import type { SchemaNode } from "../types.js";

/** An object in which exactly one property is set. */
interface Union {
  members: string[];
  message: string;
}

export function unionOf(node: SchemaNode): Union | undefined {
  if (node.source[UNION] !== true) return undefined;
  const members = [...node.properties.keys()];
  return {
    members,
    message: stringAt(node.source, UNION_MESSAGE) ?? `exactly one of ${members.join(", ")} must be set`,
  };
}

/** The members of a list of unions that must be unique, each by a property of its own. */
export function uniqueMembersOf({ items }: SchemaNode): { member: string; key: string }[] {
  if (!items || !unionOf(items)) return [];
  return [...items.properties].flatMap(([member, { source }]) => {
    const key = stringAt(source, UNION_KEY);
    return key === undefined ? [] : [{ member, key }];
  });
}
