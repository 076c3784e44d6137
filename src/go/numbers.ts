// Numbers as Go holds and prints them: https://pkg.go.dev/strconv#FormatFloat
import { SECOND } from "./duration.js";

const signOf = (value: number): string => (value < 0 || Object.is(value, -0) ? "-" : "");

export const fitsInt64 = (value: bigint): boolean => BigInt.asIntN(64, value) === value;

/** Go's `%g`: the fewest digits that give the number back. */
export function formatDouble(value: number): string {
  if (Number.isNaN(value)) return "NaN";
  if (!Number.isFinite(value)) return value > 0 ? "+Inf" : "-Inf";
  const magnitude = Math.abs(value);
  const isPlain = magnitude === 0 || (magnitude >= 1e-4 && magnitude < 1e6);
  return signOf(value) + (isPlain ? String(magnitude) : magnitude.toExponential().replace(/(?<=e.)\d$/, "0$&"));
}

/** A finite number with so many decimals, rounded half to even from its exact value. */
export function formatFixed(value: number, decimals: number): string {
  let scaled = Math.abs(value);
  let divisor = 1n;
  for (; !Number.isInteger(scaled); scaled *= 2) divisor *= 2n;
  const exact = BigInt(scaled) * 10n ** BigInt(decimals);
  const floor = exact / divisor;
  const twiceRest = (exact % divisor) * 2n;
  const roundsUp = twiceRest > divisor || (twiceRest === divisor && floor % 2n === 1n);
  const digits = String(roundsUp ? floor + 1n : floor).padStart(decimals + 1, "0");
  return signOf(value) + (decimals === 0 ? digits : `${digits.slice(0, -decimals)}.${digits.slice(-decimals)}`);
}

/** A duration in seconds, as in `90.5s`. */
export function formatSeconds({ nanoseconds }: { nanoseconds: bigint }): string {
  const seconds = Number(nanoseconds / SECOND) + Number(nanoseconds % SECOND) / 1e9;
  return `${Math.abs(seconds) < 1e-6 ? seconds.toFixed(9).replace(/\.?0+$/, "") : seconds}s`;
}
