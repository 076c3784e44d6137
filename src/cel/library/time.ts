// https://github.com/google/cel-go/blob/v0.26.0/common/types/timestamp.go

import { HOUR, MILLISECOND, MINUTE, SECOND } from "../../go/duration.js";
import { fail } from "../errors.js";
import { Duration, Timestamp } from "../runtime/time.js";
import { DURATION, INT, STRING, TIMESTAMP } from "../types.js";
import { func, method, type Overload } from "./overload.js";

const DAY_IN_MILLISECONDS = 86_400_000;

const CLOCK_FIELDS: Record<string, (clock: Date) => number> = {
  getFullYear: (clock) => clock.getUTCFullYear(),
  getMonth: (clock) => clock.getUTCMonth(),
  getDayOfYear: (clock) => (clock.getTime() - new Date(clock).setUTCMonth(0, 1)) / DAY_IN_MILLISECONDS,
  getDayOfMonth: (clock) => clock.getUTCDate() - 1,
  getDate: (clock) => clock.getUTCDate(),
  getDayOfWeek: (clock) => clock.getUTCDay(),
  getHours: (clock) => clock.getUTCHours(),
  getMinutes: (clock) => clock.getUTCMinutes(),
  getSeconds: (clock) => clock.getUTCSeconds(),
  getMilliseconds: (clock) => clock.getUTCMilliseconds(),
};

const DURATION_UNITS = { getHours: HOUR, getMinutes: MINUTE, getSeconds: SECOND, getMilliseconds: MILLISECOND };

/** Holds only names that the time zone database knows, in one spelling each, so it stays small. */
const zones = new Map<string, Intl.DateTimeFormat>();

/** Intl also takes offsets, and abbreviations such as `PST` that the time zone database lacks. */
const ZONE_NAME = /^(?:CET|[EW]ET|[EHM]ST|GMT|MET|PRC|RO[CK]|UCT|UTC|(?![A-Z]{3}$)[A-Z][^/]*(?:\/[A-Z][^/]*)*)$/;

function findZone(timeZone: string): Intl.DateTimeFormat | undefined {
  if (!ZONE_NAME.test(timeZone)) return undefined;
  const key = timeZone.toLowerCase();
  try {
    const zone = zones.get(key) ?? new Intl.DateTimeFormat("en-US", { timeZone, timeZoneName: "longOffset" });
    zones.set(key, zone);
    // Intl ignores case, and Go does not.
    const spelling = zone.resolvedOptions().timeZone;
    return spelling === timeZone || spelling.toLowerCase() !== key ? zone : undefined;
  } catch {
    return undefined;
  }
}

/** Seconds east of UTC, for an offset such as `-08:00` or a name such as `Europe/Paris`. */
function offsetOf(zone: string, time: Timestamp): number {
  // The machine's own zone would make a rule's answer depend on where it runs.
  if (zone === "" || zone === "Local") return 0;
  if (zone.includes(":")) {
    return secondsOf(/^([+-]?)(\d{1,4}):([+-]?\d{1,4})$/.exec(zone) ?? fail(`invalid time zone offset ${zone}`));
  }
  const shown = (findZone(zone) ?? fail(`unknown time zone ${zone}`)).format(time.clockAt(0));
  return secondsOf(/GMT([+-])(\d+):(\d+)(?::(\d+))?/.exec(shown) ?? []);
}

function secondsOf([, sign, hours = "0", minutes = "0", seconds = "0"]: readonly string[]): number {
  return (sign === "-" ? -1 : 1) * (Number(hours) * 3600 + Number(minutes) * 60 + Number(seconds));
}

function shift(time: Timestamp, nanoseconds: bigint): Timestamp {
  return new Timestamp(time.nanoseconds + nanoseconds, time.offset).checked();
}

export function times(): Overload[] {
  return [
    func("_+_", [[DURATION, DURATION], DURATION], (a, b) => new Duration(a.nanoseconds + b.nanoseconds)),
    func("_+_", [[TIMESTAMP, DURATION], TIMESTAMP], (time, duration) => shift(time, duration.nanoseconds)),
    func("_+_", [[DURATION, TIMESTAMP], TIMESTAMP], (duration, time) => shift(time, duration.nanoseconds)),
    func("_-_", [[DURATION, DURATION], DURATION], (a, b) => new Duration(a.nanoseconds - b.nanoseconds)),
    func("_-_", [[TIMESTAMP, TIMESTAMP], DURATION], (a, b) => new Duration(a.nanoseconds - b.nanoseconds)),
    func("_-_", [[TIMESTAMP, DURATION], TIMESTAMP], (time, duration) => shift(time, -duration.nanoseconds)),
    ...Object.entries(CLOCK_FIELDS).flatMap(([name, read]) => [
      method(name, [[TIMESTAMP], INT], (time) => BigInt(read(time.clockAt(0)))),
      method(name, [[TIMESTAMP, STRING], INT], (time, zone) => BigInt(read(time.clockAt(offsetOf(zone, time))))),
    ]),
    ...Object.entries(DURATION_UNITS).map(([name, unit]) =>
      method(name, [[DURATION], INT], (duration) => duration.nanoseconds / unit),
    ),
  ];
}
