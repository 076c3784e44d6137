import { getOwn, narrowInteger } from "../../values/value.js";
import { define, type Builtin } from "../functions/builtin.js";
import { fitsInt64 } from "../go/cast.js";
import { float, Struct, type GoValue } from "../go/value.js";

export const SECOND = 1_000_000_000n;

const UNITS: Record<string, bigint> = {
  ns: 1n,
  us: 1000n,
  µs: 1000n,
  μs: 1000n,
  ms: 1_000_000n,
  s: SECOND,
  m: 60n * SECOND,
  h: 3600n * SECOND,
};

/** Go's `time.ParseDuration`, in nanoseconds. */
export function parseDuration(text: string): bigint | undefined {
  const unsigned = text.replace(/^[+-]/, "");
  if (unsigned === "0") return 0n;
  if (unsigned === "" || text.length > 200) return undefined;
  const term = /(?=\.?\d)(\d*)(?:\.(\d*))?([^\d.]+)/y;
  let total = 0n;
  while (term.lastIndex < unsigned.length) {
    const [, whole = "", fraction = "", name = ""] = term.exec(unsigned) ?? [];
    const unit = getOwn(UNITS, name);
    if (unit === undefined) return undefined;
    total += (BigInt(whole + fraction) * unit) / 10n ** BigInt(fraction.length);
  }
  const signed = text.startsWith("-") ? -total : total;
  return fitsInt64(signed) ? signed : undefined;
}

function inUnit(nanoseconds: bigint, unit: bigint): string {
  const fraction = (unit + (nanoseconds % unit)).toString().slice(1).replace(/0+$/, "");
  return `${nanoseconds / unit}${fraction && `.${fraction}`}`;
}

export class Duration extends Struct {
  readonly type = "time.Duration";
  readonly kind = "int64";
  readonly nanoseconds: bigint;

  constructor(nanoseconds: bigint) {
    super();
    this.nanoseconds = nanoseconds;
  }

  toString(): string {
    const sign = this.nanoseconds < 0 ? "-" : "";
    const size = sign === "" ? this.nanoseconds : -this.nanoseconds;
    if (size === 0n) return "0s";
    if (size < 1000n) return `${sign}${size}ns`;
    if (size < SECOND)
      return size < 1_000_000n ? `${sign}${inUnit(size, 1000n)}µs` : `${sign}${inUnit(size, 1_000_000n)}ms`;
    const minutes = size / (60n * SECOND);
    const large = `${minutes >= 60n ? `${minutes / 60n}h` : ""}${minutes > 0n ? `${minutes % 60n}m` : ""}`;
    return `${sign}${large}${inUnit(size % (60n * SECOND), SECOND)}s`;
  }

  override toJson(): number | bigint {
    return narrowInteger(this.nanoseconds);
  }

  method(name: string): Builtin | undefined {
    const seconds = Number(this.nanoseconds) / 1e9;
    const results: Record<string, GoValue> = {
      Hours: float(seconds / 3600),
      Minutes: float(seconds / 60),
      Seconds: float(seconds),
      Milliseconds: narrowInteger(this.nanoseconds / 1_000_000n),
      Microseconds: narrowInteger(this.nanoseconds / 1000n),
      Nanoseconds: this.toJson(),
      String: this.toString(),
    };
    return Object.hasOwn(results, name) ? define([], () => results[name]) : undefined;
  }
}
