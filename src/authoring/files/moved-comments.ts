import { groupBy } from "../../host/group-by.js";
import type { Path } from "../../values/path.js";
import {
  columnOf,
  type WrittenEntry,
  lineEnd,
  lineStart,
  newlineOf,
  readLayout,
  type TextReplacement,
  spliced,
  type WrittenNode,
} from "./yaml-layout.js";
import type { Moves } from "./yaml-rewriter.js";

/** Comments that speak of the whole file, even when its first field follows at once. */
const FILE_HEADER = /^#\s*(?:!|yaml-language-server:|yamllint |vim:|SPDX-|Copyright)/i;

/** An entry in block style, with the way to it. */
interface BlockEntry {
  path: Path;
  entry: WrittenEntry;
}

export interface Comment {
  /** From its `#` to the end of the line. */
  text: string;
  offset: number;
  /** The field that it speaks of. Those before the first field and after the last have none. */
  path: Path | undefined;
  /**
   * `above` is in the block of comments right over its field, and `beside` is on the field's first line. One that is
   * `loose` is somewhere else before or inside the field, such as an example that is commented out.
   */
  position: "above" | "beside" | "loose";
}

/** The comments of one document, in order. */
export function commentsIn(text: string): Comment[] {
  const { root, comments } = readLayout(text);
  const fields = root ? fieldsIn(root, []) : [];
  const starts = new Set(comments);
  let next = 0;
  return comments.map((offset): Comment => {
    while ((fields[next]?.entry.start ?? Infinity) < offset) next++;
    const comment = { text: text.slice(offset, lineEnd(text, offset)).trimEnd(), offset };
    const previous = fields[next - 1];
    if (previous && offset < lineEnd(text, previous.entry.start)) {
      return { ...comment, path: previous.path, position: "beside" };
    }
    const isInsideValue = previous && previous.entry.value.form !== "block" && offset < previous.entry.end;
    if (isInsideValue) return { ...comment, path: previous.path, position: "loose" };

    const following = fields[next];
    const isAbove = following && !FILE_HEADER.test(comment.text) && standsAbove(text, offset, following.entry, starts);
    if (isAbove) return { ...comment, path: following.path, position: "above" };
    return { ...comment, path: previous && following?.path, position: "loose" };
  });
}

function fieldsIn({ form, entries }: WrittenNode, path: Path): BlockEntry[] {
  if (form !== "block") return [];
  return entries.flatMap((entry) => {
    if (entry.step === undefined) return [];
    const own = [...path, entry.step];
    return [{ path: own, entry }, ...fieldsIn(entry.value, own)];
  });
}

/** Whether only comments in the entry's own column lie between a comment and the entry. */
function standsAbove(text: string, comment: number, entry: WrittenEntry, comments: ReadonlySet<number>): boolean {
  const column = columnOf(text, entry.start);
  let offset = comment;
  while (comments.has(offset) && columnOf(text, offset) === column) offset = nextLine(text, offset) + column;
  return offset === entry.start;
}

function nextLine(text: string, offset: number): number {
  const end = lineEnd(text, offset);
  return end + (text.startsWith("\r\n", end) ? 2 : 1);
}

/** The comments above and beside the fields that an edit moves or removes. They must not stay behind. */
export function leavingComments(comments: readonly Comment[], moves: Moves): Comment[] {
  return comments.filter(
    ({ path, position }) => path && position !== "loose" && pathKey(moves(path)) !== pathKey(path),
  );
}

export function withoutComments(text: string, comments: readonly Comment[]): string {
  const splices = comments.map(({ offset, position }): TextReplacement => {
    if (position === "above") return { start: lineStart(text, offset), end: nextLine(text, offset), text: "" };
    return { start: offset - spaceBefore(text, offset).length, end: lineEnd(text, offset), text: "" };
  });
  return spliced(text, splices);
}

function spaceBefore(text: string, offset: number): string {
  return /[ \t]*$/.exec(text.slice(lineStart(text, offset), offset))?.[0] ?? "";
}

/** Those of some comments that an edited text lacks. Of two that read the same, the one whose field lacks it is lost. */
export function lostComments(comments: readonly Comment[], edited: string, moves: Moves): Comment[] {
  const present = groupBy(commentsIn(edited), ({ text }) => text);
  const lost: Comment[] = [];
  for (const [text, sameText] of groupBy(comments, (comment) => comment.text)) {
    const places = (present.get(text) ?? []).map(({ path }) => pathKey(path));
    const misplaced = sameText.filter(({ path }) => !places.includes(pathKey(path && moves(path))));
    const count = sameText.length - places.length;
    lost.push(...[...new Set([...misplaced, ...sameText])].slice(0, Math.max(0, count)));
  }
  return lost.sort((left, right) => left.offset - right.offset);
}

/**
 * Writes comments of `source` at the new places of their fields in `edited`. One whose field is now inside brackets
 * goes to the line of those brackets, and one whose field is gone stays out.
 */
export function withComments(
  edited: string,
  { comments, source, moves }: { comments: readonly Comment[]; source: string; moves: Moves },
): string {
  const layout = readLayout(edited);
  const fields = new Map(
    (layout.root ? fieldsIn(layout.root, []) : []).map(({ path, entry }) => [pathKey(path), entry]),
  );
  const commentedLines = new Set(layout.comments.map((offset) => lineEnd(edited, offset)));
  const splices: TextReplacement[] = [];
  for (const { text, offset, path, position } of comments) {
    const entry = nearestEntry(fields, path && moves(path));
    if (entry === undefined) continue;
    const start = lineStart(edited, entry.start);
    const end = lineEnd(edited, entry.start);
    if (position === "beside" && !commentedLines.has(end) && takesComment(entry, end)) {
      commentedLines.add(end);
      splices.push({ start: end, end, text: spaceBefore(source, offset) + text });
    } else {
      const indent = /^ */.exec(edited.slice(start, end))?.[0] ?? "";
      splices.push({ start, end: start, text: indent + text + newlineOf(edited) });
    }
  }
  return spliced(edited, splices);
}

function nearestEntry(fields: ReadonlyMap<string, WrittenEntry>, path: Path | undefined): WrittenEntry | undefined {
  if (path === undefined || path.length === 0) return undefined;
  return fields.get(pathKey(path)) ?? nearestEntry(fields, path.slice(0, -1));
}

/** A line that ends in the middle of a quoted or plain text cannot. */
function takesComment({ value }: WrittenEntry, firstLineEnd: number): boolean {
  if (value.start > firstLineEnd) return true;
  const [first] = value.form === "block" ? value.entries : [];
  return first ? takesComment(first, firstLineEnd) : value.form !== "scalar" || value.end <= firstLineEnd;
}

function pathKey(path: Path | undefined): string {
  return JSON.stringify(path ?? null);
}
