// The verbs of https://pkg.go.dev/fmt for numbers and strings, as in https://go.dev/src/fmt/format.go.

import { goQuote, hex, isPrintable } from "../../go/quote.js";
import { toBytes } from "./bytes.js";
import { formatBits, formatMagnitude } from "./float.js";

/** One `%` directive. The functions here give `undefined` for a verb that does not suit their type. */
export interface Directive {
  verb: string;
  /** Any of `+-# 0`. */
  flags: string;
  width?: number | undefined;
  precision?: number | undefined;
}

export function pad(text: string, { flags, width }: Directive): string {
  if (width === undefined) return text;
  const missing = Math.max(0, width - [...text.slice(0, 2 * width)].length);
  return flags.includes("-") ? text + " ".repeat(missing) : (flags.includes("0") ? "0" : " ").repeat(missing) + text;
}

const padWithSpaces = (text: string, directive: Directive): string =>
  pad(text, { ...directive, flags: directive.flags.replaceAll("0", "") });

const padsWithZeros = ({ flags }: Directive): boolean => flags.includes("0") && !flags.includes("-");

function signOf(isNegative: boolean, { verb, flags }: Directive): string {
  if (isNegative) return "-";
  if (flags.includes("+") && verb !== "v") return "+";
  return flags.includes(" ") ? " " : "";
}

const BASES: Record<string, number> = { v: 10, d: 10, b: 2, o: 8, O: 8, x: 16, X: 16 };

export function formatInteger(value: number | bigint, directive: Directive): string | undefined {
  const { verb, flags, width, precision } = directive;
  const base = BASES[verb];
  if (base === undefined) return formatCharacter(value, directive);
  if (precision === 0 && value === 0) return padWithSpaces("", directive);
  const sign = signOf(value < 0, directive);
  const length = precision ?? (padsWithZeros(directive) ? (width ?? 0) - sign.length : 0);
  let digits = (value < 0 ? -value : value).toString(base).padStart(length, "0");
  if (flags.includes("#") && base === 8 && !digits.startsWith("0")) digits = `0${digits}`;
  if (flags.includes("#") && (base === 2 || base === 16)) digits = `0${verb}${digits}`;
  if (verb === "O") digits = `0o${digits}`;
  return padWithSpaces(sign + (verb === "X" ? digits.toUpperCase() : digits), directive);
}

function formatCharacter(value: number | bigint, directive: Directive): string | undefined {
  const { verb, flags, precision = 0 } = directive;
  const isValid = value >= 0 && value <= 0x10ffff && (value < 0xd800 || value > 0xdfff);
  const char = isValid ? String.fromCodePoint(Number(value)) : "\ufffd";
  if (verb === "c") return pad(char, directive);
  if (verb === "q") return pad(goQuote(char, { mark: "'", asciiOnly: flags.includes("+") }), directive);
  if (verb !== "U") return undefined;
  const code = BigInt.asUintN(64, BigInt(value)).toString(16).toUpperCase().padStart(Math.max(precision, 4), "0");
  return padWithSpaces(
    `U+${code}${flags.includes("#") && isValid && isPrintable(char) ? ` '${char}'` : ""}`,
    directive,
  );
}

export function formatFloatVerb(value: number, directive: Directive): string | undefined {
  const { verb, flags, width = 0, precision } = directive;
  if (!/^[vbeEfFgGxX]$/.test(verb)) return undefined;
  const sign = signOf(value < 0 || Object.is(value, -0), directive);
  if (!Number.isFinite(value))
    return padWithSpaces(Number.isNaN(value) ? `${sign}NaN` : `${sign || "+"}Inf`, directive);
  const style = verb.toLowerCase();
  let digits =
    style === "b" || style === "x"
      ? formatBits(Math.abs(value), style, precision)
      : formatMagnitude(Math.abs(value), style === "e" || style === "f" ? style : "g", precision);
  if (flags.includes("#") && verb !== "v" && verb !== "b") {
    digits = keepPoint(digits, style === "g" || verb === "x" ? (precision ?? 6) : 0);
  }
  if (verb !== style) digits = digits.toUpperCase();
  return padsWithZeros(directive) ? sign + digits.padStart(width - sign.length, "0") : pad(sign + digits, directive);
}

/** The `#` flag: always a point, and zeros up to a number of significant digits. */
function keepPoint(text: string, significant: number): string {
  const split = text.search(text.startsWith("0x") ? /p/ : /e|$/);
  const mantissa = text.slice(0, split);
  const present = mantissa === "0" ? 1 : mantissa.replace(".", "").replace(/^0+/, "").length;
  const zeros = "0".repeat(Math.max(0, significant - present));
  return `${mantissa}${mantissa.includes(".") ? "" : "."}${zeros}${text.slice(split)}`;
}

export function formatString(value: string, directive: Directive): string | undefined {
  const { verb, flags, precision } = directive;
  if (verb === "x" || verb === "X") {
    const prefix = flags.includes("#") ? "0x" : "";
    const pairs = Array.from(toBytes(value).subarray(0, precision), (byte) => hex(byte, 2));
    const text = pairs.length === 0 ? "" : prefix + pairs.join(flags.includes(" ") ? ` ${prefix}` : "");
    return pad(verb === "X" ? text.toUpperCase() : text, directive);
  }
  const text = precision === undefined ? value : [...value.slice(0, 2 * precision)].slice(0, precision).join("");
  if (verb === "v" || verb === "s") return pad(verb === "v" && flags.includes("#") ? goQuote(text) : text, directive);
  if (verb !== "q") return undefined;
  // `%#q` uses backquotes where it can: https://pkg.go.dev/strconv#CanBackquote
  const isRaw = flags.includes("#") && !/[^\t -_a-~\x80-\ud7ff\ue000-\ufefe\uff00-\u{10ffff}]/u.test(text);
  return pad(isRaw ? `\`${text}\`` : goQuote(text, { asciiOnly: flags.includes("+") }), directive);
}
