import { END, HASH, isBlank, isBreak, PIPE, SPACE, TAB } from "./characters.js";
import type { Cursor } from "./cursor.js";
import type { ScalarNode } from "./node.js";
import { TAB_INDENT } from "./scalars.js";

const HEADER = /(?:[+-][1-9]?|[1-9][+-]?)?/y;

/** Reads a `|` or `>` scalar, and the indentation of the line after it. */
export function readBlockScalar(cursor: Cursor): ScalarNode {
  const start = cursor.offset;
  const isLiteral = cursor.code() === PIPE;
  const header = readHeader(cursor);
  let end = start + 1 + header.length;
  const step = Math.abs(parseInt(header, 10));
  const statedIndent = step > 0 ? Math.max(cursor.indent, 0) + step : undefined;
  const leading = readEmptyLines(cursor, statedIndent ?? Infinity);
  const indent = statedIndent ?? Math.max(leading.widest, cursor.indent + 1, 1);

  let content = "";
  let lineBreak = "";
  let emptyLines = leading.breaks;
  let wasIndented = false;
  while (cursor.column() === indent && cursor.code() !== END) {
    const isIndented = isBlank(cursor.code());
    const folds = !isLiteral && lineBreak === "\n" && !wasIndented && !isIndented;
    content += folds ? emptyLines || " " : lineBreak + emptyLines;
    wasIndented = isIndented;
    const lineOffset = cursor.offset;
    cursor.skipToLineEnd();
    end = cursor.offset;
    content += cursor.text.slice(lineOffset, end);
    lineBreak = cursor.code() === END ? "" : cursor.readBreak();
    emptyLines = readEmptyLines(cursor, indent).breaks;
  }
  if (!header.includes("-")) content += lineBreak;
  if (header.includes("+")) content += emptyLines;
  cursor.canStartBlock = true;
  return cursor.scalar(isLiteral ? "literal" : "folded", content, start, end);
}

/** Passes the first line and gives its indicators, such as `-` or `2+`. */
function readHeader(cursor: Cursor): string {
  const start = cursor.offset;
  HEADER.lastIndex = start + 1;
  const header = HEADER.exec(cursor.text)?.[0] ?? "";
  cursor.offset += 1 + header.length;
  while (isBlank(cursor.code())) cursor.offset++;
  if (cursor.code() === HASH) cursor.skipComment();
  if (isBreak(cursor.code())) cursor.readBreak();
  else if (cursor.code() !== END) {
    throw cursor.error('a block starts on the line after "|" or ">"; quote a text that starts with either', start);
  }
  return header;
}

/** Passes empty lines, and up to `indent` spaces of the next line. */
function readEmptyLines(cursor: Cursor, indent: number): { breaks: string; widest: number } {
  let widest = 0;
  for (let breaks = ""; ; breaks += cursor.readBreak()) {
    while (cursor.code() === SPACE && cursor.column() < indent) cursor.offset++;
    widest = Math.max(widest, cursor.column());
    if (cursor.code() === TAB && cursor.column() < indent) throw cursor.error(TAB_INDENT);
    if (!isBreak(cursor.code())) return { breaks, widest };
  }
}
