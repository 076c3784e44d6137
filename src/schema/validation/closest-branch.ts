import { shapeOfKey } from "../../values/shape.js";
import { isMap, type Value } from "../../values/value.js";
import { formatOf } from "../formats/index.js";
import type { SchemaNode } from "../types.js";
import type { Fault } from "./fault.js";
import { compileType } from "./type.js";

/** One of the schemas under a junctor. */
export interface Branch {
  node: SchemaNode;
  isMet: (value: Value) => boolean;
  faultsOf: (value: Value) => Fault[];
}

export type Junctors = (node: SchemaNode) => Record<"anyOf" | "oneOf" | "allOf" | "not", Branch[]>;

/** When no branch is met, Kubernetes shows the faults of the first among those that it did most work on. */
export function closestBranch(branches: Branch[], value: Value, junctorsOf: Junctors): Branch | undefined {
  const counts = branches.map(({ node }) => matchCount(node, value, junctorsOf));
  return branches[counts.indexOf(Math.max(...counts))];
}

/**
 * The count that Kubernetes's validator keeps: points for each group of keywords that it runs, met or not. It is
 * `MatchCount` in https://github.com/kubernetes/kube-openapi/blob/589584f1c912/pkg/validation/validate/schema_props.go
 */
function matchCount(node: SchemaNode | undefined, value: Value, junctorsOf: Junctors): number {
  if (node === undefined) return 0;
  const format = formatOf(node)?.name;
  const typePoint = compileType(node, format)(value) === undefined ? 1 : 0;
  if (value === null) return typePoint;
  const typePoints = node.type !== undefined || format !== undefined ? 1 + typePoint : 0;
  const own = 4 + typePoints + junctorMatchCount(node, value, junctorsOf);
  if (typeof value === "string") return own + (format === undefined ? 1 : 2);
  if (typeof value === "boolean") return own;
  if (Array.isArray(value)) return own + 2 + sum(value.map((item) => matchCount(node.items, item, junctorsOf)));
  if (!isMap(value)) return own + 2;
  return own + 1 + sum(Object.entries(value).map(([key, item]) => matchCount(shapeOfKey(node, key), item, junctorsOf)));
}

/** All of `allOf` counts, and of `anyOf` and `oneOf` the branch that decides. */
function junctorMatchCount(node: SchemaNode, value: Value, junctorsOf: Junctors): number {
  const { anyOf, oneOf, allOf } = junctorsOf(node);
  const countsOf = (branches: Branch[]): number[] => branches.map((one) => matchCount(one.node, value, junctorsOf));
  const deciding = (branches: Branch[], mostMet: number): number => {
    const met = branches.filter((branch) => branch.isMet(value));
    return met.length > mostMet ? 0 : Math.max(0, ...countsOf(met.length === 0 ? branches : met.slice(0, 1)));
  };
  return deciding(anyOf, Infinity) + deciding(oneOf, 1) + sum(countsOf(allOf));
}

function sum(numbers: number[]): number {
  return numbers.reduce((total, number) => total + number, 0);
}
