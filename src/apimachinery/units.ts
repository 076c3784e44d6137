// Exact arithmetic on Kubernetes quantities and Go durations. Nothing here rounds: what has no exact form in the unit
// that was asked for gives `undefined`.

import { formatNanoseconds, HOUR, MILLISECOND, MINUTE, parseNanoseconds, SECOND } from "../go/duration.js";
import { fitsInt64 } from "../go/numbers.js";
import { narrowInteger, type Value } from "../values/value.js";

/** `quantity` and `duration` are texts such as `1536Mi` and `1h30m`. The others are plain numbers of that unit. */
export const UNITS = ["Ki", "Mi", "Gi", "Ti", "milli", "quantity", "ms", "s", "m", "h", "duration"] as const;

export type Unit = (typeof UNITS)[number];

/** An amount is counted in billionths of its base unit, the finest step of both a quantity and a duration. */
type Billionths = bigint;

const ONE: Billionths = 1_000_000_000n;

/** The size of each unit that is written as a plain number. */
const SIZES: Record<Exclude<Unit, "quantity" | "duration">, Billionths> = {
  Ki: ONE << 10n,
  Mi: ONE << 20n,
  Gi: ONE << 30n,
  Ti: ONE << 40n,
  milli: ONE / 1000n,
  ms: MILLISECOND,
  s: SECOND,
  m: MINUTE,
  h: HOUR,
};

/** https://kubernetes.io/docs/reference/kubernetes-api/common-definitions/quantity/ */
const BINARY_SUFFIXES = ["Ki", "Mi", "Gi", "Ti", "Pi", "Ei"];
const DECIMAL_SUFFIXES = ["n", "u", "m", "", "k", "M", "G", "T", "P", "E"];

/** The bounds on digits keep a short text such as `1e999999999` from standing for a huge computation. */
const DECIMAL = /^([+-]?)(?=\.?\d)(\d{0,40})(?:\.(\d{0,60}))?(?:[eE]([+-]?\d{1,2}))?$/;
const WITH_SUFFIX = /^([+-]?[\d.]+)([KMGTPE]i|[numkMGTPE])$/;

export function isUnit(name: unknown): name is Unit {
  return UNITS.some((unit) => unit === name);
}

const isTime = (unit: Unit): boolean => UNITS.indexOf(unit) >= UNITS.indexOf("ms");

/** Whether both units measure time, or both measure what a quantity does. */
export function isSameFamily(left: Unit, right: Unit): boolean {
  return isTime(left) === isTime(right);
}

/**
 * The same amount in another unit: 1536 `Mi` is 1.5 `Gi`, and 300 `s` is the `duration` "5m0s". It gives nothing for a
 * value that is not in the first unit ("2d" is no duration), and for one with no exact form in the second (100 `s` in
 * `m`). A number may be given as decimal text. The result is text for `quantity` and `duration`, and otherwise a number
 * that may have a fraction.
 */
export function convertUnit(value: Value, from: Unit, to: Unit): string | number | bigint | undefined {
  const amount = isSameFamily(from, to) ? readAmount(value, from) : undefined;
  if (amount === undefined) return undefined;
  if (to === "duration") return fitsInt64(amount) ? formatNanoseconds(amount) : undefined;
  if (to === "quantity") return printQuantity(amount, { isBinary: from !== "milli" });
  return countIn(amount, SIZES[to]);
}

/** A quantity as a plain number: "1Ki" is 1024, and "500m" is 0.5. */
export function quantityToNumber(value: Value): number | bigint | undefined {
  const amount = readQuantity(value);
  return amount === undefined ? undefined : countIn(amount, ONE);
}

/** A plain number as a quantity: 1024 is "1Ki", and 0.5 is "500m". */
export function numberToQuantity(value: Value): string | undefined {
  const amount = readDecimal(value, ONE);
  return amount === undefined ? undefined : printQuantity(amount, { isBinary: true });
}

/**
 * Whether two values spell one duration or one quantity, as "5m" and "5m0s" or "1024Mi" and "1Gi" do. At least one must
 * have a unit, because "1.10" and "1.1" are more likely two versions than one quantity.
 */
export function isSameAmount(left: Value | undefined, right: Value | undefined): boolean {
  if (left === undefined || right === undefined) return false;
  if (![left, right].some((value) => typeof value === "string" && /[a-z]$/i.test(value))) return false;
  return (["duration", "quantity"] as const).some((unit) => {
    const amount = readAmount(left, unit);
    return amount !== undefined && amount === readAmount(right, unit);
  });
}

function readAmount(value: Value, unit: Unit): Billionths | undefined {
  if (unit === "duration") return typeof value === "string" ? parseNanoseconds(value) : undefined;
  return unit === "quantity" ? readQuantity(value) : readDecimal(value, SIZES[unit]);
}

function readQuantity(value: Value): Billionths | undefined {
  const [, number, suffix = ""] = (typeof value === "string" ? WITH_SUFFIX.exec(value) : null) ?? [];
  const binaryPower = BigInt(BINARY_SUFFIXES.indexOf(suffix) + 1);
  const size = binaryPower > 0n ? ONE * 1024n ** binaryPower : 1000n ** BigInt(DECIMAL_SUFFIXES.indexOf(suffix));
  const amount = readDecimal(number ?? value, size);
  // Kubernetes caps a quantity at 64 bits, so a larger one does not mean what it says.
  return amount !== undefined && fitsInt64(amount / ONE) ? amount : undefined;
}

/** A float counts as the decimal that JSON prints for it, so 0.1 is one tenth. */
function readDecimal(value: Value, size: Billionths): Billionths | undefined {
  if (typeof value !== "string" && typeof value !== "number" && typeof value !== "bigint") return undefined;
  const match = DECIMAL.exec(String(value));
  if (match === null) return undefined;
  const [, sign, whole = "", fraction = "", exponent = "0"] = match;
  const digits = BigInt(whole + fraction) * (sign === "-" ? -size : size);
  const power = BigInt(Number(exponent) - fraction.length);
  if (power >= 0n) return digits * 10n ** power;
  const divisor = 10n ** -power;
  return digits % divisor === 0n ? digits / divisor : undefined;
}

/** How many of a unit make an amount, if a 64-bit integer or a float says so exactly. */
function countIn(amount: Billionths, size: Billionths): number | bigint | undefined {
  if (amount % size === 0n) return fitsInt64(amount / size) ? narrowInteger(amount / size) : undefined;
  const places = 60;
  const count = Number(`${(amount * 10n ** BigInt(places)) / size}e-${places}`);
  return readDecimal(count, size) === amount ? count : undefined;
}

/** Uses the largest suffix that leaves a whole number, as Kubernetes does, but writes 2000 and not `2k`. */
function printQuantity(amount: Billionths, { isBinary }: { isBinary: boolean }): string | undefined {
  if (!fitsInt64(amount / ONE)) return undefined;
  if (amount === 0n) return "0";
  const suffixes = ["n", "u", "m", "", ...(isBinary ? BINARY_SUFFIXES : [])];
  let count = amount;
  let index = 0;
  for (; index < suffixes.length - 1; index++) {
    const step = index < suffixes.indexOf("") ? 1000n : 1024n;
    if (count % step !== 0n) break;
    count /= step;
  }
  return `${count}${suffixes[index]}`;
}
