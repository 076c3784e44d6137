// Optional values; see `OptionalTypes` in https://github.com/google/cel-go/blob/v0.26.0/cel/library.go.

import { fail, noSuchOverload } from "../errors.js";
import { List, CelMap } from "../runtime/collections.js";
import { Duration, EARLIEST, Timestamp } from "../runtime/time.js";
import { numberIn, Optional, sizeOf, type Datum } from "../runtime/value.js";
import { A, BOOL, listOf, optionalOf } from "../types.js";
import { func, method, type Overload } from "./overload.js";

function isZero(value: Datum): boolean {
  if (value instanceof Duration) return value.nanoseconds === 0n;
  if (value instanceof Timestamp) return value.nanoseconds === EARLIEST;
  if (value instanceof List || value instanceof CelMap) return value.size === 0 && !value.isData;
  return value === null || value === false || Number(numberIn(value)) === 0 || sizeOf(value) === 0;
}

function unwrap(list: List): List {
  const values = list.items().map((item) => (item instanceof Optional ? item.value : noSuchOverload()));
  return List.of(values.filter((value) => value !== undefined));
}

export function optionals(): Overload[] {
  const optional = optionalOf(A);
  return [
    func("optional.of", [[A], optional], (value) => new Optional(value)),
    func("optional.ofNonZeroValue", [[A], optional], (value) => new Optional(isZero(value) ? undefined : value)),
    func("optional.none", [[], optional], () => Optional.none),
    func("optional.unwrap", [[listOf(optional)], listOf(A)], unwrap),
    method("unwrapOpt", [[listOf(optional)], listOf(A)], unwrap),
    method("hasValue", [[optional], BOOL], ({ value }) => value !== undefined),
    method("value", [[optional], A], ({ value }) =>
      value === undefined ? fail("optional.none() dereference") : value,
    ),
    method("or", [[optional, optional], optional], (_, other) => other, {
      shortcut: (first) => (first.value === undefined ? undefined : first),
    }),
    method("orValue", [[optional, A], A], (_, other) => other, { shortcut: (first) => first.value }),
    method("first", [[listOf(A)], optional], (list) => new Optional(list.size > 0 ? list.at(0) : undefined)),
    method("last", [[listOf(A)], optional], (list) => new Optional(list.size > 0 ? list.at(list.size - 1) : undefined)),
  ];
}
