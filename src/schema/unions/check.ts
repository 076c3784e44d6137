import { type Path, stringsAt } from "../../values/path.js";
import { didYouMean } from "../../errors/did-you-mean.js";
import { forbiddenKeyword, invalidKeyword, requiredKeyword } from "../check/finding.js";
import { UNION, UNION_KEY, UNION_MESSAGE } from "../keywords.js";
import { descendants, keepsBareKeys } from "../node.js";
import type { Finding, SchemaNode } from "../types.js";
import { unionOf, uniqueMembersOf } from "./union.js";

/** Finds the union keywords that could not do what they say. */
export function* checkUnions(root: SchemaNode): Generator<Finding> {
  const keyed = new Set<SchemaNode>();
  for (const { node, path } of descendants(root)) {
    for (const { member } of uniqueMembersOf(node)) {
      const child = node.items?.properties.get(member);
      if (child) keyed.add(child);
    }
    const { [UNION_MESSAGE]: message, [UNION_KEY]: key } = node.source;
    if (unionOf(node)) yield* checkUnion(node, path);
    if (typeof message === "string") {
      const at = [...path, UNION_MESSAGE];
      if (!unionOf(node)) yield forbiddenKeyword(at, `needs ${UNION}: true`);
      else if (message.trim() === "" || /[\r\n]/.test(message.trim()))
        yield invalidKeyword(at, "must be one line of text");
    }
    if (typeof key === "string") {
      const at = [...path, UNION_KEY];
      if (keyed.has(node)) yield* checkKey(node, key, at);
      else yield forbiddenKeyword(at, "belongs on a member of a union that is the item of a list");
    }
  }
}

function* checkUnion(node: SchemaNode, path: Path): Generator<Finding> {
  const at = [...path, UNION];
  if (node.type !== "object" || node.properties.size === 0) {
    yield requiredKeyword(at, "a union must be an object with a property for each member");
  } else if (node.keepsUnknown || keepsBareKeys(node) || node.isEmbeddedResource) {
    yield forbiddenKeyword(at, "a union can hold nothing but its members");
  }
  if (stringsAt(node.source, "required").length > 0) {
    yield forbiddenKeyword([...path, "required"], "a required member would rule out all the others");
  }
  for (const [name, member] of node.properties) {
    const memberPath = [...path, "properties", name];
    if (member.default !== undefined) {
      yield forbiddenKeyword(
        [...memberPath, "default"],
        "a member with a default is always set; give the union the default",
      );
    }
    if (member.nullable)
      yield forbiddenKeyword([...memberPath, "nullable"], "a member needs a type, and cannot be null");
  }
}

function* checkKey(member: SchemaNode, name: string, path: Path): Generator<Finding> {
  const key = member.properties.get(name);
  if (!key) {
    yield invalidKeyword(path, `the member has no property ${name}${didYouMean(name, member.properties.keys())}`);
  } else if (key.type === undefined || key.type === "object" || key.type === "array" || key.nullable) {
    yield invalidKeyword(path, `${name} must be a scalar that cannot be null`);
  } else if (key.default === undefined && !stringsAt(member.source, "required").includes(name)) {
    yield invalidKeyword(path, `${name} must be required or have a default`);
  }
}
