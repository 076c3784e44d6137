export const MONTHS = "January February March April May June July August September October November December".split(
  " ",
);
export const WEEKDAYS = "Sunday Monday Tuesday Wednesday Thursday Friday Saturday".split(" ");

const ELEMENT =
  /(January|Jan(?![a-z])|Monday|Mon(?![a-z])|MST|002|0[1-6]|15|2006|__2|_2(?!006)|[1-5]|PM|pm|[-Z]07(?:0000|:00:00|00|:00)?|[.,](?:0+|9+)(?!\d))/;

/**
 * Splits a layout, which shows how Go's reference time looks: https://pkg.go.dev/time#Layout. The odd items are its
 * elements and the even ones text, so `15:04` gives `["", "15", ":", "04", ""]`.
 */
export const splitLayout = (layout: string): string[] => layout.split(ELEMENT);

/** Midnight UTC of a day. `Date.UTC` would take the years below 100 for 1900 and on. */
export function midnight(year: number, month: number, day: number): Date {
  const date = new Date(0);
  date.setUTCFullYear(year, month - 1, day);
  return date;
}
