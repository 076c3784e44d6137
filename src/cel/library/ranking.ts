import type { Datum } from "../runtime/value.js";
import { BOOL, INT, type Type } from "../types.js";
import { method, type Overload } from "./overload.js";

/** The methods that order quantities and versions, which `<` does not take. */
export function rankingMethods<T extends Datum>(type: Type<T>, order: (left: T, right: T) => number): Overload[] {
  return [
    method<[T, T], boolean>("isLessThan", [[type, type], BOOL], (left, right) => order(left, right) < 0),
    method<[T, T], boolean>("isGreaterThan", [[type, type], BOOL], (left, right) => order(left, right) > 0),
    method<[T, T], bigint>("compareTo", [[type, type], INT], (left, right) => BigInt(Math.sign(order(left, right)))),
  ];
}
