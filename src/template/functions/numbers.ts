import type { Decimal } from "decimal.js";
import { fitsInt64 } from "../../go/numbers.js";
import { decimalModule } from "../../host/index.js";
import { narrowInteger } from "../../values/value.js";
import { fail } from "../failure.js";
import { castToFloat, castToInteger } from "../go/cast.js";
import { sprint } from "../go/format.js";
import { float, Int, withType, type GoValue } from "../go/value.js";
import { checkListLength } from "../limits.js";
import type { TemplateRun } from "../run/run.js";
import { withCost, define, variadic, type Builtin, type Builtins } from "./builtin.js";

type Operator<T> = (left: T, right: T) => T;

/** Folds values as `int64`, which wraps around. */
function foldIntegers(values: GoValue[], operate: Operator<bigint>): number | bigint {
  const integers = values.map((value) => BigInt(castToInteger(value)));
  return narrowInteger(integers.reduce((left, right) => BigInt.asIntN(64, operate(left, right))));
}

const plus: Operator<bigint> = (left, right) => left + right;
const divisor = (value: bigint): bigint => (value === 0n ? fail("division by zero") : value);
const binary = (operate: Operator<bigint>): Builtin =>
  define(["any", "any"], (left, right) => foldIntegers([left, right], operate));
const folding = (operate: Operator<bigint>): Builtin =>
  variadic(["any"], "any", (first, rest) => foldIntegers([first, ...rest], operate));
const max = folding((left, right) => (left > right ? left : right));

let Exact: typeof Decimal | undefined;

/**
 * Sprig does float arithmetic in decimal, so that 0.1 + 0.2 is 0.3. See `execDecimalOp` in
 * https://github.com/Masterminds/sprig/blob/v3.3.0/numeric.go.
 */
function foldDecimals(values: GoValue[], run: TemplateRun, operate: Operator<Decimal>): GoValue {
  const decimals = values.map((value) => {
    const real = castToFloat(value);
    if (!Number.isFinite(real)) fail("cannot compute with infinity or NaN");
    run.spend(200);
    Exact ??= decimalModule().Decimal.clone({ precision: 700 });
    return new Exact(real);
  });
  // Adding 0 turns -0 into 0.
  return float(decimals.reduce(operate).toNumber() + 0);
}

const decimal = (operate: Operator<Decimal>): Builtin =>
  variadic(["any"], "any", (first, rest, run) => foldDecimals([first, ...rest], run, operate));

function divide(left: Decimal, right: Decimal): Decimal {
  return right.isZero()
    ? fail("division by zero")
    : left.times(1e17).dividedToIntegerBy(right).times(1e-17).toDecimalPlaces(16);
}

const extreme = (pick: Operator<number>): Builtin =>
  variadic(["any"], "any", (first, rest) =>
    float([first, ...rest].map(castToFloat).reduce((left, right) => pick(left, right))),
  );

function round(value: GoValue, places: number, [threshold = 0.5]: number[]): GoValue {
  const scale = Number(`1e${places}`);
  const scaled = scale * castToFloat(value);
  return float((scaled % 1 >= threshold ? Math.ceil(scaled) : Math.floor(scaled)) / scale);
}

function steps(start: number, stop: number, step: number, run: TemplateRun): number[] {
  const length = step === 0 ? 0 : Math.max(0, Math.ceil((stop - start) / step));
  checkListLength(length);
  run.spend(2 * length);
  return Array.from({ length }, (_, i) => start + i * step);
}

const intList = (items: number[]): GoValue =>
  withType(
    "[]int",
    items.map((item) => new Int(item)),
  );

/** `seq END`, `seq START END` or `seq START STEP END`. */
function sequence(args: number[], run: TemplateRun): string {
  if (args.length < 1 || args.length > 3) return "";
  const start = args.length === 1 ? 1 : (args[0] ?? 1);
  const end = args.at(-1) ?? 1;
  const direction = end < start ? -1 : 1;
  const step = args.length === 3 ? (args[1] ?? 0) : direction;
  return steps(start, end + direction, step, run).join(" ");
}

/** Go's `strconv.Atoi`, whose error Sprig ignores: 0 for what is no number, and the nearest limit for one too large. */
function atoi(text: string): GoValue {
  if (!/^[+-]?\d+$/.test(text)) return new Int(0);
  // Twenty digits are out of range already, so the rest need not be read.
  const value = BigInt(text.replace(/^([+-]?)0*(\d{1,20})\d*$/, "$1$2"));
  if (fitsInt64(value)) return new Int(narrowInteger(value));
  return new Int(value < 0 ? -(2n ** 63n) : 2n ** 63n - 1n);
}

function fromOctal(value: GoValue, run: TemplateRun): GoValue {
  const [, sign, digits = "0"] = /^([+-]?)([0-7]{1,64})$/.exec(sprint(value, run)) ?? [];
  const parsed = BigInt(`0o${digits}`) * (sign === "-" ? -1n : 1n);
  return fitsInt64(parsed) ? narrowInteger(parsed) : 0;
}

export const numbers: Builtins = {
  int: withCost(
    4,
    define(["any"], (value) => new Int(castToInteger(value))),
  ),
  int64: withCost(4, define(["any"], castToInteger)),
  float64: withCost(
    4,
    define(["any"], (value) => float(castToFloat(value))),
  ),
  atoi: withCost(4, define(["string"], atoi)),
  toDecimal: withCost(4, define(["any"], fromOctal)),
  add: variadic([], "any", (values) => foldIntegers([0, ...values], plus)),
  add1: define(["any"], (value) => foldIntegers([value, 1], plus)),
  sub: binary((left, right) => left - right),
  mul: folding((left, right) => left * right),
  div: binary((left, right) => left / divisor(right)),
  mod: binary((left, right) => left % divisor(right)),
  max,
  biggest: max,
  min: folding((left, right) => (left < right ? left : right)),
  addf: variadic([], "any", (values, run) => foldDecimals([0, ...values], run, (left, right) => left.plus(right))),
  add1f: define(["any"], (value, run) => foldDecimals([value, 1], run, (left, right) => left.plus(right))),
  subf: decimal((left, right) => left.minus(right)),
  mulf: decimal((left, right) => left.times(right)),
  divf: decimal(divide),
  maxf: extreme(Math.max),
  minf: extreme(Math.min),
  floor: define(["any"], (value) => float(Math.floor(castToFloat(value)))),
  ceil: define(["any"], (value) => float(Math.ceil(castToFloat(value)))),
  round: variadic(["any", "int"], "float", round),
  until: define(["int"], (count, run) => intList(steps(0, count, count < 0 ? -1 : 1, run))),
  untilStep: define(["int", "int", "int"], (start, stop, step, run) => intList(steps(start, stop, step, run))),
  seq: variadic([], "int", sequence),
};
