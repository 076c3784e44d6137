import { NAMED_ESCAPES } from "./characters.js";
import { resolvePlain } from "./resolve.js";
import { isTimestamp } from "./timestamp.js";

/** Where a string goes. */
export interface StringPosition {
  column: number;
  /** The indentation of any further lines. */
  indent: number;
  /** A line that is longer than this ends at its next space. */
  width: number;
  /** `toYamlPretty` lets a block hold tabs. */
  allowsTabs: boolean;
}

const WORD = /^[A-Za-z][\w./-]*$/;
const NEEDS_ESCAPE = /[^\t\n -~\xa0-\ud7ff\ue000-\ufefe\uff00-\ufffd]| [\n\u2028\u2029]/;
const CANNOT_BE_PLAIN = /^(?:---|\.\.\.|[ #,[\]{}&*!|>'"%@`]|[?-](?: |$))|:(?: |$)| #| $|[\u2028\u2029]/;
const BASE_60 = /^[-+]?\d[\d_]*(?::[0-5]?\d)+(?:\.[\d_]*)?$/;
const ESCAPED = /[^ !#-[\]-~\xa0-\u2027\u202a-\ud7ff\ue000-\ufefe\uff00-\ufffd]/gu;
const ESCAPE_LETTERS = new Map([...NAMED_ESCAPES].map(([letter, character]) => [character, letter]));

/** A string in the style that Helm picks for it. Only a block may end in a line break. */
export function writeString(text: string, place: StringPosition): string {
  if (WORD.test(text)) return resolvePlain(text) === text ? text : `"${text}"`;
  if (NEEDS_ESCAPE.test(text) || (text.includes("\t") && !canHoldTabs(text, place))) return doubleQuote(text, place);
  if (text.includes("\n")) return text.endsWith(" ") ? doubleQuote(text, place) : writeBlock(text, place.indent);
  if (resolvePlain(text) !== text || isTimestamp(text) || BASE_60.test(text)) return doubleQuote(text, place);
  if (!CANNOT_BE_PLAIN.test(text)) return fold(text, place, false);
  if (/[\u2028\u2029] /.test(text)) return doubleQuote(text, place);
  const quoted = `'${text.replaceAll("'", "''")}'`;
  const lines = quoted.split(/(?<=[\u2028\u2029])(?![\u2028\u2029]|'$)/);
  const rest = { ...place, column: place.indent };
  return lines.map((line, i) => fold(line, i === 0 ? place : rest, false)).join(" ".repeat(place.indent));
}

/** A tab that starts a block would be read as indentation. */
function canHoldTabs(text: string, place: StringPosition): boolean {
  return place.allowsTabs && text.includes("\n") && !text.startsWith("\t");
}

function writeBlock(text: string, indent: number): string {
  const statedIndent = /^[ \n\u2028\u2029]/.test(text) ? "2" : "";
  const ending = text.slice(-2);
  const chomping = /^[\n\u2028\u2029]+$/.test(ending) ? "+" : /[\n\u2028\u2029]$/.test(ending) ? "" : "-";
  return `|${statedIndent}${chomping}\n${text.replace(/^(?=.)/gm, " ".repeat(indent))}`;
}

function doubleQuote(text: string, place: StringPosition): string {
  // After a leading byte order mark, Helm escapes every character.
  return fold(`"${text.replace(text.startsWith("\ufeff") ? /./gsu : ESCAPED, escape)}"`, place, true);
}

function escape(character: string): string {
  const letter = ESCAPE_LETTERS.get(character);
  if (letter !== undefined) return `\\${letter}`;
  const point = character.codePointAt(0) ?? 0;
  // Half of a surrogate pair has no escape that can be read back.
  const hex = (point >= 0xd800 && point <= 0xdfff ? 0xfffd : point).toString(16).toUpperCase();
  if (point <= 0xff) return `\\x${hex.padStart(2, "0")}`;
  return point <= 0xffff ? `\\u${hex.padStart(4, "0")}` : `\\U${hex.padStart(8, "0")}`;
}

/** Breaks a written scalar at spaces. A space next to a quote stays, as does a run of them unless it can be escaped. */
function fold(written: string, { column, indent, width }: StringPosition, canEscape: boolean): string {
  if (column + written.length <= width) return written;
  const isQuoted = canEscape || written.startsWith("'");
  let folded = "";
  let start = 0;
  let startColumn = column;
  for (let i = written.indexOf(" "); i >= 0; i = written.indexOf(" ", i + 1)) {
    const isRun = written[i + 1] === " ";
    if (startColumn + i - start <= width || written[i - 1] === " " || (isRun && !canEscape)) continue;
    if (isQuoted && (i === 1 || i === written.length - 2)) continue;
    folded += `${written.slice(start, i)}\n${" ".repeat(indent)}${isRun ? "\\" : ""}`;
    start = i + 1;
    startColumn = isRun ? indent + 1 : indent;
  }
  return folded + written.slice(start);
}
