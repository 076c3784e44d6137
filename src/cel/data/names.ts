import { RESERVED_WORDS } from "../syntax/parser.js";

const ESCAPES = new Map([
  ["__", "__underscores__"],
  [".", "__dot__"],
  ["-", "__dash__"],
  ["/", "__slash__"],
]);
const UNESCAPES = new Map([...ESCAPES].map(([text, escape]) => [escape, text]));

/**
 * The name by which an expression selects a property, if it can: `a-b` is `a__dash__b`, and `if` is `__if__`.
 * https://github.com/kubernetes/apiserver/blob/v0.34.0/pkg/cel/escaping.go
 */
export function escapeName(key: string): string | undefined {
  if (RESERVED_WORDS.has(key)) return `__${key}__`;
  if (!/^[A-Za-z_./-][\w./-]*$/.test(key)) return undefined;
  return key.replace(/__|[./-]/g, (text) => ESCAPES.get(text) ?? text);
}

export function unescapeName(name: string): string {
  if (!name.includes("__")) return name;
  const word = name.slice(2, -2);
  if (RESERVED_WORDS.has(word) && name === `__${word}__`) return word;
  return name.replace(/__[^_]+__/g, (escape) => UNESCAPES.get(escape) ?? escape);
}
