import { failSyntax } from "../failure.js";

type Punctuation = "{{" | "}}" | "(" | ")" | "|" | "," | ":=" | "=";

export interface TemplateToken {
  kind: Punctuation | "text" | "word" | "field" | "variable" | "dot" | "number" | "char" | "string" | "eof";
  text: string;
  offset: number;
  /** Whether white space comes before it, which tells `$x .a` from `$x.a`. */
  isSpaced: boolean;
}

const NAME = String.raw`[\p{L}\p{Nd}_]`;
const MAGNITUDE = String.raw`(?:0[xX][\da-fA-F_]*(?:\.[\da-fA-F_]*)?(?:[pP][+-]?[\d_]*)?|0[oObB][\d_]*|[\d_]*(?:\.[\d_]*)?(?:[eE][+-]?[\d_]*)?)`;
const NUMBER = new RegExp(`[+-]?${MAGNITUDE}i?(?:[+-]${MAGNITUDE}i)?${NAME}*`, "uy");
const WORD = new RegExp(`[.$]${NAME}*|${NAME}+`, "uy");
const PUNCTUATION: readonly Punctuation[] = ["(", ")", "|", ",", ":=", "="];

const isSpace = (char: string | undefined): boolean => char === " " || char === "\n" || char === "\t" || char === "\r";

/**
 * Splits a template into text and the tokens of its actions. Comments and trimmed white space are left out. It follows
 * https://go.dev/src/text/template/parse/lex.go.
 */
export function tokenize(source: string): TemplateToken[] {
  const tokens: TemplateToken[] = [];
  let offset = 0;
  for (;;) {
    const open = source.indexOf("{{", offset);
    const trims = open >= 0 && source[open + 2] === "-" && isSpace(source[open + 3]);
    let end = open < 0 ? source.length : open;
    while (trims && end > offset && isSpace(source[end - 1])) end--;
    if (end > offset) tokens.push({ kind: "text", text: source.slice(offset, end), offset, isSpaced: false });
    if (open < 0) return tokens;
    const inside = open + (trims ? 4 : 2);
    offset = source.startsWith("/*", inside) ? skipComment(source, inside) : readAction(source, open, inside, tokens);
  }
}

/** Where text resumes, if an action closes at `offset`. */
function afterClose(source: string, offset: number): number | undefined {
  if (source.startsWith("}}", offset)) return offset + 2;
  if (!isSpace(source[offset]) || !source.startsWith("-}}", offset + 1)) return undefined;
  let end = offset + 4;
  while (isSpace(source[end])) end++;
  return end;
}

function skipComment(source: string, start: number): number {
  const end = source.indexOf("*/", start + 2);
  if (end < 0) failSyntax("unclosed comment", start);
  return afterClose(source, end + 2) ?? failSyntax('a comment must end with "*/}}" or "*/ -}}"', end);
}

function readAction(source: string, open: number, inside: number, tokens: TemplateToken[]): number {
  tokens.push({ kind: "{{", text: "{{", offset: open, isSpaced: false });
  for (let offset = inside; offset < source.length;) {
    const next = afterClose(source, offset);
    if (next !== undefined) {
      tokens.push({ kind: "}}", text: "}}", offset, isSpaced: false });
      return next;
    }
    if (isSpace(source[offset])) {
      offset++;
    } else {
      const [kind, text] = readToken(source, offset);
      tokens.push({ kind, text, offset, isSpaced: isSpace(source[offset - 1]) });
      offset += text.length;
    }
  }
  return failSyntax('unclosed action: "}}" is missing', open);
}

function readToken(source: string, offset: number): [TemplateToken["kind"], string] {
  const char = source.charAt(offset);
  if (char === '"' || char === "`" || char === "'")
    return [char === "'" ? "char" : "string", readQuoted(source, offset)];
  const punctuation = PUNCTUATION.find((text) => source.startsWith(text, offset));
  if (punctuation !== undefined) return [punctuation, punctuation];
  if (/^(?:[\d+-]|\.\d)/.test(source.slice(offset, offset + 2))) return ["number", match(NUMBER, source, offset)];
  const text = match(WORD, source, offset);
  const end = offset + text.length;
  const isEnded = end === source.length || /[ \t\r\n.,|:()]/.test(source.charAt(end)) || source.startsWith("}}", end);
  if (text === "" || !isEnded) {
    const hint = char === "." && source[end] === "-" ? '; read such a key with index, as in (index . "a-b")' : "";
    failSyntax(`unexpected ${JSON.stringify(source[end])} in an action${hint}`, end);
  }
  if (text === ".") return ["dot", text];
  if (char === ".") return ["field", text];
  return [char === "$" ? "variable" : "word", text];
}

function match(pattern: RegExp, source: string, offset: number): string {
  pattern.lastIndex = offset;
  return pattern.exec(source)?.[0] ?? "";
}

function readQuoted(source: string, start: number): string {
  const quote = source[start];
  for (let offset = start + 1; offset < source.length; offset++) {
    if (source[offset] === quote) return source.slice(start, offset + 1);
    if (quote === "`") continue;
    if (source[offset] === "\\") offset++;
    if (source[offset] === "\n") break;
  }
  return failSyntax("unterminated quoted string", start);
}
