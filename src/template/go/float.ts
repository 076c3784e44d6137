/** The number 0.`digits` × 10^`point`. Zero has no digits. */
interface Decimal {
  digits: string;
  point: number;
}

function shortest(magnitude: number): Decimal {
  if (magnitude === 0) return { digits: "", point: 1 };
  const [mantissa = "", exponent] = magnitude.toExponential().split("e");
  return { digits: mantissa.replace(".", ""), point: Number(exponent) + 1 };
}

function exact(magnitude: number): Decimal {
  let scaled = magnitude;
  let doublings = 0;
  for (; !Number.isInteger(scaled); doublings++) scaled *= 2;
  const digits = (BigInt(scaled) * 5n ** BigInt(doublings)).toString();
  return { digits, point: digits.length - doublings };
}

/** Keeps `count` digits. A tie goes to the even digit, where JavaScript's `toFixed` would round up. */
function round({ digits, point }: Decimal, count: number): Decimal {
  if (count < 0) return { digits: "", point };
  const kept = digits.slice(0, count);
  const dropped = digits.slice(count).replace(/0+$/, "");
  const isUp = dropped === "5" ? /[13579]$/.test(kept) : dropped > "5";
  const rounded = isUp ? (BigInt(kept) + 1n).toString() : kept;
  return { digits: rounded.replace(/0+$/, ""), point: point + rounded.length - kept.length };
}

function scientific({ digits, point }: Decimal, decimals: number): string {
  const padded = digits.padEnd(decimals + 1, "0");
  const exponent = `${point < 1 ? "-" : "+"}${String(Math.abs(point - 1)).padStart(2, "0")}`;
  return `${padded.charAt(0)}${decimals > 0 ? "." : ""}${padded.slice(1)}e${exponent}`;
}

function fixed({ digits, point }: Decimal, decimals: number): string {
  const whole = point > 0 ? digits.slice(0, point).padEnd(point, "0") : "0";
  const fraction = point < 0 ? "0".repeat(-point) + digits : digits.slice(point);
  return decimals > 0 ? `${whole}.${fraction.padEnd(decimals, "0").slice(0, decimals)}` : whole;
}

/** Go's `strconv.FormatFloat` for a finite magnitude. Without a precision, `g` has the fewest digits that read back. */
export function formatMagnitude(magnitude: number, style: "e" | "f" | "g", precision?: number): string {
  if (style !== "g") {
    const decimals = precision ?? 6;
    const all = exact(magnitude);
    if (style === "e") return scientific(round(all, decimals + 1), decimals);
    return fixed(round(all, all.point + decimals), decimals);
  }
  const significant = precision === undefined ? undefined : Math.max(precision, 1);
  const decimal = significant === undefined ? shortest(magnitude) : round(exact(magnitude), significant);
  const { digits, point } = decimal;
  if (point < -3 || point > (significant ?? 6)) return scientific(decimal, digits.length - 1);
  return fixed(decimal, Math.max(digits.length - point, 0));
}

/** The `%b` and `%x` forms, which show a float's bits. */
export function formatBits(magnitude: number, style: "b" | "x", precision?: number): string {
  const bits = new BigUint64Array(Float64Array.of(magnitude).buffer)[0] ?? 0n;
  const biased = Number(bits >> 52n);
  const mantissa = (bits & (2n ** 52n - 1n)) + (biased === 0 ? 0n : 2n ** 52n);
  let exponent = Math.max(biased, 1) - 1023;
  if (style === "b") return `${mantissa}p${exponent < 52 ? "" : "+"}${exponent - 52}`;
  let scaled = Number(mantissa);
  for (; scaled > 0 && scaled < 2 ** 52; exponent--) scaled *= 2;
  if (precision !== undefined && precision < 13) {
    const unit = 2 ** (52 - 4 * precision);
    const nearest = Math.round(scaled / unit);
    scaled = (nearest - scaled / unit === 0.5 && nearest % 2 === 1 ? nearest - 1 : nearest) * unit;
    if (scaled === 2 ** 53) [scaled, exponent] = [2 ** 52, exponent + 1];
  }
  if (scaled === 0) exponent = 0;
  const digits = scaled.toString(16);
  const fraction = digits
    .slice(1)
    .replace(/0+$/, "")
    .padEnd(precision ?? 0, "0");
  const power = `${exponent < 0 ? "-" : "+"}${String(Math.abs(exponent)).padStart(2, "0")}`;
  return `0x${digits.charAt(0)}${fraction === "" ? "" : "."}${fraction}p${power}`;
}
