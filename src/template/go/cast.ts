import { fitsInt64 } from "../../go/numbers.js";
import { narrowInteger } from "../../values/value.js";
import { parseGoFloat, parseGoInteger } from "./parse-number.js";
import { floatOf, integerOf, isString, textOf, type GoValue } from "./value.js";

const MIN_INT64 = -(2n ** 63n);

/**
 * Sprig's `int64`: whatever is not a number is 0, and so is "1.5", though "1.0" is 1. See `ToInt64E` in
 * https://github.com/spf13/cast/blob/v1.7.0/caste.go.
 */
export function castToInteger(value: GoValue): number | bigint {
  if (isString(value)) {
    const text = textOf(value);
    const parsed = text.length > 100 ? undefined : parseGoInteger(text.replace(/(?<=.)\.0+$/, ""));
    return parsed !== undefined && fitsInt64(parsed) ? narrowInteger(parsed) : 0;
  }
  const real = floatOf(value);
  if (real === undefined) return integerOf(value) ?? (value === true ? 1 : 0);
  // Go leaves a float out of range to the processor; this is what amd64 gives.
  return Math.abs(real) < 2 ** 63 ? narrowInteger(BigInt(Math.trunc(real))) : MIN_INT64;
}

/** Sprig's `float64`: whatever is not a number is 0. */
export function castToFloat(value: GoValue): number {
  if (isString(value)) return parseGoFloat(textOf(value)) ?? 0;
  return floatOf(value) ?? Number(integerOf(value) ?? value === true);
}
