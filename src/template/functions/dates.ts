import { parseNanoseconds, SECOND } from "../../values/go/duration.js";
import { fail } from "../failure.js";
import { fitsInt64 } from "../go/cast.js";
import { describe, Int, integerOf, isString, textOf, type GoValue } from "../go/value.js";
import { Duration } from "../time/duration.js";
import { parseTime } from "../time/parse.js";
import { Time, ZERO_TIME } from "../time/time.js";
import { zoneAt } from "../time/zone.js";
import { costing, define, derived, missing, type Builtin, type Library } from "./builtin.js";

/** Sprig formats the present moment when it gets anything but a time or an integer. */
function formatIn(layout: string, value: GoValue, zone: string): string {
  const seconds = integerOf(value);
  const nanoseconds =
    value instanceof Time ? value.nanoseconds : seconds === undefined ? undefined : BigInt(seconds) * SECOND;
  if (nanoseconds === undefined)
    fail(`expected a time or an integer, got ${describe(value)}; Helm would read the clock`);
  return new Time(nanoseconds, zoneAt(zone, Number(nanoseconds / 1_000_000n))).format(layout);
}

const mustBeTime = (value: GoValue): Time =>
  value instanceof Time ? value : fail(`expected a time, got ${describe(value)}`);

function modifier(onError: () => bigint): Builtin {
  const modify = define(["chars", "any"], (change, value) =>
    mustBeTime(value).plus(parseNanoseconds(change) ?? onError()),
  );
  return costing(50, derived(modify, 1, missing));
}

function parser(onError: () => Time): Builtin {
  const parse = define(["string", "string"], (layout, text, run) => {
    run.spend(50 + 10 * (layout.length + text.length));
    return parseTime(layout, text) ?? onError();
  });
  return derived(parse, 1, missing);
}

/** Sprig takes an `int64` here, and gives 0 for an `int`. A conversion has one kind of integer. */
function countOf(value: GoValue, isTyped: boolean): bigint {
  return BigInt(value instanceof Int && !isTyped ? 0 : (integerOf(value) ?? 0));
}

const ROUND_UNITS = Object.entries({ y: 365 * 86400, mo: 30 * 86400, d: 86400, h: 3600, m: 60, s: 1 });

function roundDuration(nanoseconds: bigint): string {
  const size = nanoseconds < 0 ? -nanoseconds : nanoseconds;
  const [name, seconds] = ROUND_UNITS.find(([, unit]) => size > BigInt(unit) * SECOND) ?? [];
  return seconds === undefined ? "0s" : `${size / (BigInt(seconds) * SECOND)}${name}`;
}

/** Looking a time zone up takes about a millisecond. */
const ZONE_COST = 8000;

const dateInZone = derived(
  define(["string", "any", "string"], (layout, value, zone, run) => {
    run.spend(ZONE_COST + 10 * layout.length);
    return formatIn(layout, value, zone);
  }),
  1,
);
const dateModify = modifier(() => 0n);
const mustDateModify = modifier(() => fail("invalid duration"));

/** The local time zone is UTC, so that a template means the same everywhere. */
export const dates: Library = {
  date: derived(
    define(["string", "any"], (layout, value, run) => {
      run.spend(50 + 10 * layout.length);
      return formatIn(layout, value, "UTC");
    }),
  ),
  ...{ dateInZone, date_in_zone: dateInZone, dateModify, date_modify: dateModify },
  ...{ mustDateModify, must_date_modify: mustDateModify },
  htmlDate: costing(100, derived(define(["any"], (value) => formatIn("2006-01-02", value, "UTC")))),
  htmlDateInZone: costing(
    ZONE_COST,
    derived(
      define(["any", "string"], (value, zone) => formatIn("2006-01-02", value, zone)),
      0,
    ),
  ),
  toDate: parser(() => ZERO_TIME),
  mustToDate: parser(() => fail("the text does not fit the layout")),
  unixEpoch: derived(define(["any"], (value) => String(mustBeTime(value).unixSeconds))),
  duration: costing(
    10,
    derived(
      define(["any"], (value, run) => {
        const digits = isString(value) && /^[+-]?\d{1,19}$/.test(textOf(value)) ? BigInt(textOf(value)) : undefined;
        const seconds = digits !== undefined && fitsInt64(digits) ? digits : countOf(value, run.isTyped);
        return new Duration(BigInt.asIntN(64, seconds * SECOND)).toString();
      }),
    ),
  ),
  durationRound: costing(
    50,
    derived(
      define(["any"], (value, run) => {
        if (value instanceof Time) fail("a time is not a duration; Helm would read the clock");
        return roundDuration(isString(value) ? (parseNanoseconds(textOf(value)) ?? 0n) : countOf(value, run.isTyped));
      }),
    ),
  ),
};
