// Numbers as Go prints them.
import { SECOND } from "../../values/go/duration.js";
import type { Duration } from "../runtime/time.js";

const signOf = (value: number): string => (value < 0 || Object.is(value, -0) ? "-" : "");

/** Go's `%g`: the fewest digits that give the number back. */
export function formatDouble(value: number): string {
  if (!Number.isFinite(value)) return Number.isNaN(value) ? "NaN" : value > 0 ? "+Inf" : "-Inf";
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
  const [floor, twiceRest] = [exact / divisor, (exact % divisor) * 2n];
  const roundsUp = twiceRest > divisor || (twiceRest === divisor && floor % 2n === 1n);
  const digits = String(roundsUp ? floor + 1n : floor).padStart(decimals + 1, "0");
  return signOf(value) + (decimals === 0 ? digits : `${digits.slice(0, -decimals)}.${digits.slice(-decimals)}`);
}

export function formatSeconds({ nanoseconds }: Duration): string {
  const seconds = Number(nanoseconds / SECOND) + Number(nanoseconds % SECOND) / 1e9;
  return `${Math.abs(seconds) < 1e-6 ? seconds.toFixed(9).replace(/\.?0+$/, "") : seconds}s`;
}
