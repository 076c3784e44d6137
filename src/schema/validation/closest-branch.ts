import { isMap, type Value } from "../../values/value.js";
import { formatOf } from "../formats/index.js";
import { junctorSchemas } from "../keywords.js";
import { buildNode, fieldNode } from "../node.js";
import type { SchemaNode } from "../types.js";
import { compileType } from "./type.js";

/** When no branch is met, Kubernetes shows the faults of the first among those that it did most work on. */
export function closestBranch(branches: readonly { node: SchemaNode }[], value: Value): number {
  const efforts = branches.map(({ node }) => effortOn(node, value));
  return efforts.indexOf(Math.max(...efforts));
}

/** The count that Kubernetes's validator keeps: points for each group of keywords that it runs, met or not. */
function effortOn(node: SchemaNode, value: Value): number {
  const format = formatOf(node)?.name;
  const typePoint = compileType(node, format)(value) === undefined ? 1 : 0;
  if (value === null) return typePoint;
  const own = 4 + (node.type !== undefined || format !== undefined ? 1 + typePoint : 0) + effortOnJunctors(node, value);
  if (typeof value === "string") return own + (format === undefined ? 1 : 2);
  if (typeof value === "boolean") return own;
  const inside = (child: SchemaNode | undefined, item: Value): number => (child ? effortOn(child, item) : 0);
  if (Array.isArray(value)) return value.reduce<number>((sum, item) => sum + inside(node.items, item), own + 2);
  if (!isMap(value)) return own + 2;
  return Object.entries(value).reduce((sum, [key, item]) => sum + inside(fieldNode(node, key), item), own + 1);
}

/** All of `allOf` counts, and one branch of the others. */
function effortOnJunctors(node: SchemaNode, value: Value): number {
  const efforts = new Map<unknown, number>();
  for (const { schema, steps } of junctorSchemas(node.source)) {
    const [keyword] = steps;
    const before = efforts.get(keyword) ?? 0;
    const effort = keyword === "not" ? 0 : effortOn(buildNode(schema, node.dialect), value);
    efforts.set(keyword, keyword === "allOf" ? before + effort : Math.max(before, effort));
  }
  return [...efforts.values()].reduce((sum, effort) => sum + effort, 0);
}
