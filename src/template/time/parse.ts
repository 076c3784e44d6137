import { SECOND } from "../../go/duration.js";
import { midnight, MONTHS, splitLayout, WEEKDAYS } from "./layout.js";
import { Time } from "./time.js";
import { UTC } from "./zone.js";

type TimeField =
  "year" | "month" | "day" | "yearDay" | "hour" | "minute" | "second" | "fraction" | "isPm" | "offset" | "weekday";

/** What an element of a layout matches, the field that it sets, and how. NaN is a value out of range. */
type Reader = [RegExp, TimeField, (text: string) => number];

const within = (lowest: number, highest: number) => (text: string) =>
  Number(text) >= lowest && Number(text) <= highest ? Number(text) : NaN;

function names(all: string[], length: number | undefined, field: TimeField): Reader {
  const spelled = all.map((name) => name.slice(0, length).toLowerCase());
  return [new RegExp(`^(?:${spelled.join("|")})`, "i"), field, (text) => spelled.indexOf(text.toLowerCase()) + 1];
}

const ONE_OR_TWO = /^\d\d?/;
const TWO = /^\d\d/;
const READERS: Record<string, Reader> = {
  2006: [/^\d{4}/, "year", Number],
  "06": [TWO, "year", (text) => Number(text) + (Number(text) >= 69 ? 1900 : 2000)],
  January: names(MONTHS, undefined, "month"),
  Jan: names(MONTHS, 3, "month"),
  Monday: names(WEEKDAYS, undefined, "weekday"),
  Mon: names(WEEKDAYS, 3, "weekday"),
  1: [ONE_OR_TWO, "month", within(1, 12)],
  "01": [TWO, "month", within(1, 12)],
  2: [ONE_OR_TWO, "day", Number],
  _2: [/^ ?\d\d?/, "day", Number],
  "02": [TWO, "day", Number],
  __2: [/^ {0,2}\d{1,3}/, "yearDay", within(1, 366)],
  "002": [/^\d{3}/, "yearDay", within(1, 366)],
  15: [ONE_OR_TWO, "hour", within(0, 23)],
  3: [ONE_OR_TWO, "hour", within(0, 12)],
  "03": [TWO, "hour", within(0, 12)],
  4: [ONE_OR_TWO, "minute", within(0, 59)],
  "04": [TWO, "minute", within(0, 59)],
  5: [ONE_OR_TWO, "second", within(0, 59)],
  "05": [TWO, "second", within(0, 59)],
  PM: [/^[AP]M/, "isPm", (text) => Number(text === "PM")],
  pm: [/^[ap]m/, "isPm", (text) => Number(text === "pm")],
};
const ZONE_NAME = /^(?:UTC|ChST|MeST|GMT(?:[+-]\d\d?)?|[+-]\d\d?(?!\d)|(?:WITA|[A-Z]{3,4}T|[A-Z]{3})(?![A-Z]))/;

const readFraction = (text: string): number => Number(text.slice(1, 10).padEnd(9, "0"));

function readOffset(text: string): number {
  const [hours = 0, minutes = 0, seconds = 0] = text.match(/\d\d/g)?.map(Number) ?? [];
  return hours > 24 || minutes > 60 || seconds > 60
    ? NaN
    : (text.startsWith("-") ? -1 : 1) * (3600 * hours + 60 * minutes + seconds);
}

function readerOf(element: string): Reader {
  if (/^[.,]/.test(element)) {
    return [
      new RegExp(element.endsWith("9") ? "^(?:[.,]\\d+)?" : `^[.,]\\d{${element.length - 1}}`),
      "fraction",
      readFraction,
    ];
  }
  const digits = element.slice(1).replace(/\d/g, "\\d");
  return (
    READERS[element] ?? [new RegExp(`^(?:${element.startsWith("Z") ? "Z|" : ""}[+-]${digits})`), "offset", readOffset]
  );
}

/** https://pkg.go.dev/time#Parse, or nothing if the text does not fit. */
export function parseTime(layout: string, text: string): Time | undefined {
  const fields: Partial<Record<TimeField, number>> = {};
  const pieces = splitLayout(layout);
  let rest = text;
  let zoneName: string | undefined;
  const take = (pattern: RegExp): string | undefined => {
    const taken = pattern.exec(rest)?.[0];
    rest = rest.slice(taken?.length ?? 0);
    return taken;
  };
  for (const [i, piece] of pieces.entries()) {
    if (i % 2 === 0) {
      for (const [literal] of piece.matchAll(/ +|[^ ]+/g)) {
        // Any run of spaces in the layout matches any in the text, or the text's end.
        if (literal.startsWith(" ")) {
          if (take(/^(?: +|$)/) === undefined) return undefined;
        } else {
          if (!rest.startsWith(literal)) return undefined;
          rest = rest.slice(literal.length);
        }
      }
    } else if (piece === "MST") {
      zoneName = take(ZONE_NAME);
      if (zoneName === undefined) return undefined;
    } else {
      const [pattern, field, read] = readerOf(piece);
      const taken = take(pattern);
      if (taken === undefined) return undefined;
      fields[field] = read(taken);
      if (Number.isNaN(fields[field])) return undefined;
      // Seconds may have a fraction that the layout does not show.
      if (field === "second" && !/^[.,]/.test(pieces[i + 2] ?? ""))
        fields.fraction = readFraction(take(/^[.,]\d+/) ?? "");
    }
  }
  return rest === "" ? assembleTime(fields, zoneName) : undefined;
}

function assembleTime(fields: Partial<Record<TimeField, number>>, zoneName: string | undefined): Time | undefined {
  const { year = 0, month, day, yearDay, minute = 0, second = 0, fraction = 0, isPm, offset = 0 } = fields;
  let { hour = 0 } = fields;
  if (isPm !== undefined && hour <= 12) hour = (hour % 12) + 12 * isPm;
  const date = yearDay === undefined ? midnight(year, month ?? 1, day ?? 1) : midnight(year, 1, yearDay);
  const actual = [date.getUTCFullYear(), date.getUTCMonth() + 1, date.getUTCDate()];
  if ([year, month, day].some((given, i) => given !== undefined && given !== actual[i])) return undefined;
  const seconds = date.getTime() / 1000 + 3600 * hour + 60 * minute + second - offset;
  const zone = offset === 0 && zoneName === undefined ? UTC : { name: zoneName ?? "", offset };
  return new Time(BigInt(seconds) * SECOND + BigInt(fraction), zone);
}
