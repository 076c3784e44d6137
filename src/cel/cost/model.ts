// Kubernetes counts cost in abstract units. These are its prices, which decide what rules it accepts:
// https://github.com/google/cel-go/blob/v0.26.0/interpreter/runtimecost.go
// https://github.com/kubernetes/apiserver/blob/v0.34.0/pkg/cel/library/cost.go

import type { Declaration } from "../data/declaration.js";
import type { Datum } from "../runtime/value.js";
import type { Type } from "../types.js";

/** The size of what has no known bound. Sums and products stop here. */
export const UNBOUNDED = 2 ** 64;
export const NEW_LIST = 10;
export const NEW_MAP = 30;

/** The cost of one pass over a string. */
export const scanCost = (characters: number): number => Math.ceil(characters * 0.1);
export const doubleScanCost = (characters: number): number => Math.ceil(characters * 0.2);
export const searchCost = (text: number, pattern: number): number => scanCost(text + 1) * Math.ceil(pattern * 0.25);
export const comparisonCost = (left: number, right: number): number => scanCost(Math.min(left, right));

/** The cost of a call that makes a list. */
export const listCost = (work: number): number => Math.ceil(work) + 1 + NEW_LIST;
export const sortCost = (count: number): number => listCost(2 * count * count);

/**
 * Where a value is in the variables' data: `"unknown"` for a part that is not declared, and `"computed"` for a value
 * that is not read from a variable.
 */
export type SchemaOrigin = Declaration | "unknown" | "computed";

/** What is known of a value before the expression runs. */
export interface SizeEstimate {
  readonly type: Type;
  readonly origin: SchemaOrigin;
  /** The most characters, bytes or entries that it can have. */
  readonly size: number;
  /** The largest key and value of a list or map that the expression made. */
  readonly entries?: { readonly key: number; readonly value: number } | undefined;
  /** Its value, if it is a literal. */
  readonly literal?: Datum | undefined;
}

/** The size of the items of a list, as far as a schema tells. */
export function itemSizeOf({ origin }: SizeEstimate): number {
  return (typeof origin === "object" ? origin.element?.maxSize : undefined) ?? UNBOUNDED;
}
