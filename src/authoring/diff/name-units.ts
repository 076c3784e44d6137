import type { SchemaNode } from "../../schema/types.js";
import { isSameFamily, isUnit, type Unit } from "../../apimachinery/units.js";

/** The words that names use for each unit. Those on the left that are not `UNITS` cannot be converted by a rule. */
const WORDS: Record<string, string[]> = {
  ns: ["ns", "nanos", "nanoseconds"],
  us: ["us", "usec", "micros", "microseconds"],
  ms: ["ms", "msec", "msecs", "millis", "milliseconds"],
  s: ["s", "sec", "secs", "second", "seconds"],
  m: ["min", "mins", "minute", "minutes"],
  h: ["h", "hr", "hrs", "hour", "hours"],
  days: ["day", "days"],
  weeks: ["week", "weeks"],
  months: ["month", "months"],
  years: ["year", "years"],
  bytes: ["byte", "bytes"],
  Ki: ["k", "ki", "kb", "kib", "kilobytes", "kibibytes"],
  Mi: ["mi", "mb", "mib", "megabytes", "mebibytes"],
  Gi: ["g", "gi", "gb", "gib", "gigabytes", "gibibytes"],
  Ti: ["ti", "tb", "tib", "terabytes", "tebibytes"],
  milli: ["milli", "millicores", "millicpu"],
  cores: ["cores"],
  percent: ["pct", "percent", "percentage"],
  ratio: ["ratio", "fraction"],
  bps: ["bps"],
  kbps: ["kbps"],
  mbps: ["mbps"],
  gbps: ["gbps"],
};

const UNIT_OF_WORD = new Map(Object.entries(WORDS).flatMap(([unit, words]) => words.map((word) => [word, unit])));

/** Splits `memoryMiB` into the stem `memory` and the unit `Mi`. A short word counts only at the end: `minReplicas`. */
export function splitUnit(name: string): { stem: string; unit: string | undefined } {
  const words = name
    .replace(/([KMGT])iB(?![a-z])/g, "$1ib")
    .split(/[-_. ]|(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})/)
    .map((word) => word.toLowerCase());
  const index = words.findLastIndex((word, i) => UNIT_OF_WORD.has(word) && (i === words.length - 1 || word.length > 3));
  if (index < 0) return { stem: words.join(""), unit: undefined };
  // `timeoutInSeconds` has the stem of `timeout`.
  const stem = words.filter((word, i) => i !== index && !(i === index - 1 && word === "in"));
  return { stem: stem.join(""), unit: UNIT_OF_WORD.get(words[index] ?? "") };
}

interface NamedNode {
  keys: readonly string[];
  node: SchemaNode;
}

/** What it means that the names of two fields speak of different units. */
export type UnitChange =
  | { kind: "convertible"; units: [Unit, Unit] }
  /** Only one name has a unit, and the other field may well have had the same. */
  | { kind: "unknown" }
  | { kind: "inconvertible" };

export function unitChange(from: NamedNode, to: NamedNode): UnitChange | undefined {
  const [left, right] = [from, to].map(({ keys }) => keys.map((key) => splitUnit(key).unit).findLast(Boolean));
  if (left === right) return undefined;
  const before = left ?? textUnit(from.node, { beside: to.node, unit: right });
  const after = right ?? textUnit(to.node, { beside: from.node, unit: left });
  if (before === undefined || after === undefined) return { kind: "unknown" };
  const areScalars = [from, to].every(({ node }) => isNumeric(node) || isText(node));
  if (areScalars && isUnit(before) && isUnit(after) && isSameFamily(before, after)) {
    return { kind: "convertible", units: [before, after] };
  }
  return { kind: "inconvertible" };
}

const isNumeric = ({ type }: SchemaNode): boolean => type === "integer" || type === "number";
const isText = ({ type }: SchemaNode): boolean => type === "string" || type === "int-or-string";

/** A text that stands for a number of some unit spells out its own, as `timeout: 5m` does for `timeoutSeconds`. */
function textUnit(node: SchemaNode, other: { beside: SchemaNode; unit: string | undefined }): Unit | undefined {
  if (!isText(node) || !isNumeric(other.beside)) return undefined;
  return isUnit(other.unit) && isSameFamily(other.unit, "duration") ? "duration" : "quantity";
}
