import {
  BACKSLASH,
  CLOSE_BRACE,
  CLOSE_BRACKET,
  COLON,
  COMMA,
  DOUBLE_QUOTE,
  END,
  HASH,
  isBlank,
  isBreak,
  isSeparator,
  NAMED_ESCAPES,
  OPEN_BRACE,
  OPEN_BRACKET,
  QUESTION,
  SINGLE_QUOTE,
  TAB,
} from "./characters.js";
import type { Cursor } from "./cursor.js";
import type { ScalarNode } from "./node.js";

export const TAB_INDENT = "a tab cannot indent; use spaces";

/** Reads an unquoted scalar, and the space after it. */
export function readPlain(cursor: Cursor): ScalarNode {
  const { text } = cursor;
  const start = cursor.offset;
  let content = "";
  let gap = "";
  let end = start;
  for (;;) {
    const partStart = cursor.offset;
    const partEnd = skipPlainLine(cursor);
    if (partEnd === partStart) break;
    content = end === start ? text.slice(start, partEnd) : content + gap + text.slice(partStart, partEnd);
    end = partEnd;
    if (!isBreak(cursor.code())) break;
    gap = foldLines(cursor, cursor.indent);
    if ((!cursor.inFlow && cursor.column() <= cursor.indent) || cursor.atDocumentMarker()) break;
  }
  cursor.canStartBlock = cursor.lineStart > end;
  return cursor.scalar("plain", content, start, end);
}

/** Passes what this line adds to a plain scalar, and gives where that ends without its trailing blanks. */
function skipPlainLine(cursor: Cursor): number {
  const { text, inFlow } = cursor;
  let offset = cursor.offset;
  let end = offset;
  for (let code = text.charCodeAt(offset); code !== HASH;) {
    const wordStart = offset;
    while (!isSeparator(code)) {
      if (code === COLON ? isSeparator(text.charCodeAt(offset + 1)) : inFlow && endsPlainInFlow(code)) break;
      code = text.charCodeAt(++offset);
    }
    if (offset === wordStart) break;
    end = offset;
    if (!isBlank(code)) break;
    while (isBlank(code)) code = text.charCodeAt(++offset);
  }
  cursor.offset = offset;
  return end;
}

function endsPlainInFlow(code: number): boolean {
  if (code < OPEN_BRACKET) return code === COMMA || code === QUESTION;
  return code === OPEN_BRACKET || code === CLOSE_BRACKET || code === OPEN_BRACE || code === CLOSE_BRACE;
}

/** Passes the line break here and the space after it. One break reads as a space, and each further one as itself. */
function foldLines(cursor: Cursor, indent: number): string {
  const first = cursor.readBreak();
  const others = readEmptyLines(cursor, indent);
  if (first !== "\n") return first + others;
  return others === "" ? " " : others;
}

function readEmptyLines(cursor: Cursor, indent: number): string {
  const { text } = cursor;
  for (let breaks = ""; ; breaks += cursor.readBreak()) {
    let offset = cursor.offset;
    let code = text.charCodeAt(offset);
    for (; isBlank(code); code = text.charCodeAt(++offset)) {
      if (code === TAB && offset - cursor.lineStart <= indent) throw cursor.error(TAB_INDENT, offset);
    }
    cursor.offset = offset;
    if (!isBreak(code)) return breaks;
  }
}

/** Reads a scalar in single or double quotes. Its lines may be indented in any way. */
export function readQuoted(cursor: Cursor): ScalarNode {
  const { text } = cursor;
  const start = cursor.offset++;
  const quote = text.charCodeAt(start);
  const escape = quote === DOUBLE_QUOTE ? BACKSLASH : quote;
  let content = "";
  for (;;) {
    const partStart = cursor.offset;
    let offset = partStart;
    let code = text.charCodeAt(offset);
    if (cursor.atDocumentMarker()) code = END;
    while (code !== quote && code !== escape && code !== END && !isBreak(code)) code = text.charCodeAt(++offset);
    if (code === END) throw cursor.error("this quote is never closed", start);
    cursor.offset = offset;
    if (isBreak(code)) {
      while (offset > partStart && isBlank(text.charCodeAt(offset - 1))) offset--;
      content += text.slice(partStart, offset) + foldLines(cursor, -1);
      continue;
    }
    content += text.slice(partStart, offset);
    cursor.offset++;
    if (code === BACKSLASH) {
      content += readEscape(cursor);
    } else if (code === SINGLE_QUOTE && cursor.code() === SINGLE_QUOTE) {
      content += "'";
      cursor.offset++;
    } else {
      return cursor.scalar(quote === DOUBLE_QUOTE ? "double" : "single", content, start, cursor.offset);
    }
  }
}

const HEX_DIGITS_AFTER: Readonly<Record<string, number>> = { x: 2, u: 4, U: 8 };

/** Reads what follows a backslash. */
function readEscape(cursor: Cursor): string {
  if (isBreak(cursor.code())) {
    cursor.readBreak();
    return readEmptyLines(cursor, -1);
  }
  const backslash = cursor.offset - 1;
  const letter = cursor.text.charAt(cursor.offset++);
  const named = " \t'".includes(letter) ? letter : NAMED_ESCAPES.get(letter);
  if (named !== undefined) return named;
  const digits = cursor.text.slice(cursor.offset, (cursor.offset += HEX_DIGITS_AFTER[letter] ?? 0));
  const point = /^[\da-f]+$/i.test(digits) ? parseInt(digits, 16) : Infinity;
  if (point > 0x10ffff || (point >= 0xd800 && point <= 0xdfff)) {
    throw cursor.error("not a valid escape; double the backslash or use single quotes", backslash);
  }
  return String.fromCodePoint(point);
}
