import { isScalar, type ParsedNode, parseAllDocuments } from "yaml";
import { blockEntries, columnOf, isBlockScalar, lineEnd } from "./yaml-spans.js";

/** A `key: value` or `- value` in block style, with the comments that speak of it. */
interface Entry {
  key: string | undefined;
  /** The text of a scalar. */
  value: string | undefined;
  lineStart: number;
  /** The end of its first line, if a comment can go there. */
  lineEnd: number | undefined;
  above: string[];
  beside: string | undefined;
}

/**
 * Puts the comments that an edit of one document took out back beside what they spoke of, where that has only moved:
 * a field that is now in a list's item, or a map's key that is now a name. One with no single such place stays out.
 */
export function restoreMovedComments(before: string, after: string): string {
  const lines = after.split(/\r?\n/).filter((line) => line.includes("#"));
  const isLost = (comment: string | undefined): boolean =>
    comment !== undefined && !lines.some((line) => line.trimEnd().endsWith(comment.trimEnd()));
  const old = entriesIn(before);
  const bereft = old.filter(({ above, beside }) => [...above, beside].some(isLost));
  if (bereft.length === 0) return after;

  const newline = after.includes("\r\n") ? "\r\n" : "\n";
  const present = entriesIn(after);
  const insertions: { offset: number; text: string }[] = [];
  for (const entry of bereft) {
    const heir = heirOf(entry, old, present);
    if (heir === undefined) continue;
    const indent = /^ */.exec(after.slice(heir.lineStart))?.[0] ?? "";
    const above = entry.above.filter(isLost).map((comment) => indent + comment + newline);
    insertions.push({ offset: heir.lineStart, text: above.join("") });
    if (isLost(entry.beside) && heir.lineEnd !== undefined) {
      insertions.push({ offset: heir.lineEnd, text: ` ${entry.beside}` });
    }
  }
  return insertions
    .sort((left, right) => left.offset - right.offset)
    .reduceRight((text, { offset, text: added }) => text.slice(0, offset) + added + text.slice(offset), after);
}

/** Likeness counts only where it is unique on both sides, so that no comment lands on another user's field. */
function heirOf(entry: Entry, old: readonly Entry[], present: readonly Entry[]): Entry | undefined {
  const { key, value } = entry;
  const likenesses: ((other: Entry) => boolean)[] =
    value === undefined
      ? [(other) => key !== undefined && (other.key === key || other.value === key)]
      : [(other) => other.key === key && other.value === value, (other) => other.value === value];
  const isUnique = (isLike: (other: Entry) => boolean): boolean =>
    [old, present].every((entries) => entries.filter(isLike).length === 1);
  const isLike = likenesses.find(isUnique);
  return isLike && present.find(isLike);
}

function entriesIn(text: string): Entry[] {
  const [document] = parseAllDocuments(text, { keepSourceTokens: true, uniqueKeys: false, schema: "failsafe" });
  const scalarText = (node: ParsedNode | undefined): string | undefined => (isScalar(node) ? node.source : undefined);
  const walk = (node: ParsedNode | undefined): Entry[] =>
    blockEntries(text, node).flatMap(({ key, value, start, indicatorEnd }) => {
      const inner = walk(value);
      const [lineStart, end] = [start - columnOf(text, start), lineEnd(text, start)];
      const isOnLine = value !== undefined && value.range[0] < end;
      const valueEnd = isOnLine ? value.range[1] : indicatorEnd;
      const takesComment = valueEnd <= end && !isBlockScalar(value) && !(isOnLine && inner.length > 0);
      // The comments above a dash are those of the first field after it.
      const above = key === undefined && inner.length > 0 ? [] : commentsAbove(text, lineStart);
      const beside = takesComment ? /^\s+(#.*)/.exec(text.slice(valueEnd, end))?.[1] : undefined;
      const words = { key: scalarText(key), value: scalarText(value) };
      return [{ ...words, lineStart, lineEnd: takesComment ? end : undefined, above, beside }, ...inner];
    });
  return walk(document?.contents ?? undefined);
}

function commentsAbove(text: string, lineStart: number): string[] {
  const comments: string[] = [];
  for (let end = lineStart; end > 0;) {
    const start = end - 1 - columnOf(text, end - 1);
    const line = text.slice(start, end).trim();
    if (!line.startsWith("#")) break;
    comments.unshift(line);
    end = start;
  }
  return comments;
}
