// The string formats that expressions see as other types.
import { HOUR, MILLISECOND, MINUTE, SECOND } from "../../values/go/duration.js";
import { Duration, parseDate, parseDuration, parseTimestamp, Timestamp } from "../runtime/time.js";

/** A unit is one of the short names, or a word that starts with the long one. */
const SPOKEN_UNITS: readonly (readonly [short: string[], long: string, nanoseconds: bigint])[] = [
  [["ns"], "nano", 1n],
  [["us", "µs"], "micro", 1000n],
  [["ms"], "milli", MILLISECOND],
  [["s"], "sec", SECOND],
  [["m"], "min", MINUTE],
  [["h", "hr"], "hour", HOUR],
  [["d"], "day", 24n * HOUR],
  [["w", "wk"], "week", 168n * HOUR],
];

/** The `duration` format: Go's durations, or else whatever counts of units the text holds, as in `3 days`. */
export function readDuration(text: string): Duration | undefined {
  const exact = parseDuration(text);
  if (exact !== undefined) return exact;
  let total: bigint | undefined;
  for (const [, count = "", word = ""] of text.matchAll(/(?<!\d)(\d+)\s*([A-Za-zµ]+)/g)) {
    if (Number(count) >= 2 ** 63) return undefined;
    const name = word.toLowerCase();
    const unit = SPOKEN_UNITS.find(([short, long]) => short.includes(name) || name.startsWith(long));
    if (unit !== undefined) total = (total ?? 0n) + BigInt(count) * unit[2];
  }
  return total === undefined ? undefined : new Duration(BigInt.asIntN(64, total));
}

/** Kubernetes takes any character for the decimal point, any offset, and anything after a second `T`. */
export function isDateTime(text: string): boolean {
  const [date = "", time = ""] = text.toLowerCase().split("t", 2);
  return parseDate(date) !== undefined && /^([01]\d|2[0-3]):[0-5]\d:[0-5]\d([^\n]\d+)?(z|[+-]\d\d:\d\d)$/u.test(time);
}

/** The `date-time` format, which may leave out the zone. */
function readDateTime(text: string): Timestamp | undefined {
  return text === "" ? new Timestamp(0n) : (parseTimestamp(text) ?? parseTimestamp(`${text}Z`));
}

export function isBase64(text: string): boolean {
  return text.length % 4 === 0 && /^[A-Za-z\d+/]+={0,2}$/.test(text);
}

/** The `byte` format. Kubernetes decodes it with the URL alphabet, though it validates it with the standard one. */
function readBytes(text: string): Uint8Array | undefined {
  const packed = text.replace(/[\r\n]/g, "");
  return packed.length % 4 === 0 && /^[\w-]*={0,2}$/.test(packed) ? Buffer.from(packed, "base64url") : undefined;
}

export const STRING_READERS = { duration: readDuration, date: parseDate, "date-time": readDateTime, byte: readBytes };
