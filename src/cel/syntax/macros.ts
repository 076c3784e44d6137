import { CompileError } from "../errors.js";
import type { CelCall, Expression, Fold } from "./ast.js";

/** By name and number of arguments: the fold, and how many of the arguments are variables. */
const MACROS = new Map<string, readonly [Fold, number]>([
  ["all/2", ["all", 1]],
  ["all/3", ["all", 2]],
  ["exists/2", ["exists", 1]],
  ["exists/3", ["exists", 2]],
  ["exists_one/2", ["one", 1]],
  ["exists_one/3", ["one", 2]],
  ["existsOne/3", ["one", 2]],
  ["filter/2", ["list", 1]],
  ["map/2", ["list", 1]],
  ["map/3", ["list", 1]],
  ["transformList/3", ["list", 2]],
  ["transformList/4", ["list", 2]],
  ["transformMap/3", ["map", 2]],
  ["transformMap/4", ["map", 2]],
  ["transformMapEntry/3", ["entries", 2]],
  ["transformMapEntry/4", ["entries", 2]],
  ["sortBy/2", ["sort", 1]],
  ["optMap/2", ["optional", 1]],
  ["optFlatMap/2", ["flatOptional", 1]],
]);

/** What a call stands for: itself, unless it is a macro. */
export function expandMacro(call: CelCall): Expression {
  const { name, offset } = call;
  const [first, ...rest] = call.args;
  if (first === undefined) return call;
  if (!call.isMethod) {
    if (name !== "has" || rest.length > 0) return call;
    if (first.kind === "selection" && first.mode !== "optional") return { ...first, mode: "presence" };
    throw new CompileError("invalid argument to has() macro; it takes a field, as in has(self.a)", first.offset);
  }
  const macro = MACROS.get(`${name}/${rest.length}`);
  if (macro === undefined) return call;
  const [fold, count] = macro;
  const variables = rest.slice(0, count).map(variableName);
  if (variables[0] === variables[1]) throw new CompileError(`duplicate variable name: ${variables[0]}`, offset);
  // `filter(x, p)` is `map(x, p, x)`.
  const steps = name === "filter" ? rest.toReversed() : rest.slice(count);
  const body = steps.pop() ?? first;
  return { kind: "comprehension", fold, range: first, variables, filter: steps[0], body, offset };
}

function variableName(node: Expression): string {
  if (node.kind === "name" && node.name !== "__result__") return node.name;
  throw new CompileError("argument must be a simple name", node.offset);
}
