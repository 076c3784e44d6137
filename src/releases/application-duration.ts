import { formatNanoseconds, MILLISECOND, parseNanoseconds } from "../go/duration.js";

const PART = /\d+(?:\.\d+)?(?:ms|s|m|h)/g;

/** A positive duration that Flux accepts, such as `90m`, as Go writes it: `1h30m0s`. Nothing for any other text. */
export function normalizeDuration(text: string): string | undefined {
  const nanoseconds = text.replace(PART, "") === "" ? (parseNanoseconds(text) ?? 0n) : 0n;
  // Flux takes no smaller unit.
  const milliseconds = (nanoseconds + MILLISECOND / 2n) / MILLISECOND;
  return milliseconds === 0n ? undefined : formatNanoseconds(milliseconds * MILLISECOND);
}
