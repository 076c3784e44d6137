import { narrowInteger } from "../value.js";

const SHORT_DECIMAL = /^(?:0|-?[1-9]\d{0,14})$/;
const INTEGER = /^([-+]?)(0[xX][\da-fA-F]+|0[bB][01]+|0[oO]?[0-7]+|0|[1-9]\d*)$/;
const SIGN_AFTER_PREFIX = /^0b([-+])([01]+)$/;
const FLOAT = /^[-+]?(?:\.\d+|\d+(?:\.\d*)?)(?:[eE][-+]?\d+)?$/;
const NOT_FINITE = /^(?:([-+]?)\.(?:inf|Inf|INF)|\.(?:nan|NaN|NAN))$/;

/** The integer that a plain scalar spells, if it fits in 64 bits. A leading zero means octal. */
export function readInteger(text: string): number | bigint | undefined {
  if (SHORT_DECIMAL.test(text)) return Number(text);
  if (text.startsWith("_")) return undefined;
  const [, sign, digits] = INTEGER.exec(text.replaceAll("_", "").replace(SIGN_AFTER_PREFIX, "$10b$2")) ?? [];
  // Longer runs cannot fit, and BigInt takes more than linear time to find that out.
  if (digits === undefined || digits.replace(/^0[xbo]?0*/i, "").length > 64) return undefined;
  const magnitude = BigInt(digits.replace(/^0(?=\d)/, "0o"));
  const limit = sign === "" ? 2n ** 64n : sign === "-" ? 2n ** 63n + 1n : 2n ** 63n;
  return magnitude < limit ? narrowInteger(sign === "-" ? -magnitude : magnitude) : undefined;
}

/** The float that a plain scalar spells. Digits that overflow are no number, but `.inf` and `.nan` are. */
export function readFloat(text: string): number | undefined {
  const notFinite = NOT_FINITE.exec(text);
  if (notFinite) return notFinite[1] === undefined ? NaN : Number(`${notFinite[1]}Infinity`);
  // After a leading dot, an underscore counts only between two digits.
  const digits = text.startsWith(".") ? text.replace(/(?<=\d)_(?=\d)/g, "") : text.replace(/(?!^)_/g, "");
  const float = FLOAT.test(digits) ? Number(digits) : NaN;
  return Number.isFinite(float) ? float : undefined;
}

/** Go's shortest `%g`: the exponent has two digits, and shows below 1e-4 and from 1e6 on. */
export function formatFloat(float: number): string {
  if (Number.isNaN(float)) return ".nan";
  if (!Number.isFinite(float)) return float > 0 ? ".inf" : "-.inf";
  if (Object.is(float, -0)) return "-0";
  const isModerate = float === 0 || (Math.abs(float) >= 1e-4 && Math.abs(float) < 1e6);
  return isModerate ? String(float) : float.toExponential().replace(/(?<=e[+-])\d$/, "0$&");
}

/**
 * Helm names a float key by the fewest digits that tell it apart in single precision. See `convertToJSONableObject` in
 * https://github.com/kubernetes-sigs/yaml/blob/v1.6.0/yaml.go
 */
export function formatFloatKey(float: number): string {
  const single = Math.fround(float);
  for (let digits = 1; digits <= 9 && single !== 0; digits++) {
    const rounded = Number(single.toPrecision(digits));
    if (Math.fround(rounded) === single) return formatFloat(rounded);
  }
  return formatFloat(single);
}
