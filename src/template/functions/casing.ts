import { SPACE } from "../../go/space.js";
import { isAscii } from "../go/bytes.js";
import { define, derived, type Builtin, type Builtins } from "./builtin.js";

/** Go maps each character to one character, whatever its neighbours, where JavaScript makes "SS" of "ß". */
function upper(char: string): string {
  const mapped = char.toUpperCase();
  if (mapped.length === char.length) return mapped;
  // Greek letters with an iota below become two letters in JavaScript, and their title case in Go.
  const code = char.codePointAt(0) ?? 0;
  if (/[\u1f80-\u1f87\u1f90-\u1f97\u1fa0-\u1fa7]/.test(char)) return String.fromCodePoint(code + 8);
  if (/[\u1fb3\u1fc3\u1ff3]/.test(char)) return String.fromCodePoint(code + 9);
  return String.fromCodePoint(code);
}

const lower = (char: string): string => (char === "İ" ? "i" : char.toLowerCase());

/** Title case is upper case, but for Georgian, which has none, and four digraphs, which have one of their own. */
function titleCase(char: string): string {
  if (/[\u10d0-\u10ff]/.test(char)) return char;
  return [..."ǅǈǋǲ"].find((digraph) => lower(digraph) === lower(char)) ?? upper(char);
}

const lowerAll = (text: string): string => (isAscii(text) ? text.toLowerCase() : text.replace(/./gsu, lower));
const upperAll = (text: string): string => (isAscii(text) ? text.toUpperCase() : text.replace(/./gsu, upper));

/** The white space characters, for use inside a character class. */
const WHITE = SPACE.source.slice(1, -1);
/** Where `title` starts a word; see `isSeparator` in https://go.dev/src/strings/strings.go. */
const AFTER_SEPARATOR = new RegExp(String.raw`(?<=^|[\0-/:-@[-^\x60{-\x7f${WHITE}]).`, "gsu");
const AFTER_SPACE = new RegExp(`(?<=^|[${WHITE}]).`, "gsu");

function swapCase(text: string): string {
  return text.replace(/[\p{Lu}\p{Lt}\p{Ll}]/gu, (char, offset: number) => {
    if (!/\p{Ll}/u.test(char)) return lower(char);
    return offset === 0 || SPACE.test(text.charAt(offset - 1)) ? titleCase(char) : upper(char);
  });
}

const GAP = `[_${WHITE}-]`;
const SMALL = String.raw`(?:(?![\p{Lu}\u3400-\u4d85\u4e00-\u9fcc\u{20000}-\u{2b81d}])\p{L})`;
const WORD = new RegExp(
  String.raw`(?<gap>${GAP}+)|(?<mark>\p{P}+)|(?<capital>\p{Lu}${SMALL}+|\p{Lu}+(?!${SMALL}))|(?<small>${SMALL}+)|(?<number>\p{N}+)|(?:(?!${GAP}|${SMALL})[^\p{P}\p{Lu}\p{N}])+`,
  "gu",
);

/**
 * Lower case with a connector between words. A number joins the word before it, unless small letters follow it:
 * `HTTP20xOK` gives `http_20x_ok`. See `camelCaseToLowerCase` in
 * https://github.com/huandu/xstrings/blob/v1.5.0/convert.go.
 */
function connectWords(text: string, connector: string): string {
  const words = [...text.matchAll(WORD)].map((match) => match.groups ?? {});
  let index = -1;
  let followsNumber = false;
  return text.replace(WORD, (word) => {
    index++;
    const before = words[index - 1];
    const { gap, mark, capital, small, number } = words[index] ?? {};
    const after = words[index + 1];
    const continuesNumber = followsNumber && (small ?? number) !== undefined;
    followsNumber = continuesNumber || number !== undefined;
    if (gap !== undefined) return connector.repeat(gap.length);
    const isApart = before === undefined || (before.gap ?? before.mark ?? mark) !== undefined;
    const isJoined = isApart || continuesNumber || (number !== undefined && after?.small === undefined);
    return (isJoined ? "" : connector) + (capital === undefined ? word : lowerAll(word));
  });
}

const PASCAL_WORD = new RegExp(`(${GAP}*)((?:(?!${GAP}).)+|$)`, "gsu");

/**
 * Capitalizes each word, and drops one connector before it. Leading capitals, as in "HTTP", become one. Sprig's
 * `camelcase` is `ToPascalCase` in https://github.com/huandu/xstrings/blob/v1.5.0/convert.go.
 */
function pascalCase(text: string): string {
  return text.replace(PASCAL_WORD, (whole, gap: string, word: string, offset: number) => {
    if (word === "") return offset === 0 ? whole + whole.slice(-1) : whole;
    const [first = "", ...rest] = word;
    const tail = /\p{Lu}/u.test(first) ? rest.join("").replace(/^\p{Lu}+/u, lowerAll) : rest.join("");
    return (offset === 0 ? gap : gap.slice(0, -1)) + upper(first) + tail;
  });
}

/** A function of one string. `weight` is its steps for each character; with 0, ASCII is free. */
const mapping = (map: (text: string) => string, weight: number): Builtin =>
  derived(
    define(["string"], (text, run) => {
      run.spend(weight === 0 && isAscii(text) ? 0 : text.length * Math.max(weight, 1));
      return map(text);
    }),
  );

export const casing: Builtins = {
  upper: mapping(upperAll, 0),
  lower: mapping(lowerAll, 0),
  title: mapping((text) => text.replace(AFTER_SEPARATOR, titleCase), 3),
  untitle: mapping((text) => text.replace(AFTER_SPACE, lower), 1),
  swapcase: mapping(swapCase, 3),
  snakecase: mapping((text) => connectWords(text, "_"), 16),
  kebabcase: mapping((text) => connectWords(text, "-"), 16),
  camelcase: mapping(pascalCase, 4),
};
