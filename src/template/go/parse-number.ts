const INTEGER = /^([+-]?)(0[xX](?:_?[\da-fA-F])+|0[oO]?(?:_?[0-7])+|0[bB](?:_?[01])+|[1-9](?:_?\d)*|0)$/;
const DIGITS = String.raw`\d(?:_?\d)*`;
const DECIMAL = new RegExp(String.raw`^[+-]?(?:${DIGITS}(?:\.(?:${DIGITS})?)?|\.${DIGITS})(?:e[+-]?${DIGITS})?$`, "i");
const HEXADECIMAL = /^([+-]?)0x(?=\.?[\da-f_])([\da-f_]*)(?:\.([\da-f_]*))?p([+-]?\d(?:_?\d)*)$/i;
/** Longer text is no number that anyone wrote, and would be slow to read. */
const MAX_LENGTH = 1000;

/**
 * An integer as Go source spells it, in any base. The caller checks its range.
 * https://go.dev/ref/spec#Integer_literals
 */
export function parseGoInteger(text: string): bigint | undefined {
  const [, sign, digits] = (text.length <= MAX_LENGTH && INTEGER.exec(text)) || [];
  if (digits === undefined) return undefined;
  const magnitude = BigInt(digits.replaceAll("_", "").replace(/^0(?=\d)/, "0o"));
  return sign === "-" ? -magnitude : magnitude;
}

/** Go's `strconv.ParseFloat`, for which a number out of range is an error. */
export function parseGoFloat(text: string): number | undefined {
  if (text.length > MAX_LENGTH) return undefined;
  if (/^[+-]?inf(?:inity)?$/i.test(text)) return text.startsWith("-") ? -Infinity : Infinity;
  if (/^nan$/i.test(text)) return NaN;
  let value = DECIMAL.test(text) ? Number(text.replaceAll("_", "")) : NaN;
  if (HEXADECIMAL.test(text)) {
    const [, sign, whole, fraction = "", exponent] = HEXADECIMAL.exec(text.replaceAll("_", "")) ?? [];
    value = parseInt(`${sign}${whole}${fraction}`, 16) * 2 ** (Number(exponent) - 4 * fraction.length);
  }
  return Number.isFinite(value) ? value : undefined;
}
