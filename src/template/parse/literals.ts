import { failSyntax } from "../failure.js";
import { byteAsText, joinBytes } from "../go/bytes.js";
import { parseGoFloat, parseGoInteger } from "../go/parse-number.js";
import type { TemplateToken } from "./lexer.js";
import type { NumberLiteral } from "./tree.js";

const ESCAPE = /\\(?:x[\da-fA-F]{2}|u[\da-fA-F]{4}|U[\da-fA-F]{8}|[0-3][0-7]{2}|.)/gs;
const NAMED_ESCAPES: Record<string, number> = { a: 7, b: 8, f: 12, n: 10, r: 13, t: 9, v: 11, "\\": 92 };

function escapedCode(escape: string, { text, offset }: TemplateToken): number {
  const letter = escape.charAt(1);
  if (escape.length === 2) {
    const code = letter === text[0] ? letter.charCodeAt(0) : NAMED_ESCAPES[letter];
    return code ?? failSyntax(`unknown escape ${escape}; double the backslash or use \`backquotes\``, offset);
  }
  const code = /\d/.test(letter) ? parseInt(escape.slice(1), 8) : parseInt(escape.slice(2), 16);
  if (code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff)) failSyntax(`${escape} is not a character`, offset);
  return code;
}

export function readString(token: TemplateToken): string {
  const body = token.text.slice(1, -1);
  if (token.text.startsWith("`")) return body.replaceAll("\r", "");
  const unescape = (escape: string): string => {
    const code = escapedCode(escape, token);
    return /^\\u/i.test(escape) ? String.fromCodePoint(code) : byteAsText(code);
  };
  return joinBytes(body.replace(ESCAPE, unescape));
}

export function readCharacter(token: TemplateToken): NumberLiteral {
  const body = token.text.slice(1, -1);
  if (body.match(ESCAPE)?.[0] === body) return { type: "int", value: BigInt(escapedCode(body, token)) };
  if ([...body].length !== 1) failSyntax("single quotes hold one character; use double quotes", token.offset);
  return { type: "int", value: BigInt(body.codePointAt(0) ?? 0) };
}

export function readNumber({ text, offset }: TemplateToken): NumberLiteral {
  const malformed = (): never => failSyntax(`${text} is not a number that fits 64 bits`, offset);
  const float = (digits: string): number => {
    const value = /^[+-]?[\d.]/.test(digits) ? parseGoFloat(digits) : undefined;
    return value ?? malformed();
  };
  if (text.endsWith("i")) {
    const split = text.search(/(?<=[^eEpP])[+-]/);
    const real = split < 0 ? 0 : float(text.slice(0, split));
    return { type: "complex", real, imaginary: float(text.slice(Math.max(split, 0), -1)) };
  }
  const value = parseGoInteger(text);
  if (value !== undefined) return value >= -(2n ** 63n) && value < 2n ** 64n ? { type: "int", value } : malformed();
  return /[.eEpP]/.test(text) ? { type: "float", value: float(text) } : malformed();
}
