// The functions on lists that come with CEL's own extensions:
// https://github.com/google/cel-go/blob/v0.26.0/ext/lists.go

import { listCost, sortCost } from "../cost/model.js";
import { fail } from "../errors.js";
import { List } from "../runtime/collections.js";
import { compare, equals, typeNameOf, type Datum } from "../runtime/value.js";
import { A, DYN, INT, listOf, ORDERED } from "../types.js";
import { func, method, type Overload } from "./overload.js";

/** The first of each pair, in the order of the second. */
export function sortByKeys(pairs: readonly (readonly [item: Datum, key: Datum])[]): List {
  if (new Set(pairs.map(([, key]) => typeNameOf(key))).size > 1) fail("list elements must have the same type");
  return List.of(pairs.toSorted(([, left], [, right]) => compare(left, right)).map(([item]) => item));
}

function slice(list: List, start: bigint, end: bigint): List {
  const refuse = (reason: string): never => fail(`cannot slice(${start}, ${end}), ${reason}`);
  if (start < 0n || end < 0n) refuse("negative indexes not supported");
  if (start > end) refuse("start index must be less than or equal to end index");
  if (end > list.size) refuse(`list is length ${list.size}`);
  return new List(Number(end - start), (index) => list.at(Number(start) + index));
}

function flatten(list: List, depth = 1n): List {
  if (depth < 0n) fail("level must be non-negative");
  if (depth === 0n) return list;
  return List.of(list.items().flatMap((item) => (item instanceof List ? flatten(item, depth - 1n).items() : [item])));
}

function distinct(list: List): List {
  const kept: Datum[] = [];
  for (const item of list.items()) if (!kept.some((other) => equals(item, other))) kept.push(item);
  return List.of(kept);
}

const atLeastZero = (count: bigint): number => Math.max(Number(count), 0);

/** These need no estimates, since kube-apiserver runs them but does not yet let a new rule use them. */
export function listExtensions(): Overload[] {
  const list = listOf(A);
  const pairwise = { cost: sortCost };
  const overloads = [
    method("slice", [[list, INT, INT], list], slice, {
      charge: (items, start, end) => listCost(Math.min(atLeastZero(end - start), items.size)),
    }),
    method("flatten", [[listOf(list)], list], flatten, { cost: listCost }),
    method("flatten", [[listOf(DYN), INT], listOf(DYN)], flatten, {
      charge: (items, depth) => listCost(items.size * atLeastZero(depth)),
    }),
    func("lists.range", [[INT], listOf(INT)], (count) => new List(atLeastZero(count), BigInt), {
      charge: (count) => listCost(atLeastZero(count)),
    }),
    method("reverse", [[list], list], (items) => List.of(items.items().reverse()), { cost: listCost }),
    method("distinct", [[list], list], distinct, pairwise),
    ...ORDERED.map((type) =>
      method(
        "sort",
        [[listOf(type)], listOf(type)],
        (items) => sortByKeys(items.items().map((item) => [item, item])),
        pairwise,
      ),
    ),
  ];
  return overloads.map((overload) => ({ ...overload, isStoredOnly: true }));
}
