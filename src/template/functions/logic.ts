import { compareStrings } from "../../values/value.js";
import { fail, failWithOwnWords } from "../failure.js";
import { isDeepEqual, isTrue } from "../go/compare.js";
import {
  describeGoType,
  floatOf,
  integerOf,
  isNil,
  isNilList,
  isString,
  kindOf,
  Struct,
  textOf,
  typeOf,
  type GoValue,
} from "../go/value.js";
import type { TemplateRun } from "../run/run.js";
import { isAbsent } from "../typed/absence.js";
import { define, variadic, type Builtins } from "./builtin.js";

type Comparable = string | boolean | number | bigint;

/**
 * The two sides as JavaScript compares them, if Go lets them be compared. It does not compare an integer with a float:
 * https://pkg.go.dev/text/template#hdr-Functions
 */
function operands(left: GoValue, right: GoValue, run: TemplateRun): [Comparable, Comparable] {
  if (isString(left) && isString(right)) {
    run.spend(textOf(left).length >> 5);
    return [textOf(left), textOf(right)];
  }
  if (typeof left === "boolean" && typeof right === "boolean") return [left, right];
  for (const numberOf of [integerOf, floatOf]) {
    const first = numberOf(left);
    const second = numberOf(right);
    if (first !== undefined && second !== undefined) return [first, second];
  }
  // A number field holds 2 as an integer and 2.5 as a float, and a conversion must take both.
  const [first, second] = [left, right].map((value) => integerOf(value) ?? floatOf(value));
  if (run.isTyped && first !== undefined && second !== undefined) return [Number(first), Number(second)];
  return fail(`cannot compare ${describeGoType(left)} with ${describeGoType(right)}`);
}

const isNilLike = (value: GoValue): boolean => isNil(value) || isNilList(value);

function goEquals(left: GoValue, right: GoValue, run: TemplateRun): boolean {
  if (isNil(left) || isNil(right)) return isNilLike(left) && isNilLike(right);
  if (Array.isArray(left) && Array.isArray(right) && (isNilList(left) || isNilList(right)))
    return isNilLike(left) && isNilLike(right);
  if (left instanceof Struct && right instanceof Struct && left.kind === right.kind) {
    return left.kind === "ptr" ? left === right : left.toString() === right.toString();
  }
  if (run.isTyped && isAbsent(left) !== isAbsent(right) && !(isString(left) && isString(right))) return false;
  const [first, second] = operands(left, right, run);
  return first === second;
}

function ordering(test: (isLess: boolean, isSame: boolean) => boolean): Builtins[string] {
  return define(["any", "any"], (left, right, run) => {
    if (run.isTyped && (isAbsent(left) || isAbsent(right)) && !(isString(left) && isString(right))) return false;
    const [first, second] = operands(left, right, run);
    if (typeof first === "boolean") fail("booleans have no order");
    const isLess =
      typeof first === "string"
        ? compareStrings(first, String(second)) < 0
        : typeof second !== "string" && typeof second !== "boolean" && first < second;
    return test(isLess, first === second);
  });
}

const needsArgument = variadic(["any"], "any", (first) => first);

export const logic: Builtins = {
  // With any argument, `compileCall` evaluates these two itself, no further than it has to.
  and: needsArgument,
  or: needsArgument,
  not: define(["any"], (value, run) => !isTrue(value, run)),
  eq: variadic(["any", "any"], "any", (left, right, others, run) => {
    return goEquals(left, right, run) || others.some((other) => goEquals(left, other, run));
  }),
  ne: define(["any", "any"], (left, right, run) => !goEquals(left, right, run)),
  lt: ordering((isLess) => isLess),
  le: ordering((isLess, isSame) => isLess || isSame),
  gt: ordering((isLess, isSame) => !isLess && !isSame),
  ge: ordering((isLess) => !isLess),
  call: variadic(["any"], "any", (value) => fail(`${describeGoType(value)} is not a function`)),

  default: variadic(["any"], "any", (fallback, [given], run) => (isTrue(given, run) ? given : fallback)),
  empty: define(["any"], (value, run) => !isTrue(value, run)),
  coalesce: variadic([], "any", (values, run) => values.find((value) => isTrue(value, run))),
  all: variadic([], "any", (values, run) => values.every((value) => isTrue(value, run))),
  any: variadic([], "any", (values, run) => values.some((value) => isTrue(value, run))),
  ternary: define(["any", "any", "bool"], (yes, no, condition) => (condition ? yes : no)),
  fail: define(["string"], failWithOwnWords),
  required: define(["string", "any"], (message, value, run) => {
    const isMissing = isNil(value) || (isString(value) && textOf(value) === "") || (run.isTyped && isAbsent(value));
    return isMissing ? failWithOwnWords(message) : value;
  }),

  deepEqual: define(["any", "any"], (left, right, run) => isDeepEqual(left, right, run)),
  typeOf: define(["any"], typeOf),
  typeIs: define(["string", "any"], (type, value) => typeOf(value) === type),
  typeIsLike: define(["string", "any"], (type, value) => [type, `*${type}`].includes(typeOf(value))),
  kindOf: define(["any"], kindOf),
  kindIs: define(["string", "any"], (kind, value) => kindOf(value) === kind),
};
