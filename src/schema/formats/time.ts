import { parseDate } from "../../cel/runtime/time.js";

/** Kubernetes takes any character for the decimal point, any offset, and anything after a second `T`. */
export function isDateTime(text: string): boolean {
  const [date = "", time = ""] = text.toLowerCase().split("t", 2);
  return parseDate(date) !== undefined && /^([01]\d|2[0-3]):[0-5]\d:[0-5]\d([^\n]\d+)?(z|[+-]\d\d:\d\d)$/u.test(time);
}
