// https://github.com/kubernetes/apiserver/blob/v0.34.0/pkg/cel/library/quantity.go

import { scanCost } from "../cost/model.js";
import { fail, succeeds } from "../errors.js";
import { compareScalars, fitsInt, Instance, MAX_INT, type Datum } from "../runtime/value.js";
import { BOOL, DOUBLE, INT, opaque, STRING } from "../types.js";
import { func, method, type Overload } from "./overload.js";
import { rankingMethods } from "./ranking.js";

const QUANTITY = opaque<Quantity>("kubernetes.Quantity");

/** A short text such as `1e999999999` stands for a number too long to write out. */
const MAX_DIGITS = 10_000;
const NANO = -9;

function powerOfTen(exponent: number): bigint {
  return exponent > MAX_DIGITS ? fail("the quantity is too large to work with") : 10n ** BigInt(exponent);
}

/** `digits` times ten to the `exponent`. */
class Quantity extends Instance {
  readonly typeName = QUANTITY.name;

  /** Kubernetes holds a quantity in 64 bits when it sees that it can, and calls only such a one an integer. */
  constructor(
    readonly digits: bigint,
    readonly exponent: number,
    readonly isCompact: boolean,
  ) {
    super();
  }

  /** The digits at a lower exponent. */
  at(exponent: number): bigint {
    return this.digits === 0n ? 0n : this.digits * powerOfTen(this.exponent - exponent);
  }

  toInteger(): bigint | undefined {
    if (!this.isCompact || this.exponent < 0 || (this.exponent > 18 && this.digits !== 0n)) return undefined;
    return fitsInt(this.at(0)) ? this.at(0) : undefined;
  }

  plus(other: Quantity, sign: bigint): Quantity {
    const isCompact = this.isCompact && other.isCompact;
    if (other.digits === 0n) return new Quantity(this.digits, this.exponent, isCompact);
    const exponent = this.digits === 0n ? other.exponent : Math.min(this.exponent, other.exponent);
    const left = this.at(exponent);
    const right = other.at(exponent) * sign;
    return new Quantity(left + right, exponent, isCompact && [left, right, left + right].every(fitsInt));
  }

  equals(other: Datum): boolean {
    return other instanceof Quantity && order(this, other) === 0;
  }
}

function order(left: Quantity, right: Quantity): number {
  // Past this gap the exponents decide alone, so it is never written out in full.
  const gap = Math.max(-MAX_DIGITS, Math.min(left.exponent - right.exponent, MAX_DIGITS));
  return compareScalars(left.digits * powerOfTen(Math.max(gap, 0)), right.digits * powerOfTen(Math.max(-gap, 0)));
}

const DECIMAL_SUFFIXES = ["n", "u", "m", "", "k", "M", "G", "T", "P", "E"];
const BINARY_SUFFIXES = ["Ki", "Mi", "Gi", "Ti", "Pi", "Ei"];
const SYNTAX = "^([+-]?[0-9.]+)([eEinumkKMGTP]*[-+]?[0-9]*)$";

function exponentOf(suffix: string): number {
  if (DECIMAL_SUFFIXES.includes(suffix)) return NANO + 3 * DECIMAL_SUFFIXES.indexOf(suffix);
  if (!/^[eE][+-]?\d{1,18}$/.test(suffix)) fail("unable to parse quantity's suffix");
  return Number(BigInt.asIntN(32, BigInt(suffix.slice(1))));
}

/** See `ParseQuantity` in https://github.com/kubernetes/apimachinery/blob/v0.34.0/pkg/api/resource/quantity.go. */
function toQuantity(text: string): Quantity {
  // A lookahead and its backreference take a run of digits without backtracking.
  const match = /^([+-]?)(?=(\d*))\2(?:\.(?=(\d*))\3)?([eEinumkKMGTP]*[+-]?\d*)$/.exec(text);
  if (match === null || text === "") fail(`quantities must match the regular expression '${SYNTAX}'`);
  const [, sign, written = "", fraction = "", suffix = ""] = match;
  const whole = written.replace(/^0+/, "") || "0";
  const length = whole.length + fraction.length;
  if (length > MAX_DIGITS) fail("the quantity is too large to work with");
  const kibis = BINARY_SUFFIXES.indexOf(suffix) + 1;
  let exponent = (kibis > 0 ? 0 : exponentOf(suffix)) - fraction.length;
  let digits = BigInt(whole + fraction) * 1024n ** BigInt(kibis);
  const isCompact = exponent >= NANO && (kibis > 0 ? fraction === "" && length + 3 * kibis <= 14 : length <= 18);
  if (!isCompact && written + fraction === "") fail("unable to parse numeric part of quantity");
  if (exponent < NANO) {
    // What is finer than a nano is rounded up.
    const divisor = powerOfTen(Math.min(NANO - exponent, MAX_DIGITS));
    digits = (digits + divisor - 1n) / divisor;
    exponent = NANO;
  }
  // A binary quantity stops at the largest integer.
  if (kibis > 0 && digits > MAX_INT * powerOfTen(-exponent)) {
    digits = MAX_INT;
    exponent = 0;
  }
  return new Quantity(sign === "-" ? -digits : digits, exponent, isCompact);
}

function approximate(quantity: Quantity): number {
  const exponent = quantity.isCompact || quantity.exponent > 400 ? quantity.exponent : NANO;
  return Number(quantity.at(exponent)) * (exponent < 0 ? 1 / Number(`1e${-exponent}`) : Number(`1e${exponent}`));
}

export function quantities(): Overload[] {
  const parsing = { cost: scanCost };
  return [
    func("quantity", [[STRING], QUANTITY], toQuantity, parsing),
    func("isQuantity", [[STRING], BOOL], (text) => succeeds(() => toQuantity(text)), parsing),
    func("sign", [[QUANTITY], INT], ({ digits }) => BigInt(compareScalars(digits, 0n))),
    method("isInteger", [[QUANTITY], BOOL], (quantity) => quantity.toInteger() !== undefined),
    method(
      "asInteger",
      [[QUANTITY], INT],
      (quantity) => quantity.toInteger() ?? fail("cannot convert value to integer"),
    ),
    method("asApproximateFloat", [[QUANTITY], DOUBLE], approximate),
    ...Object.entries({ add: 1n, sub: -1n }).flatMap(([name, sign]) => [
      method(name, [[QUANTITY, QUANTITY], QUANTITY], (left, right) => left.plus(right, sign)),
      method(name, [[QUANTITY, INT], QUANTITY], (left, right) => left.plus(new Quantity(right, 0, true), sign)),
    ]),
    ...rankingMethods(QUANTITY, order),
  ];
}
