import { parseNanoseconds, SECOND } from "../../go/duration.js";
import { fitsInt64 } from "../../go/numbers.js";
import { fail } from "../failure.js";
import { describeGoType, Int, integerOf, isString, textOf, type GoValue } from "../go/value.js";
import { GoDuration } from "../time/duration.js";
import { parseTime } from "../time/parse.js";
import { Time, ZERO_TIME } from "../time/time.js";
import { zoneAt } from "../time/zone.js";
import { withCost, define, derived, missing, type Builtin, type Builtins } from "./builtin.js";

/**
 * Sprig formats the present moment when it gets anything but a time or an integer. Here that is an error. See
 * `dateInZone` in https://github.com/Masterminds/sprig/blob/v3.3.0/date.go.
 */
function nanosecondsOf(value: GoValue): bigint {
  if (value instanceof Time) return value.nanoseconds;
  const seconds = integerOf(value);
  if (seconds === undefined)
    fail(`expected a time or an integer, got ${describeGoType(value)}; Helm would read the clock`);
  return BigInt(seconds) * SECOND;
}

function formatIn(layout: string, value: GoValue, zone: string): string {
  const nanoseconds = nanosecondsOf(value);
  return new Time(nanoseconds, zoneAt(zone, Number(nanoseconds / 1_000_000n))).format(layout);
}

const mustBeTime = (value: GoValue): Time =>
  value instanceof Time ? value : fail(`expected a time, got ${describeGoType(value)}`);

function modifier(onError: () => bigint): Builtin {
  const modify = define(["chars", "any"], (change, value) =>
    mustBeTime(value).plus(parseNanoseconds(change) ?? onError()),
  );
  return withCost(50, derived(modify, 1, missing));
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
export const dates: Builtins = {
  date: derived(
    define(["string", "any"], (layout, value, run) => {
      run.spend(50 + 10 * layout.length);
      return formatIn(layout, value, "UTC");
    }),
  ),
  ...{ dateInZone, date_in_zone: dateInZone, dateModify, date_modify: dateModify },
  ...{ mustDateModify, must_date_modify: mustDateModify },
  htmlDate: withCost(100, derived(define(["any"], (value) => formatIn("2006-01-02", value, "UTC")))),
  htmlDateInZone: withCost(
    ZONE_COST,
    derived(
      define(["any", "string"], (value, zone) => formatIn("2006-01-02", value, zone)),
      0,
    ),
  ),
  toDate: parser(() => ZERO_TIME),
  mustToDate: parser(() => fail("the text does not fit the layout")),
  unixEpoch: derived(define(["any"], (value) => String(mustBeTime(value).unixSeconds))),
  duration: withCost(
    10,
    derived(
      define(["any"], (value, run) => {
        const digits = isString(value) && /^[+-]?\d{1,19}$/.test(textOf(value)) ? BigInt(textOf(value)) : undefined;
        const seconds = digits !== undefined && fitsInt64(digits) ? digits : countOf(value, run.isTyped);
        return new GoDuration(BigInt.asIntN(64, seconds * SECOND)).toString();
      }),
    ),
  ),
  durationRound: withCost(
    50,
    derived(
      define(["any"], (value, run) => {
        if (value instanceof Time) fail("a time is not a duration; Helm would read the clock");
        return roundDuration(isString(value) ? (parseNanoseconds(textOf(value)) ?? 0n) : countOf(value, run.isTyped));
      }),
    ),
  ),
};
