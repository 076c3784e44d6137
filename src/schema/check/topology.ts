import { type Path, stringsAt } from "../../values/path.js";
import { didYouMean } from "../../errors/did-you-mean.js";
import { isSet, LIST_MAP_KEYS, LIST_TYPE, MAP_TYPE } from "../keywords.js";
import type { Finding, SchemaNode } from "../types.js";
import { forbiddenKeyword, invalidKeyword, requiredKeyword, unsupportedKeyword } from "./finding.js";

const KINDS = [
  { keyword: MAP_TYPE, type: "object", choices: ["atomic", "granular"] },
  { keyword: LIST_TYPE, type: "array", choices: ["atomic", "set", "map"] },
];

/** Checks the list and map types of one node. */
export function* checkTopology(node: SchemaNode, path: Path): Generator<Finding> {
  const { source, items } = node;
  for (const { keyword, type, choices } of KINDS) {
    if (!isSet(source, keyword)) continue;
    if (source.type !== type) yield invalidKeyword([...path, "type"], `must be ${type} if ${keyword} is given`);
    if (!choices.some((choice) => choice === source[keyword])) {
      yield unsupportedKeyword([...path, keyword], `must be one of ${choices.join(", ")}`);
    }
  }
  if (node.listMapKeys.length > 0 && node.listType !== "map") {
    yield invalidKeyword([...path, LIST_TYPE], `must be map if ${LIST_MAP_KEYS} is given`);
  }
  if (node.listType === "atomic" || !items) return;
  if (items.nullable)
    yield forbiddenKeyword([...path, "items", "nullable"], `items of a ${node.listType} cannot be null`);
  if (node.listType === "map") {
    yield* checkMapKeys(node, items, path);
  } else if (items.type === "array" && items.listType !== "atomic") {
    yield invalidKeyword([...path, "items", LIST_TYPE], "must be atomic for the items of a set");
  } else if (items.type === "object" && items.mapType !== "atomic") {
    yield invalidKeyword([...path, "items", MAP_TYPE], "must be atomic for the items of a set");
  }
}

function* checkMapKeys({ listMapKeys }: SchemaNode, items: SchemaNode, path: Path): Generator<Finding> {
  if (listMapKeys.length === 0)
    yield requiredKeyword([...path, LIST_MAP_KEYS], `must not be empty if ${LIST_TYPE} is map`);
  if (items.source.type !== "object") {
    yield invalidKeyword([...path, "items", "type"], `must be object if ${LIST_TYPE} is map`);
    return;
  }
  for (const [i, name] of listMapKeys.entries()) {
    const key = items.properties.get(name);
    const at = [...path, "items", "properties", name];
    if (listMapKeys.indexOf(name) < i) {
      yield invalidKeyword([...path, LIST_MAP_KEYS, i], `${name} is listed twice`);
    } else if (!key) {
      const advice = didYouMean(name, items.properties.keys());
      yield invalidKeyword([...path, LIST_MAP_KEYS, i], `the items have no property ${name}${advice}`);
    } else {
      if (key.type === "array" || key.type === "object")
        yield invalidKeyword([...at, "type"], "a list's key must be a scalar");
      if (key.nullable) yield forbiddenKeyword([...at, "nullable"], "a list's key cannot be null");
      if (key.default === undefined && !stringsAt(items.source, "required").includes(name)) {
        yield requiredKeyword([...at, "default"], "a list's key must be required or have a default");
      }
    }
  }
}
