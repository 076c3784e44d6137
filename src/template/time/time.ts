import { SECOND } from "../../go/duration.js";
import { getOwn, narrowInteger } from "../../values/value.js";
import { fail } from "../failure.js";
import { type Builtin, define, StructWithMethods } from "../functions/builtin.js";
import { describeGoType, Int, integerOf, type GoValue } from "../go/value.js";
import { GoDuration } from "./duration.js";
import { midnight, MONTHS, splitLayout, WEEKDAYS } from "./layout.js";
import { UTC, type Zone } from "./zone.js";

const DAY = 86_400_000;
const pad = (number: number, width = 2, fill = "0"): string => String(number).padStart(width, fill);

/** Go's `time.Time`. */
export class Time extends StructWithMethods {
  readonly type = "time.Time";
  readonly kind = "struct";
  /** Since 1970. */
  readonly nanoseconds: bigint;
  readonly unixSeconds: number;
  private readonly fraction: number;
  private readonly zone: Zone;
  /** A date whose UTC fields are the zone's. */
  private readonly local: Date;

  constructor(nanoseconds: bigint, zone: Zone) {
    super();
    const fraction = ((nanoseconds % SECOND) + SECOND) % SECOND;
    this.nanoseconds = nanoseconds;
    this.unixSeconds = Number((nanoseconds - fraction) / SECOND);
    this.fraction = Number(fraction);
    this.zone = zone;
    this.local = new Date((this.unixSeconds + zone.offset) * 1000);
    if (Number.isNaN(this.local.getTime())) fail("the time is out of range");
  }

  private get yearDay(): number {
    return Math.floor((this.local.getTime() - midnight(this.local.getUTCFullYear(), 1, 0).getTime()) / DAY);
  }

  plus(nanoseconds: bigint): Time {
    return new Time(this.nanoseconds + nanoseconds, this.zone);
  }

  format(layout: string): string {
    const { local } = this;
    const year = local.getUTCFullYear();
    const month = local.getUTCMonth();
    const day = local.getUTCDate();
    const hour = local.getUTCHours();
    const monthName = MONTHS[month] ?? "";
    const dayName = WEEKDAYS[local.getUTCDay()] ?? "";
    // The elements 1 to 6, or 01 to 06, as in Go's reference time `01/02 03:04:05PM '06`.
    const numbers = [
      month + 1,
      day,
      hour % 12 || 12,
      local.getUTCMinutes(),
      local.getUTCSeconds(),
      Math.abs(year) % 100,
    ];
    const elements: Record<string, string> = {
      ...{ January: monthName, Jan: monthName.slice(0, 3), Monday: dayName, Mon: dayName.slice(0, 3) },
      ...{ 2006: (year < 0 ? "-" : "") + pad(Math.abs(year), 4), 15: pad(hour), _2: pad(day, 2, " ") },
      ...{ "002": pad(this.yearDay, 3), __2: pad(this.yearDay, 3, " "), MST: this.zone.name || this.offset("-0700") },
      ...{ PM: hour < 12 ? "AM" : "PM", pm: hour < 12 ? "am" : "pm" },
    };
    const write = (element: string): string => {
      if (/^[-Z]/.test(element)) return this.offset(element);
      if (!/^[.,]/.test(element)) return elements[element] ?? pad(numbers[Number(element) - 1] ?? 0, element.length);
      const digits = element.charAt(0) + pad(this.fraction, 9).slice(0, element.length - 1);
      return element.endsWith("9") ? digits.replace(/[.,]?0*$/, "") : digits;
    };
    return splitLayout(layout)
      .map((piece, i) => (i % 2 === 0 ? piece : write(piece)))
      .join("");
  }

  private offset(element: string): string {
    const size = Math.abs(this.zone.offset);
    if (size === 0 && element.startsWith("Z")) return "Z";
    const parts = [Math.floor(size / 3600), Math.floor(size / 60) % 60, size % 60];
    return (this.zone.offset < 0 ? "-" : "+") + element.slice(1).replace(/\d\d/g, () => pad(parts.shift() ?? 0));
  }

  toString(): string {
    return this.format("2006-01-02 15:04:05.999999999 -0700 MST");
  }

  override toJson(): string {
    return this.format("2006-01-02T15:04:05.999999999Z07:00");
  }

  method(name: string): Builtin | undefined {
    const { local, nanoseconds } = this;
    const results: Record<string, () => GoValue> = {
      Year: () => new Int(local.getUTCFullYear()),
      Month: () => new Int(local.getUTCMonth() + 1, "time.Month", MONTHS[local.getUTCMonth()]),
      Day: () => new Int(local.getUTCDate()),
      Weekday: () => new Int(local.getUTCDay(), "time.Weekday", WEEKDAYS[local.getUTCDay()]),
      YearDay: () => new Int(this.yearDay),
      Hour: () => new Int(local.getUTCHours()),
      Minute: () => new Int(local.getUTCMinutes()),
      Second: () => new Int(local.getUTCSeconds()),
      Nanosecond: () => new Int(this.fraction),
      Unix: () => this.unixSeconds,
      UnixMilli: () => this.unixSeconds * 1000 + Math.floor(this.fraction / 1e6),
      UnixMicro: () => narrowInteger(nanoseconds / 1000n),
      UnixNano: () => narrowInteger(BigInt.asIntN(64, nanoseconds)),
      IsZero: () => nanoseconds === ZERO_TIME.nanoseconds,
      UTC: () => new Time(nanoseconds, UTC),
      Local: () => new Time(nanoseconds, UTC),
      String: () => this.toString(),
    };
    const since = (judge: (gap: bigint) => GoValue): Builtin =>
      define(["any"], (other) =>
        other instanceof Time
          ? judge(nanoseconds - other.nanoseconds)
          : fail(`expected a time, got ${describeGoType(other)}`),
      );
    const methods: Record<string, Builtin> = {
      Format: define(["string"], (layout, run) => {
        run.spend(50 + 10 * layout.length);
        return this.format(layout);
      }),
      Add: define(["any"], (change) =>
        this.plus(
          change instanceof GoDuration ? change.nanoseconds : BigInt(integerOf(change) ?? fail("expected a duration")),
        ),
      ),
      AddDate: define(["int", "int", "int"], (years, months, days) => {
        const year = local.getUTCFullYear();
        const month = local.getUTCMonth() + 1;
        const day = local.getUTCDate();
        const shift =
          midnight(year + years, month + months, day + days).getTime() - midnight(year, month, day).getTime();
        return Number.isNaN(shift) ? fail("the time is out of range") : this.plus(BigInt(shift) * 1_000_000n);
      }),
      Sub: since((gap) => new GoDuration(gap)),
      Before: since((gap) => gap < 0),
      After: since((gap) => gap > 0),
      Equal: since((gap) => gap === 0n),
      Compare: since((gap) => new Int(Math.sign(Number(gap)))),
    };
    const result = getOwn(results, name);
    return result === undefined ? getOwn(methods, name) : define([], result);
  }
}

export const ZERO_TIME = new Time(BigInt(midnight(1, 1, 1).getTime()) * 1_000_000n, UTC);
