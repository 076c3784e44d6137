import type { Datum } from "../runtime/value.js";

export type Expression =
  Literal | Name | FieldSelection | CelCall | Logic | Conditional | ListLiteral | MapLiteral | Comprehension;

interface CelNode {
  readonly offset: number;
}

interface Literal extends CelNode {
  readonly kind: "literal";
  readonly value: Datum;
}

export interface Name extends CelNode {
  readonly kind: "name";
  readonly name: string;
}

/** `a.b`, `a.?b` or `has(a.b)`. */
export interface FieldSelection extends CelNode {
  readonly kind: "selection";
  readonly operand: Expression;
  readonly field: string;
  readonly mode: "value" | "optional" | "presence";
}

/** A function or an operator. A method's receiver is its first argument. */
export interface CelCall extends CelNode {
  readonly kind: "call";
  readonly name: string;
  readonly isMethod: boolean;
  readonly args: readonly Expression[];
}

interface Logic extends CelNode {
  readonly kind: "logic";
  readonly operator: "&&" | "||";
  readonly operands: readonly Expression[];
}

interface Conditional extends CelNode {
  readonly kind: "choice";
  readonly condition: Expression;
  readonly whenTrue: Expression;
  readonly whenFalse: Expression;
}

/** An optional element, written with `?`, is left out when it has no value. */
export interface Element {
  readonly value: Expression;
  readonly isOptional: boolean;
}

export interface ListLiteral extends CelNode {
  readonly kind: "list";
  readonly elements: readonly Element[];
}

export interface MapLiteral extends CelNode {
  readonly kind: "map";
  readonly elements: readonly (Element & { readonly key: Expression })[];
}

/** What a macro does with the results of its body. */
export type Fold = "all" | "exists" | "one" | "list" | "map" | "entries" | "sort" | "optional" | "flatOptional";

/** A macro that binds variables to the parts of its range: of a list, a map or an optional. */
export interface Comprehension extends CelNode {
  readonly kind: "comprehension";
  readonly fold: Fold;
  readonly range: Expression;
  /** One variable is a list's item or a map's key. Two are an index or key, and its value. */
  readonly variables: readonly string[];
  readonly filter: Expression | undefined;
  readonly body: Expression;
}

export function childrenOf(node: Expression): readonly Expression[] {
  switch (node.kind) {
    case "literal":
    case "name":
      return [];
    case "selection":
      return [node.operand];
    case "call":
      return node.args;
    case "logic":
      return node.operands;
    case "choice":
      return [node.condition, node.whenTrue, node.whenFalse];
    case "list":
      return node.elements.map(({ value }) => value);
    case "map":
      return node.elements.flatMap(({ key, value }) => [key, value]);
    case "comprehension":
      return node.filter === undefined ? [node.range, node.body] : [node.range, node.filter, node.body];
  }
}
