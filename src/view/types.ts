import type { SchemaNode } from "../schema/types.js";
import type { Path } from "../values/path.js";
import type { PathPattern } from "../values/path-pattern.js";
import type { ViewExpression } from "./expression.js";

/**
 * An ApplicationView, compiled against the schema of its version. Each place in a schema has a node of its own, so a
 * node stands for a path such as `users[].password`.
 */
export interface View {
  groups: ViewGroup[];
  fields: ReadonlyMap<SchemaNode, FieldView>;
  variants: ReadonlyMap<string, Variant>;
}

export interface ViewGroup {
  title: string;
  description: string | undefined;
  collapsed: boolean;
  showIf: ViewExpression<boolean> | undefined;
  /** Keys of the schema's root. */
  fields: string[];
}

/** A place in a schema that a view names. */
export interface ViewPlace {
  pattern: PathPattern;
  node: SchemaNode;
  /** The object, map or list that holds it. */
  parent: SchemaNode;
  /** Its key in an object. An item of a list or a map has none. */
  key: string | undefined;
}

export interface FieldView extends ViewPlace {
  /** The path as the view spells it. */
  path: string;
  title: string | undefined;
  order: string[];
  widget: string | undefined;
  optionSource: string | undefined;
  optionsFrom: ViewPlace | undefined;
  itemTitle: ViewExpression<string> | undefined;
  showIf: ViewExpression<boolean> | undefined;
}

export interface Variant {
  hide: ReadonlySet<SchemaNode>;
  readOnly: ReadonlySet<SchemaNode>;
}

export interface ViewProblem {
  /** Where it is, from the view's `spec`. */
  at: Path;
  /** The place within an expression's text. */
  within?: { line: number; column: number };
  message: string;
}
