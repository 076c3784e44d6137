export function isDate(text: string): boolean {
  if (!/^\d{4}-\d\d-\d\d$/.test(text)) return false;
  const date = new Date(text);
  return !Number.isNaN(date.getTime()) && date.toISOString().startsWith(text);
}

/** Kubernetes takes any character for the decimal point, any offset, and anything after a second `T`. */
export function isDateTime(text: string): boolean {
  const [date = "", time = ""] = text.toLowerCase().split("t", 2);
  return isDate(date) && /^([01]\d|2[0-3]):[0-5]\d:[0-5]\d([^\n]\d+)?(z|[+-]\d\d:\d\d)$/u.test(time);
}

const UNIT = /^(ns|us|µs|ms|s|m|h|hr|d|w|wk)$|^(nano|micro|milli|sec|min|hour|day|week)/;
const NANOSECONDS: Readonly<Record<string, number>> = { ns: 1, ms: 1e6, s: 1e9, m: 6e10, h: 3.6e12 };

/** A duration of Go, such as `1h30m`, or any text in which a number is followed by a unit, such as `3 days`. */
export function isDuration(text: string): boolean {
  if (isGoDuration(text)) return true;
  const amounts = [...text.matchAll(/(?<!\d)(\d+)[\t\n\f\r ]*([A-Za-zµ]+)/g)];
  const fits = (digits = ""): boolean => Number(digits) < 1e19 && BigInt(digits) < 2n ** 63n;
  return (
    amounts.every(([, digits]) => fits(digits)) && amounts.some(([, , unit = ""]) => UNIT.test(unit.toLowerCase()))
  );
}

function isGoDuration(text: string): boolean {
  const unsigned = text.replace(/^[+-]/, "");
  let length = 0;
  let total = 0;
  for (const [term, amount, unit = ""] of unsigned.matchAll(/(\d+(?:\.\d*)?|\.\d+)(ns|[uµμ]s|ms|s|m|h)/gy)) {
    length += term.length;
    total += Number(amount) * (NANOSECONDS[unit] ?? 1e3);
  }
  return unsigned === "0" || (length > 0 && length === unsigned.length && total < 2 ** 63);
}
