import { compareBytes, countCharacters } from "../../go/bytes.js";
import { compareStrings } from "../../values/value.js";
import { fail, noSuchOverload } from "../errors.js";

/** A value at run time. An `int` is a `bigint` and a `double` is a `number`. */
export type Datum = null | boolean | bigint | number | string | Uint8Array | Instance;

/** A value that JavaScript has no primitive for. */
export abstract class Instance {
  abstract readonly typeName: string;
  abstract equals(other: Datum): boolean;
  /** Negative, zero or positive, for the types that `<` accepts. */
  compare?(other: Datum): number;
  /** What the cost of a function on this value grows with. */
  readonly size: number = 1;
}

export const MAX_INT = 2n ** 63n - 1n;
export const MIN_INT = -(2n ** 63n);
export const MAX_UINT = 2n ** 64n - 1n;

export const fitsInt = (value: bigint): boolean => value >= MIN_INT && value <= MAX_INT;

export function checkedInt(value: bigint): bigint {
  return fitsInt(value) ? value : fail("integer overflow");
}

export class Uint extends Instance {
  readonly typeName = "uint";

  constructor(readonly value: bigint) {
    super();
    if (value < 0n || value > MAX_UINT) fail("unsigned integer overflow");
  }

  equals(other: Datum): boolean {
    return isNumberEqual(this.value, other);
  }
}

export class Optional extends Instance {
  static readonly none = new Optional(undefined);
  readonly typeName = "optional_type";

  constructor(readonly value: Datum | undefined) {
    super();
  }

  equals(other: Datum): boolean {
    if (!(other instanceof Optional)) return false;
    return this.value === undefined || other.value === undefined
      ? this.value === other.value
      : equals(this.value, other.value);
  }
}

export class TypeValue extends Instance {
  readonly typeName = "type";

  constructor(readonly name: string) {
    super();
  }

  equals(other: Datum): boolean {
    return other instanceof TypeValue && other.name === this.name;
  }
}

export function typeNameOf(value: Datum): string {
  if (typeof value === "string") return "string";
  if (typeof value === "bigint") return "int";
  if (typeof value === "boolean") return "bool";
  if (typeof value === "number") return "double";
  if (value === null) return "null_type";
  return value instanceof Instance ? value.typeName : "bytes";
}

export function sizeOf(value: Datum): number {
  if (typeof value === "string") return countCharacters(value);
  if (typeof value !== "object" || value === null) return 1;
  return value instanceof Instance ? value.size : value.length;
}

export function numberIn(value: Datum): bigint | number | undefined {
  if (typeof value === "bigint" || typeof value === "number") return value;
  return value instanceof Uint ? value.value : undefined;
}

export function compareScalars<T>(left: T, right: T): number {
  return left < right ? -1 : left > right ? 1 : 0;
}

/** An integer meets a double as a double, so it is rounded past 2^53, as in Kubernetes. */
function compareNumbers(left: bigint | number, right: bigint | number): number {
  if (typeof left === "bigint" && typeof right === "bigint") return compareScalars(left, right);
  return Number.isNaN(left) || Number.isNaN(right) ? NaN : compareScalars(Number(left), Number(right));
}

function isNumberEqual(left: bigint | number, right: Datum): boolean {
  const number = numberIn(right);
  return number !== undefined && compareNumbers(left, number) === 0;
}

export function equals(left: Datum, right: Datum): boolean {
  if (left === null || right === null || typeof left === "string" || typeof left === "boolean") return left === right;
  if (typeof left !== "object") return isNumberEqual(left, right);
  if (left instanceof Instance) return left.equals(right);
  return right instanceof Uint8Array && compareBytes(left, right) === 0;
}

export function compare(left: Datum, right: Datum): number {
  const first = numberIn(left);
  const second = numberIn(right);
  if (first !== undefined && second !== undefined) {
    const order = compareNumbers(first, second);
    return Number.isNaN(order) ? fail("NaN values cannot be ordered") : order;
  }
  if (typeof left === "string" && typeof right === "string") return compareStrings(left, right);
  if (typeof left === "boolean" && typeof right === "boolean") return compareScalars(left, right);
  if (left instanceof Uint8Array && right instanceof Uint8Array) return compareBytes(left, right);
  return (left instanceof Instance ? left.compare?.(right) : undefined) ?? noSuchOverload();
}
