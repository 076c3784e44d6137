import { fail } from "../failure.js";
import { HOLE } from "./fragment.js";

/** The YAML that gets parsed: the template's own text, with a marker for each slot. */
export interface Skeleton {
  text: string;
  /** The character around each marker. The template's text neither holds it nor has an escape for it. */
  delimiter: string;
  /** For each slot, the kind of its hole, and where its marker starts and ends in `text`. */
  spans: { kind: string; start: number; end: number }[];
}

/** Unicode's private use area. */
const FIRST_DELIMITER = 0xe000;
const LAST_DELIMITER = 0xf8ff;
const ENDS_LINE = /^(?:[ \t]*\r?\n|[ \t]+#)/;
const STARTS_BLOCK = /^ *(?:- +)*$/;

/**
 * Writes each hole of an outline so that YAML accepts it where it stands. On a line of its own a block map becomes an
 * entry and a block list an item, to be spread among their siblings. What may stand for no entries at all becomes a
 * comment, which counts only if its parent gets no other value. With `isLenient`, so does a line's lone empty string.
 */
export function buildSkeleton(outline: string, isLenient: boolean): Skeleton {
  const delimiter = pickDelimiter(outline);
  const [first = "", ...pieces] = outline.split(HOLE);
  const spans: Skeleton["spans"] = [];
  let text = first;
  let line = lastLine("", first);
  for (const [index, piece] of pieces.entries()) {
    const own = piece.slice(1);
    const after = index === pieces.length - 1 ? `${own}\n` : own;
    const before = index === 0 ? first : (pieces[index - 1] ?? "");
    const mark = (letter: string): string => `${delimiter}${letter}${index}${delimiter}`;
    const kind = piece.charAt(0);
    const marker = writeMarker(kind, { line, before, after, isLenient }, mark);
    spans.push({ kind, start: text.length, end: text.length + marker.length });
    text += marker + own;
    line = lastLine(line + marker, own);
  }
  return { text, delimiter, spans };
}

/** The line so far. Only a short one can be mere indentation, so a long one is cut. */
function lastLine(before: string, own: string): string {
  const start = own.lastIndexOf("\n");
  const line = start < 0 ? before + own : own.slice(start + 1);
  return line.length > 2000 ? `x${line.slice(-2)}` : line;
}

interface HoleContext {
  line: string;
  /** The template's own text since the hole before, and up to the next one. */
  before: string;
  after: string;
  isLenient: boolean;
}

/** Whether a hole on a line of its own is a whole item or value inside brackets, where nothing is spread. */
function isInBrackets({ before, after }: HoleContext): boolean {
  const next = /^\s*(?:#.*\n\s*)*([\],}])/.exec(after.slice(0, 1000))?.[1];
  if (next === undefined) return false;
  const previous = /([[,:])\s*(?:#.*\n\s*)*$/.exec(before.slice(-1000))?.[1];
  return previous === ":" || (previous !== undefined && next !== "}");
}

/**
 * What stands for a hole in the skeleton. With `§` as the delimiter, the first slot is one of:
 *
 *     §d0§       a scalar, or a part of one
 *     "§q0§"     a quoted key with no space after its colon, as in JSON
 *     §m0§: ~    the entries of a map
 *     - §l0§     the items of a list
 *     #§v0§      a comment, for what may be no entries at all
 */
function writeMarker(kind: string, surroundings: HoleContext, mark: (letter: string) => string): string {
  const { line, after, isLenient } = surroundings;
  if (kind === "d") return mark("d");
  // JSON needs no space after the colon of a quoted key.
  if (kind === "q") return /^:(?!\s)/.test(after) && /[{,]\s*$|^\s*$/.test(line) ? `"${mark("q")}"` : mark("d");
  const endsLine = ENDS_LINE.test(after);
  if (kind === "n" || kind === "j" || kind === "b") {
    if (endsLine && /(?:^|[ \t])$/.test(line)) return `#${mark("v")}`;
    const standsAlone = /(?:^|[\s[{,"']|":)$/.test(line) && /^[\s,\]}:"']/.test(after);
    return kind === "j" || (kind === "n" && standsAlone) ? mark("d") : "";
  }
  if (!endsLine || !STARTS_BLOCK.test(line)) return mark("d");
  if (kind === "m") return `${mark("m")}: ~`;
  if (kind === "l") return `- ${mark("l")}`;
  return (kind === "v" || isLenient) && !isInBrackets(surroundings) ? `#${mark("v")}` : mark("d");
}

/** Matches a marker with what `writeMarker` put around it. The one group that takes part is the slot's index. */
export function markerPattern(delimiter: string): RegExp {
  const forms = ["§d(\\d+)§", "#§v(\\d+)§", "§m(\\d+)§: ~", "(?:- )?§l(\\d+)§", '"?§q(\\d+)§"?'];
  return new RegExp(forms.join("|").replaceAll("§", delimiter), "g");
}

function pickDelimiter(text: string): string {
  const taken = new Set<number>();
  for (const [char, digits] of text.matchAll(/[\ue000-\uf8ff]|\\(?:u|U0000)([\da-fA-F]{4})/g)) {
    taken.add(digits === undefined ? char.charCodeAt(0) : parseInt(digits, 16));
  }
  for (let code = FIRST_DELIMITER; code <= LAST_DELIMITER; code++)
    if (!taken.has(code)) return String.fromCharCode(code);
  return fail("the template's text holds every private-use character; leave one free");
}
