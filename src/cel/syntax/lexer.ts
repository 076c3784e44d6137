import { unescapeLetter } from "../../go/quote.js";
import { bytesOf, textOfBytes } from "../../host/index.js";
import { CompileError } from "../errors.js";

export type CelToken = { readonly text: string; readonly offset: number } & (
  | { readonly kind: "word" | "symbol" | "int" | "uint" | "double" | "end" }
  | { readonly kind: "quoted"; readonly value: string | Uint8Array }
);

const SPACE = /[\t\n\f\r ]+|\/\/[^\n]*/y;
const QUOTE = /([bB]?)([rR]?)("""|'''|"|')/y;
const PATTERNS = [
  ["double", /\d*\.\d+(?:[eE][+-]?\d+)?|\d+[eE][+-]?\d+/y],
  ["uint", /(?:0x[\da-fA-F]+|\d+)[uU]/y],
  ["int", /0x[\da-fA-F]+|\d+/y],
  ["word", /[A-Za-z_]\w*/y],
  ["symbol", /&&|\|\||[=!<>]=|[-+*/%!<>?:.,()[\]{}]/y],
] as const;

function matchAt(pattern: RegExp, source: string, offset: number): RegExpExecArray | null {
  pattern.lastIndex = offset;
  return pattern.exec(source);
}

/** The token at or after an offset. */
export function readToken(source: string, from: number): CelToken {
  let offset = from;
  while (matchAt(SPACE, source, offset) !== null) offset = SPACE.lastIndex;
  if (offset >= source.length) return { kind: "end", text: "", offset };
  const opening = matchAt(QUOTE, source, offset);
  if (opening !== null) return readQuoted(source, opening);
  for (const [kind, pattern] of PATTERNS) {
    const text = matchAt(pattern, source, offset)?.[0];
    if (text !== undefined) return { kind, text, offset };
  }
  const character = String.fromCodePoint(source.codePointAt(offset) ?? 0);
  throw new CompileError(`Syntax error: unexpected ${JSON.stringify(character)}`, offset);
}

function readQuoted(source: string, opening: RegExpExecArray): CelToken {
  const [prefix, bytes, raw, quote = ""] = opening;
  const offset = opening.index;
  const start = offset + prefix.length;
  let end = start;
  while (!source.startsWith(quote, end)) {
    if (end >= source.length || (quote.length === 1 && /[\r\n]/.test(source.charAt(end)))) {
      throw new CompileError("Syntax error: a string is not closed", offset);
    }
    end += !raw && source[end] === "\\" ? 2 : 1;
  }
  // Bytes are held as one character each until the escapes are gone.
  const written = source.slice(start, end).replace(/\r\n?/g, "\n");
  const body = bytes ? textOfBytes(bytesOf(written), "latin1") : written;
  const content = raw ? body : unescape(body, { isBytes: Boolean(bytes), offset });
  const value = bytes ? bytesOf(content, "latin1") : content;
  return { kind: "quoted", text: source.slice(offset, end + quote.length), offset, value };
}

const ESCAPE = /\\(?:([abfnrtv\\?"'`])|([0-3][0-7]{2})|[xX]([\da-fA-F]{2})|u([\da-fA-F]{4})|U([\da-fA-F]{8}))?/g;

function unescape(body: string, { isBytes, offset }: { isBytes: boolean; offset: number }): string {
  return body.replace(ESCAPE, (_, letter?: string, octal?: string, hex?: string, short?: string, long?: string) => {
    if (letter !== undefined) return unescapeLetter(letter);
    const code = octal === undefined ? parseInt(hex ?? (isBytes ? "" : (short ?? long ?? "")), 16) : parseInt(octal, 8);
    if (code < 0xd800 || (code > 0xdfff && code <= 0x10ffff)) return String.fromCodePoint(code);
    throw new CompileError("Syntax error: a string has an invalid escape; write \\\\ for a backslash", offset);
  });
}
