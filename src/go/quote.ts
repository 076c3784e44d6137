const NAMED_ESCAPES: Record<string, string> = {
  "\x07": "\\a",
  "\b": "\\b",
  "\f": "\\f",
  "\n": "\\n",
  "\r": "\\r",
  "\t": "\\t",
  "\v": "\\v",
};
const UNPRINTABLE = /[^\p{L}\p{M}\p{N}\p{P}\p{S} ]/u;

export const isPrintable = (char: string): boolean => !UNPRINTABLE.test(char);

export const hex = (code: number, width: number): string => code.toString(16).padStart(width, "0");

function escape(char: string): string {
  const code = char.codePointAt(0) ?? 0;
  if (code < 0x80 || (code >= 0xdc80 && code <= 0xdcff)) return NAMED_ESCAPES[char] ?? `\\x${hex(code & 0xff, 2)}`;
  return code < 0x10000 ? `\\u${hex(code, 4)}` : `\\U${hex(code, 8)}`;
}

/** https://pkg.go.dev/strconv#Quote and its variants. */
export function goQuote(text: string, { mark = '"', asciiOnly = false } = {}): string {
  const body = text.replace(/["'\\]|[^ -~]/gu, (char) => {
    if (char === mark || char === "\\") return `\\${char}`;
    return isPrintable(char) && (!asciiOnly || char <= "~") ? char : escape(char);
  });
  return mark + body + mark;
}

const CONTROLS: Record<string, string> = { a: "\x07", b: "\b", f: "\f", n: "\n", r: "\r", t: "\t", v: "\v" };

/** What a backslash and this character stand for: `n` is a line break, and a quote is itself. */
export function unescapeLetter(letter: string): string {
  return CONTROLS[letter] ?? letter;
}
