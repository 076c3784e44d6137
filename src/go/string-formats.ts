// The string formats that both schemas and CEL know, as Kubernetes reads them:
// https://github.com/kubernetes/kube-openapi/tree/master/pkg/validation/strfmt
import { HOUR, MILLISECOND, MINUTE, parseNanoseconds, SECOND } from "./duration.js";
import { parseRfc3339 } from "./time.js";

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

/** The `duration` format, in nanoseconds: Go's durations, or else whatever counts of units the text holds, as in `3 days`. */
export function parseSpokenDuration(text: string): bigint | undefined {
  const exact = parseNanoseconds(text);
  if (exact !== undefined) return exact;
  let total: bigint | undefined;
  for (const [, count = "", word = ""] of text.matchAll(/(?<!\d)(\d+)\s*([A-Za-zµ]+)/g)) {
    if (Number(count) >= 2 ** 63) return undefined;
    const name = word.toLowerCase();
    const unit = SPOKEN_UNITS.find(([short, long]) => short.includes(name) || name.startsWith(long));
    if (unit !== undefined) total = (total ?? 0n) + BigInt(count) * unit[2];
  }
  return total === undefined ? undefined : BigInt.asIntN(64, total);
}

export function isDate(text: string): boolean {
  return parseRfc3339(`${text}T00:00:00Z`) !== undefined;
}

/** Kubernetes takes any character for the decimal point, any offset, and anything after a second `T`. */
export function isDateTime(text: string): boolean {
  const [date = "", time = ""] = text.toLowerCase().split("t", 2);
  return isDate(date) && /^([01]\d|2[0-3]):[0-5]\d:[0-5]\d([^\n]\d+)?(z|[+-]\d\d:\d\d)$/u.test(time);
}

export function isBase64(text: string): boolean {
  return text.length % 4 === 0 && /^[A-Za-z\d+/]+={0,2}$/.test(text);
}
