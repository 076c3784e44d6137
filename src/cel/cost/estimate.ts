import type { Analysis } from "../check/checker.js";
import type { Declaration } from "../data/declaration.js";
import { sizeOf } from "../runtime/value.js";
import type { CelCall, Comprehension, Expression, FieldSelection } from "../syntax/ast.js";
import { DYN, isOptional, isText, ORDERED, paramOf, STRING, type Type } from "../types.js";
import { NEW_LIST, NEW_MAP, UNBOUNDED, type SizeEstimate, type SchemaOrigin } from "./model.js";

type Estimate = SizeEstimate & { readonly cost: number };
type Known = Partial<Omit<Estimate, "type" | "cost">> & { readonly cost: number };
/** A variable's `size` counts only when neither its origin nor its type gives one. */
type VariableSizes = ReadonlyMap<
  string,
  Pick<SizeEstimate, "origin" | "entries"> & { readonly size?: number | undefined }
>;

const total = (parts: readonly Estimate[]): number => parts.reduce((sum, part) => sum + part.cost, 0);
const largest = (parts: readonly Estimate[]): number => parts.reduce((most, part) => Math.max(most, part.size), 0);

function isScalar(type: Type): boolean {
  return isOptional(type) ? isScalar(paramOf(type)) : !isText(type) && ORDERED.some((scalar) => scalar === type);
}

function mergeEntries({ entries: left }: SizeEstimate, { entries: right }: SizeEstimate): SizeEstimate["entries"] {
  return left && right && { key: Math.max(left.key, right.key), value: Math.max(left.value, right.value) };
}

/**
 * Kubernetes takes the keys of a map to be empty; see `EstimateSize` in
 * https://github.com/kubernetes/apiextensions-apiserver/blob/v0.34.0/pkg/apiserver/schema/cel/compilation.go.
 */
const MAP_KEY: Declaration = { type: STRING, form: "string", maxSize: 0, nullable: false };

/**
 * The most that an expression can cost, by kube-apiserver's reckoning. That is not a true bound, and its oddities are
 * kept, because the point is to accept the same rules. Every variable is taken to be described by `root`.
 * https://github.com/google/cel-go/blob/v0.26.0/checker/cost.go
 */
export function estimateCost(expression: Expression, analysis: Analysis, root: Declaration): number {
  return new Estimator(analysis, root).estimate(expression, new Map()).cost;
}

class Estimator {
  constructor(
    private readonly analysis: Analysis,
    private readonly root: Declaration,
  ) {}

  estimate(node: Expression, scope: VariableSizes): Estimate {
    const type = this.analysis.typeOf(node);
    const { cost, origin = "computed", size, entries, literal } = this.#known(node, scope);
    const declared = typeof origin === "object" ? origin.maxSize : undefined;
    const bound = node.kind === "name" ? scope.get(node.name)?.size : undefined;
    const most = size ?? declared ?? (isScalar(type) ? 1 : bound) ?? UNBOUNDED;
    return { type, origin, entries, literal, size: Math.min(most, UNBOUNDED), cost: Math.min(cost, UNBOUNDED) };
  }

  /** Kubernetes sizes any part of a computed value as it does `self`. */
  #step(origin: SchemaOrigin, pick: (parent: Declaration) => Declaration | undefined): SchemaOrigin {
    if (origin === "computed") return this.root;
    const part = origin === "unknown" ? undefined : pick(origin);
    return part?.type === undefined ? "unknown" : part;
  }

  #known(node: Expression, scope: VariableSizes): Known {
    const estimate = (part: Expression): Estimate => this.estimate(part, scope);
    switch (node.kind) {
      case "literal":
        return { cost: 0, size: sizeOf(node.value), literal: node.value };
      case "name": {
        const { origin = this.root, entries } = scope.get(node.name) ?? {};
        return { cost: 1, origin, entries };
      }
      case "selection":
        return this.#selection(node, estimate(node.operand));
      case "call":
        return this.#call(node, node.args.map(estimate));
      case "logic":
        return { cost: total(node.operands.map(estimate)) };
      case "choice": {
        const left = estimate(node.whenTrue);
        const right = estimate(node.whenFalse);
        const cost = estimate(node.condition).cost + Math.max(left.cost, right.cost);
        return { cost, size: largest([left, right]), entries: mergeEntries(left, right) };
      }
      case "list": {
        const items = node.elements.map(({ value }) => estimate(value));
        return { cost: NEW_LIST + total(items), size: items.length, entries: { key: 1, value: largest(items) } };
      }
      case "map": {
        const keys = node.elements.map(({ key }) => estimate(key));
        const values = node.elements.map(({ value }) => estimate(value));
        const entries = { key: largest(keys), value: largest(values) };
        return { cost: NEW_MAP + total(keys) + total(values), size: keys.length, entries };
      }
      case "comprehension":
        return this.#comprehension(node, scope);
    }
  }

  #selection({ mode, field }: FieldSelection, operand: Estimate): Known {
    if (mode !== "value") return { cost: operand.cost + (mode === "optional" ? 1 : 0) };
    const isCharged = operand.type.kind === "object" || operand.type.name === "map";
    const origin = this.#step(operand.origin, (parent) => parent.fields?.get(field));
    return { cost: operand.cost + (isCharged ? 1 : 0), origin };
  }

  #call(node: CelCall, args: Estimate[]): Known {
    const [first, second] = args;
    if (node.name === "dyn") return { cost: total(args) + 1, size: first?.size, entries: first?.entries };
    if (node.name === "_[_]" && first !== undefined && !isOptional(first.type)) {
      const origin = this.#step(first.origin, (parent) => parent.element);
      return { cost: total(args) + 1, origin, size: first.entries?.value };
    }
    const sizes = args.map(({ size }) => size);
    let cost = 0;
    let size: number | undefined;
    for (const overload of this.analysis.overloadsOf(node)) {
      const own = overload.estimate?.(...args) ?? { cost: overload.cost?.(...sizes) ?? 1 };
      const ownSize = own.size ?? overload.size?.(...sizes);
      cost = Math.max(cost, own.cost);
      if (ownSize !== undefined) size = Math.max(size ?? 0, ownSize);
    }
    const entries = node.name === "_+_" && first && second ? mergeEntries(first, second) : undefined;
    return { cost: total(args) + cost, size, entries };
  }

  #bindVariables({ fold, variables }: Comprehension, range: Estimate, outer: VariableSizes): VariableSizes {
    const { origin, entries, type } = range;
    const keyOrigin = this.#step(origin, (parent) => (parent.form === "map" ? MAP_KEY : undefined));
    const key = { origin: keyOrigin, size: entries?.key };
    const value = { origin: this.#step(origin, (parent) => parent.element), size: entries?.value };
    const isList = type.name === "list" || (type === DYN && entries !== undefined);
    const parts = variables.length === 2 ? [key, value] : [isList ? value : key];
    const isUnwrapped = fold === "optional" || fold === "flatOptional";
    const scope = new Map(outer);
    variables.forEach((name, i) => scope.set(name, (isUnwrapped ? undefined : parts[i]) ?? { origin: "computed" }));
    return scope;
  }

  /** The constants are the costs of the loops that Kubernetes expands the macros into. */
  #comprehension(node: Comprehension, outer: VariableSizes): Known {
    const range = this.estimate(node.range, outer);
    const scope = this.#bindVariables(node, range, outer);
    const body = this.estimate(node.body, scope);
    const filter = node.filter === undefined ? 0 : this.estimate(node.filter, scope).cost;
    const { size } = range;
    const loop = (once: number, each: number): number => range.cost + once + size * (filter + body.cost + each);
    switch (node.fold) {
      case "all":
        return { cost: loop(1, 3) };
      case "exists":
        return { cost: loop(1, 4) };
      case "one":
        return { cost: loop(2, 2) };
      case "list":
      case "sort":
        return { cost: loop(NEW_LIST + 1, NEW_LIST + 2), size, entries: { key: 1, value: body.size } };
      case "map":
        return { cost: loop(NEW_MAP + 1, 3), size };
      case "entries":
        return { cost: loop(NEW_MAP + 1, 2), size };
      case "optional":
        return { cost: 2 * range.cost + NEW_LIST + 3 + body.cost };
      case "flatOptional":
        return { cost: 2 * range.cost + NEW_LIST + 2 + body.cost };
    }
  }
}
