// Kubernetes's own functions on lists, and those that treat lists as sets:
// https://github.com/kubernetes/apiserver/blob/v0.34.0/pkg/cel/library/lists.go
// https://github.com/google/cel-go/blob/v0.26.0/ext/sets.go

import { utf8Length } from "../../host/index.js";
import { itemSizeOf, scanCost, type SizeEstimate } from "../cost/model.js";
import { valueOrError, fail, noSuchOverload } from "../errors.js";
import { List, CelMap } from "../runtime/collections.js";
import { Duration } from "../runtime/time.js";
import { checkedInt, compare, equals, Uint, type Datum } from "../runtime/value.js";
import { A, BOOL, DOUBLE, DURATION, DYN, INT, isText, listOf, ORDERED, paramOf, UINT } from "../types.js";
import { func, method, type Overload } from "./overload.js";

function chargeVisit(value: Datum): number {
  if (typeof value === "string") return Math.floor(utf8Length(value) * 0.1);
  if (value instanceof Uint8Array) return Math.floor(value.length * 0.1);
  if (!(value instanceof List) && !(value instanceof CelMap)) return 1;
  const parts = value instanceof List ? value.items() : value.keys().flatMap((key) => [key, value.find(key) ?? null]);
  return parts.reduce<number>((sum, part) => sum + chargeVisit(part), 0);
}

function estimateVisit(list: SizeEstimate): { cost: number } {
  if (list.type === DYN) return { cost: scanCost(list.size) };
  return { cost: list.size * (1 + (isText(paramOf(list.type)) ? scanCost(itemSizeOf(list)) : 0)) };
}

/** Items that have no order between them, such as a number and a null, count as in order. */
function isAfter(left: Datum, right: Datum): boolean {
  return valueOrError(() => compare(left, right) > 0) === true;
}

function extreme(name: "min" | "max", list: List): Datum {
  if (list.size === 0) fail(`${name} called on empty list`);
  return list
    .items()
    .reduce((best, item) => ((name === "max" ? isAfter(item, best) : isAfter(best, item)) ? item : best));
}

function add(left: Datum, right: Datum): Datum {
  if (typeof left === "bigint" && typeof right === "bigint") return checkedInt(left + right);
  if (typeof left === "number" && typeof right === "number") return left + right;
  if (left instanceof Uint && right instanceof Uint) return new Uint(left.value + right.value);
  if (left instanceof Duration && right instanceof Duration) return new Duration(left.nanoseconds + right.nanoseconds);
  return noSuchOverload();
}

const isSorted = (list: List): boolean => list.every((item, i) => i === 0 || !isAfter(list.at(i - 1), item));
const contains = (list: List, part: List): boolean => part.every((item) => list.includes(item));

export function lists(): Overload[] {
  const visiting = { charge: chargeVisit, estimate: estimateVisit };
  const pairing = (times: number): Pick<Overload, "cost"> => ({
    cost: (left: number, right: number) => 1 + times * left * right,
  });
  const list = listOf(A);
  const zeros = [
    { type: INT, zero: 0n },
    { type: UINT, zero: new Uint(0n) },
    { type: DOUBLE, zero: 0 },
    { type: DURATION, zero: new Duration(0n) },
  ];
  return [
    ...ORDERED.flatMap((type) => [
      method("isSorted", [[listOf(type)], BOOL], isSorted, visiting),
      method("min", [[listOf(type)], type], (items) => extreme("min", items), visiting),
      method("max", [[listOf(type)], type], (items) => extreme("max", items), visiting),
    ]),
    ...zeros.map(({ type, zero }) =>
      method<[List], Datum>("sum", [[listOf(type)], type], (items) => items.items().reduce(add, zero), visiting),
    ),
    ...Object.entries({ indexOf: "findIndex", lastIndexOf: "findLastIndex" } as const).map(([name, find]) =>
      method(
        name,
        [[list, A], INT],
        (items, wanted) => BigInt(items.items()[find]((item) => equals(item, wanted))),
        visiting,
      ),
    ),
    func("sets.contains", [[list, list], BOOL], contains, pairing(1)),
    func("sets.intersects", [[list, list], BOOL], (a, b) => !a.every((item) => !b.includes(item)), pairing(1)),
    func("sets.equivalent", [[list, list], BOOL], (a, b) => contains(a, b) && contains(b, a), pairing(2)),
  ];
}
