// Go's `time.Duration`, as a count of nanoseconds.

export const MILLISECOND = 1_000_000n;
export const SECOND = 1000n * MILLISECOND;
export const MINUTE = 60n * SECOND;
export const HOUR = 60n * MINUTE;

const UNITS = new Map([
  ["ns", 1n],
  ["us", 1000n],
  ["µs", 1000n],
  ["μs", 1000n],
  ["ms", MILLISECOND],
  ["s", SECOND],
  ["m", MINUTE],
  ["h", HOUR],
]);

/**
 * Reads such text as `1h30m` and `-1.5s`. Gives nothing for other text, and for more than 64 bits can hold.
 * https://pkg.go.dev/time#ParseDuration
 */
export function parseNanoseconds(text: string): bigint | undefined {
  const body = text.replace(/^[+-]/, "");
  if (body === "0") return 0n;
  const term = /(?=\.?\d)(\d*)(?:\.(\d*))?([^\d.]*)/y;
  let total = 0n;
  do {
    const [, whole = "", fraction = "", name = ""] = term.exec(body) ?? [];
    const unit = UNITS.get(name);
    const digits = whole.replace(/^0+/, "");
    if (unit === undefined || digits.length > 19) return undefined;
    const kept = fraction.slice(0, 18);
    total += BigInt(digits) * unit + BigInt(Math.trunc(Number(kept) * (Number(unit) / 10 ** kept.length)));
  } while (term.lastIndex < body.length);
  if (text.startsWith("-")) total = -total;
  return BigInt.asIntN(64, total) === total ? total : undefined;
}

/** Writes such text as `1h30m0s` and `1.5ms`. */
export function formatNanoseconds(nanoseconds: bigint): string {
  if (nanoseconds < 0n) return `-${formatNanoseconds(-nanoseconds)}`;
  if (nanoseconds === 0n) return "0s";
  if (nanoseconds < 1000n) return `${nanoseconds}ns`;
  if (nanoseconds < MILLISECOND) return `${inUnit(nanoseconds, 1000n)}µs`;
  if (nanoseconds < SECOND) return `${inUnit(nanoseconds, MILLISECOND)}ms`;
  const hours = nanoseconds >= HOUR ? `${nanoseconds / HOUR}h` : "";
  const minutes = nanoseconds >= MINUTE ? `${(nanoseconds % HOUR) / MINUTE}m` : "";
  return `${hours}${minutes}${inUnit(nanoseconds % MINUTE, SECOND)}s`;
}

function inUnit(nanoseconds: bigint, unit: bigint): string {
  const fraction = (unit + (nanoseconds % unit)).toString().slice(1).replace(/0+$/, "");
  return `${nanoseconds / unit}${fraction && `.${fraction}`}`;
}
