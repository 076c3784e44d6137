// `"%s".format([x])` as version 2 of CEL's strings extension has it, which is the one that Kubernetes loads:
// https://github.com/google/cel-go/blob/v0.26.0/ext/formatting.go

import { bytesOf, textOfBytes } from "../../host/index.js";
import { goQuote } from "../../go/quote.js";
import { compareStrings } from "../../values/value.js";
import { scanCost } from "../cost/model.js";
import { fail } from "../errors.js";
import { List, CelMap } from "../runtime/collections.js";
import { Duration, Timestamp } from "../runtime/time.js";
import { numberIn, typeNameOf, TypeValue, type Datum } from "../runtime/value.js";
import { childrenOf, type Expression } from "../syntax/ast.js";
import { DYN, listOf, ORDERED, STRING } from "../types.js";
import { decodeUtf8 } from "./conversions.js";
import { formatDouble, formatFixed, formatSeconds } from "../../go/numbers.js";
import { func, method, type Overload, type Typed } from "./overload.js";

/** No double has more decimals than this. */
const MAX_PRECISION = 1100;

interface Verb {
  /** The names of the types that it takes. */
  readonly takes: readonly string[];
  readonly write: (value: Datum, precision: number) => string;
}

const inBase = (base: number) => (value: Datum) => (numberIn(value) ?? Number(value)).toString(base);
const hex = (value: Datum): string =>
  typeof value === "string" || value instanceof Uint8Array
    ? textOfBytes(typeof value === "string" ? bytesOf(value) : value, "hex")
    : inBase(16)(value);

const VERBS = new Map<string, Verb>([
  ["s", { takes: [...ORDERED.map(({ name }) => name), "list", "map", "null_type", "type"], write: plain }],
  ["d", { takes: ["int", "uint"], write: inBase(10) }],
  ["b", { takes: ["int", "uint", "bool"], write: inBase(2) }],
  ["o", { takes: ["int", "uint"], write: inBase(8) }],
  ["x", { takes: ["int", "uint", "string", "bytes"], write: hex }],
  ["X", { takes: ["int", "uint", "string", "bytes"], write: (value) => hex(value).toUpperCase() }],
  ["f", { takes: ["double", "string"], write: (value, precision) => localized(value, precision, grouped) }],
  ["e", { takes: ["double", "string"], write: (value, width) => localized(value, 6, scientific).padStart(width) }],
]);

const MAP_KEYS = { takes: ["string", "bool", "int", "uint"] };

/** Kubernetes prints `%f` and `%e` for the locale en-US. */
function localized(value: Datum, precision: number, write: (value: number, precision: number) => string): string {
  if (typeof value === "string" && !/^(NaN|-?Infinity)$/.test(value))
    fail("only doubles can be formatted with decimals");
  const number = Number(value);
  return Number.isFinite(number) ? write(number, precision) : String(number).replace("Infinity", "∞");
}

function grouped(value: number, precision: number): string {
  return formatFixed(value, precision).replace(/\d+/, (whole) => whole.replace(/\B(?=(\d{3})+$)/g, ","));
}

function scientific(value: number, precision: number): string {
  const [mantissa, exponent = ""] = value.toExponential(precision).split("e");
  const raised = exponent
    .slice(1)
    .padStart(2, "0")
    .replace(/\d/g, (digit) => "⁰¹²³⁴⁵⁶⁷⁸⁹".charAt(Number(digit)));
  return `${mantissa}×10${exponent.startsWith("-") ? "⁻" : ""}${raised}`;
}

function plain(value: Datum): string {
  if (typeof value === "number") return formatDouble(value);
  if (typeof value !== "object" || value === null || value instanceof Timestamp) return String(value);
  if (value instanceof Uint8Array) return decodeUtf8(value);
  if (value instanceof Duration) return formatSeconds(value);
  if (value instanceof TypeValue) return value.name;
  if (value instanceof List) return `[${value.items().map(nested).join(", ")}]`;
  if (value instanceof CelMap) {
    for (const key of value.keys()) assertTakes(MAP_KEYS, typeNameOf(key));
    const entries = value.keys().map((key) => `${nested(key)}:${nested(value.get(key))}`);
    return `{${entries.sort(compareStrings).join(", ")}}`;
  }
  return String(numberIn(value) ?? fail(`no formatting function for ${value.typeName}`));
}

/** A value inside a list or a map, which is written much as it would be in an expression. */
function nested(value: Datum): string {
  if (typeof value === "string") return goQuote(value);
  if (typeof value === "number") return Number.isFinite(value) ? formatFixed(value, 6) : `"${formatDouble(value)}"`;
  if (value instanceof Uint8Array) return `b${goQuote(plain(value))}`;
  if (value instanceof Timestamp) return `timestamp("${plain(value)}")`;
  return value instanceof Duration ? `duration("${plain(value)}")` : plain(value);
}

/** Replaces each clause of a format with what `fill` gives for its argument. */
function expand<T>(
  format: string,
  args: readonly T[],
  fill: (arg: T, verb: Verb, precision: number) => string,
): string {
  let next = 0;
  return format.replace(/%%|%(?:\.(\d*))?([^]?)/g, (clause, digits: string | undefined, letter: string) => {
    if (clause === "%%") return "%";
    const arg = args[next++];
    if (arg === undefined) fail(`index ${next - 1} out of range`);
    const verb = VERBS.get(letter);
    if (verb === undefined || digits === "" || Number(digits) > MAX_PRECISION) {
      fail(`could not parse formatting clause: unrecognized formatting clause "${clause}"`);
    }
    return fill(arg, verb, Number(digits ?? 6));
  });
}

function assertTakes({ takes }: Pick<Verb, "takes">, type: string): void {
  if (!takes.includes(type)) fail(`error during formatting: the clause takes ${takes.join(", ")}, was given ${type}`);
}

function format(text: string, args: List): string {
  return expand(text, args.items(), (arg, verb, precision) => {
    assertTakes(verb, typeNameOf(arg));
    return verb.write(arg, precision);
  });
}

/** Checks a format that is written out against its arguments, when the rule is compiled. */
function inspectFormat([text, list]: readonly Expression[], analysis: Typed): void {
  if (text?.kind !== "literal" || typeof text.value !== "string" || list?.kind !== "list") return;
  const inspect = (arg: Expression, verb: Verb): void => {
    const type = analysis.typeOf(arg);
    if (type !== DYN) assertTakes(verb, type.name);
    if (arg.kind === "list" || arg.kind === "map") for (const part of childrenOf(arg)) inspect(part, verb);
  };
  let used = 0;
  expand(text.value, childrenOf(list), (arg, verb) => {
    inspect(arg, verb);
    return String(used++);
  });
  if (used < list.elements.length) {
    fail(`too many arguments supplied to string.format (expected ${used}, got ${list.elements.length})`);
  }
}

export function formatting(): Overload[] {
  return [
    method("format", [[STRING, listOf(DYN)], STRING], format, { cost: scanCost, inspect: inspectFormat }),
    func("strings.quote", [[STRING], STRING], (text) => `"${escapeControls(text)}"`, {
      cost: scanCost,
      size: (size) => size * 2 + 2,
    }),
  ];
}

/** The characters from 7 to 13 have letters. */
function escapeControls(text: string): string {
  return text.replace(/["\\]|\p{Cc}/gu, (character) => {
    const letter = "abtnvfr"[character.charCodeAt(0) - 7] ?? (/["\\]/.test(character) ? character : undefined);
    return letter === undefined ? character : `\\${letter}`;
  });
}
