import { isMergeKey, readDocuments, resolveKey, type Span, type YamlNode } from "../../values/yaml/index.js";

/** A node at the place where it is written. An alias is a place of its own, with no entries. */
export interface WrittenNode extends Span {
  node: YamlNode;
  form: "missing" | "alias" | "scalar" | "block-scalar" | "block" | "flow";
  entries: WrittenEntry[];
}

/** One `key: value` of a map, or one item of a list. */
export interface WrittenEntry {
  /** The key as Helm reads it, for which `no` is "false", or the item's index. A merge key has none. */
  step: string | number | undefined;
  value: WrittenNode;
  start: number;
  /** Just after the colon or the dash. */
  indicatorEnd: number;
  /** In block style this is the end of its last line, so a comment on that line is inside. */
  end: number;
}

export interface DocumentLayout {
  /** Absent in a text of only comments. */
  root: WrittenNode | undefined;
  /** Where each comment starts. */
  comments: number[];
}

/** Reads one document with the reader that gives its values, so the two cannot disagree. */
export function readLayout(text: string): DocumentLayout {
  const [document] = readDocuments({ text, keepsLayout: true });
  return { root: document && placed(text, document.root, document.rootSpan), comments: document?.comments ?? [] };
}

function placed(text: string, node: YamlNode, { start, end }: Span): WrittenNode {
  if (start === end) return { node, form: "missing", start, end, entries: [] };
  if (node.offset !== start) return { node, form: "alias", start, end, entries: [] };
  if (node.kind === "scalar") {
    if (node.style !== "literal" && node.style !== "folded") return { node, form: "scalar", start, end, entries: [] };
    return { node, form: "block-scalar", start, end: blockScalarEnd(text, { start, end }), entries: [] };
  }

  const isFlow = node.spans === undefined || "[{".includes(text.charAt(start));
  const children = node.kind === "map" ? node.entries : node.items.map((value) => ({ key: undefined, value }));
  const entries = children.flatMap(({ key, value: child }, index): WrittenEntry[] => {
    const span = node.spans?.[index];
    if (span === undefined) return [];
    const value = placed(text, child, span.value);
    const step = key === undefined ? index : isMergeKey(key) ? undefined : resolveKey(key);
    return [{ ...span, step, value, end: isFlow ? value.end : lineEnd(text, value.end) }];
  });
  return { node, form: isFlow ? "flow" : "block", start, end: isFlow ? end : (entries.at(-1)?.end ?? end), entries };
}

/** The blank lines below a block with `|+` are part of its value. */
function blockScalarEnd(text: string, { start, end }: Span): number {
  const lastLineEnd = lineEnd(text, end);
  if (!/^.\d?\+/.test(text.slice(start, start + 3))) return lastLineEnd;
  const blankLines = /^(?:(?:\r\n|\r(?!\n)|\n) *(?=[\r\n]))*/.exec(text.slice(lastLineEnd))?.[0] ?? "";
  return lastLineEnd + blankLines.length;
}

/** The line break that a text uses. */
export function newlineOf(text: string): string {
  return /\r\n?|\n/.exec(text)?.[0] ?? "\n";
}

export function lineEnd(text: string, offset: number): number {
  let end = offset;
  while (end < text.length && text[end] !== "\n" && text[end] !== "\r") end++;
  return end;
}

export function lineStart(text: string, offset: number): number {
  let start = offset;
  while (start > 0 && text[start - 1] !== "\n" && text[start - 1] !== "\r") start--;
  return start;
}

export function columnOf(text: string, offset: number): number {
  return offset - lineStart(text, offset);
}

/** A part of a text, and what takes its place. */
export interface TextReplacement extends Span {
  text: string;
}

/** Applies splices that do not overlap. Those at one offset keep their order. */
export function spliced(text: string, splices: readonly TextReplacement[]): string {
  let result = "";
  let offset = 0;
  for (const splice of splices.toSorted((left, right) => left.start - right.start)) {
    result += text.slice(offset, splice.start) + splice.text;
    offset = splice.end;
  }
  return result + text.slice(offset);
}
