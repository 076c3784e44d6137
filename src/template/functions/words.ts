// Sprig takes these functions from goutils:
// https://github.com/Masterminds/goutils/blob/v1.1.1/stringutils.go
// https://github.com/Masterminds/goutils/blob/v1.1.1/wordutils.go

import { bytesOf } from "../../host/index.js";
import { asByteString, fromBytes } from "../go/bytes.js";
import { checkTextLength } from "../limits.js";
import { define, derived, type Builtins } from "./builtin.js";

/** Sprig counts bytes in all of these, so they work on a string with one character for each byte. */
const asText = (bytes: string): string => fromBytes(bytesOf(bytes, "latin1"));

const SPACE_BYTES = /[\t-\r \x85\xa0]+/;

/** At most `width` bytes that show the one at `offset`, with dots for what is left out. */
function abbreviate(bytes: string, offset: number, width: number): string {
  if (bytes.length <= width) return bytes;
  const start = Math.min(offset, bytes.length - width + 3);
  if (start <= 4) return `${bytes.slice(0, width - 3)}...`;
  return `...${abbreviate(bytes.slice(start), 0, width - 3)}`;
}

function wrap(text: string, columns: number, lineBreak: string, breaksWords: boolean): string {
  const bytes = asByteString(text);
  const width = Math.max(columns, 1);
  const lines: string[] = [];
  let start = 0;
  while (bytes.length - start > width) {
    const space = bytes[start] === " " ? 0 : bytes.slice(start, start + width + 1).lastIndexOf(" ");
    let end: number;
    if (space >= 0) end = start + space;
    else if (breaksWords) end = start + width;
    else end = bytes.indexOf(" ", start + width);
    if (end < 0) break;
    if (end > start) lines.push(bytes.slice(start, end));
    start = space < 0 && breaksWords ? end : end + 1;
  }
  checkTextLength(bytes.length + lines.length * lineBreak.length);
  return asText([...lines, bytes.slice(start)].join(asByteString(lineBreak || "\n")));
}

export const words: Builtins = {
  abbrev: derived(
    define(["int", "chars"], (width, text) => (width < 4 ? text : asText(abbreviate(asByteString(text), 0, width)))),
  ),
  abbrevboth: derived(
    define(["int", "int", "chars"], (offset, width, text) => {
      return width < (offset > 0 ? 7 : 4) ? text : asText(abbreviate(asByteString(text), offset, width));
    }),
  ),
  wrap: derived(define(["int", "chars"], (width, text) => wrap(text, width, "\n", false))),
  wrapWith: derived(define(["int", "string", "chars"], (width, lineBreak, text) => wrap(text, width, lineBreak, true))),
  // Helm takes each byte for a character in these two, and so garbles whatever is not ASCII.
  nospace: derived(
    define(["chars"], (text) => {
      const pieces = asByteString(text).split(SPACE_BYTES);
      return pieces.length === 1 ? text : pieces.join("");
    }),
  ),
  initials: derived(
    define(["chars"], (text) =>
      asByteString(text)
        .split(SPACE_BYTES)
        .map((word) => word.charAt(0))
        .join(""),
    ),
  ),
};
