import { concatBytes } from "../../go/bytes.js";
import { comparisonCost, scanCost, UNBOUNDED, type SizeEstimate } from "../cost/model.js";
import { fail } from "../errors.js";
import { describeKey, identityOf, List, CelMap } from "../runtime/collections.js";
import { checkedInt, compare, equals, MIN_INT, Optional, sizeOf, typeNameOf, Uint } from "../runtime/value.js";
import type { Datum } from "../runtime/value.js";
import { A, B, BOOL, BYTES, DOUBLE, INT, isText, listOf, mapOf, optionalOf, ORDERED, STRING, UINT } from "../types.js";
import type { Type } from "../types.js";
import { func, method, type Overload } from "./overload.js";

const INTEGER_OPERATIONS: Record<string, (left: bigint, right: bigint) => bigint> = {
  "_+_": (left, right) => left + right,
  "_-_": (left, right) => left - right,
  "_*_": (left, right) => left * right,
  "_/_": (left, right) => (right === 0n ? fail("division by zero") : left / right),
  "_%_": (left, right) => {
    if (left === MIN_INT && right === -1n) fail("integer overflow");
    return right === 0n ? fail("modulus by zero") : left % right;
  },
};

const ORDERINGS: Record<string, (order: number) => boolean> = {
  "_<_": (order) => order < 0,
  "_<=_": (order) => order <= 0,
  "_>_": (order) => order > 0,
  "_>=_": (order) => order >= 0,
};

function arithmetic(): Overload[] {
  const size = (left: number, right: number): number => left + right;
  const joining = { size, cost: (left: number, right: number) => scanCost(left + right) };
  return [
    ...Object.entries(INTEGER_OPERATIONS).flatMap(([name, operate]) => [
      func(name, [[INT, INT], INT], (left, right) => checkedInt(operate(left, right))),
      func(name, [[UINT, UINT], UINT], (left, right) => new Uint(operate(left.value, right.value))),
    ]),
    func("_+_", [[DOUBLE, DOUBLE], DOUBLE], (left, right) => left + right),
    func("_-_", [[DOUBLE, DOUBLE], DOUBLE], (left, right) => left - right),
    func("_*_", [[DOUBLE, DOUBLE], DOUBLE], (left, right) => left * right),
    func("_/_", [[DOUBLE, DOUBLE], DOUBLE], (left, right) => left / right),
    func("-_", [[INT], INT], (value) => checkedInt(-value)),
    func("-_", [[DOUBLE], DOUBLE], (value) => -value),
    func("_+_", [[STRING, STRING], STRING], (left, right) => left + right, joining),
    func("_+_", [[BYTES, BYTES], BYTES], (left, right) => concatBytes(left, right), joining),
    func("_+_", [[listOf(A), listOf(A)], listOf(A)], (left, right) => left.concat(right), { size }),
  ];
}

/**
 * Kubernetes prices `==` on the types of its own libraries, but not `!=`. See `EstimateCallCost` in
 * https://github.com/kubernetes/apiserver/blob/v0.34.0/pkg/cel/library/cost.go.
 */
const EQUALITY_COSTS = new Map([
  ["net.IP", 1],
  ["net.CIDR", 1],
  ["kubernetes.Quantity", 1],
  ["kubernetes.Semver", 1],
  ["kubernetes.NamedFormat", 7],
]);

function estimateEquality(left: SizeEstimate, right: SizeEstimate): { cost: number } {
  if (left.type.name === "kubernetes.URL") return { cost: right.size === UNBOUNDED ? 1 : scanCost(right.size) };
  const fixed = left.type === right.type ? EQUALITY_COSTS.get(left.type.name) : undefined;
  return { cost: fixed ?? comparisonCost(left.size, right.size) };
}

function comparisons(): Overload[] {
  const numbers: Type<Datum>[] = [INT, UINT, DOUBLE];
  const pairs = ORDERED.flatMap((left) =>
    (numbers.includes(left) ? numbers : [left]).map((right) => ({ left, right })),
  );
  return [
    func("!_", [[BOOL], BOOL], (value) => !value),
    func("_==_", [[A, A], BOOL], equals, { cost: comparisonCost, estimate: estimateEquality }),
    func("_!=_", [[A, A], BOOL], (left, right) => !equals(left, right), { cost: comparisonCost }),
    ...Object.entries(ORDERINGS).flatMap(([name, holds]) =>
      pairs.map(({ left, right }) =>
        func(name, [[left, right], BOOL], (a, b) => holds(compare(a, b)), isText(left) ? { cost: comparisonCost } : {}),
      ),
    ),
  ];
}

function find(holder: Datum | undefined, key: Datum): Datum | undefined {
  if (holder instanceof Optional) return find(holder.value, key);
  if (holder instanceof CelMap) return holder.find(key);
  if (!(holder instanceof List)) return undefined;
  const index = identityOf(key);
  if (typeof index !== "bigint") return fail(`unsupported index type '${typeNameOf(key)}' in list`);
  return index >= 0n && index < holder.size ? holder.at(Number(index)) : undefined;
}

function itemAt(list: List, index: Datum): Datum {
  const item = find(list, index);
  return item === undefined ? fail(`index out of bounds: ${describeKey(index)}`) : item;
}

function containers(): Overload[] {
  const list = listOf(A);
  const map = mapOf(A, B);
  const findOptional = (holder: Datum, key: Datum): Optional => new Optional(find(holder, key));
  const sized: Type<Datum>[] = [STRING, BYTES, list, map];
  return [
    func("_[_]", [[list, INT], A], itemAt),
    func("_[_]", [[map, A], B], (holder, key) => holder.get(key)),
    func("_[?_]", [[list, INT], optionalOf(A)], findOptional),
    func("_[?_]", [[map, A], optionalOf(B)], findOptional),
    ...["_[_]", "_[?_]"].flatMap((name) => [
      func(name, [[optionalOf(list), INT], optionalOf(A)], findOptional),
      func(name, [[optionalOf(map), A], optionalOf(B)], findOptional),
    ]),
    func("@in", [[A, list], BOOL], (item, holder) => holder.includes(item), { cost: (_, size) => size }),
    func("@in", [[A, map], BOOL], (key, holder) => holder.has(key)),
    ...sized.flatMap((type) =>
      [func, method].map((declare) => declare("size", [[type], INT], (value) => BigInt(sizeOf(value)))),
    ),
  ];
}

export function operators(): Overload[] {
  return [...arithmetic(), ...comparisons(), ...containers()];
}
