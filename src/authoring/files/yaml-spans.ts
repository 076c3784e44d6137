import { type CST, isMap, isScalar, isSeq, type ParsedNode } from "yaml";

/** One `key: value` of a block map, or one `- value` of a block list. */
export interface EntrySpan {
  key: ParsedNode | undefined;
  value: ParsedNode | undefined;
  start: number;
  /** Just after the colon or the dash. */
  indicatorEnd: number;
  /** The end of its last line, so a comment on that line is inside. */
  end: number;
}

/** The entries of a block map or list that was parsed with `keepSourceTokens`. Any other node has none. */
export function blockEntries(text: string, node: ParsedNode | undefined): EntrySpan[] {
  const span = (marks: CST.SourceToken[], key: ParsedNode | undefined, value: ParsedNode | null): EntrySpan => {
    const indicator = marks.find(({ type }) => type === "map-value-ind" || type === "seq-item-ind");
    const indicatorEnd = indicator ? indicator.offset + 1 : (key?.range[1] ?? 0);
    const firstMark = marks.find(({ type }) => !["space", "newline", "comment"].includes(type));
    const written = value && value.range[0] < value.range[1] ? value : undefined;
    return {
      key,
      value: written,
      start: Math.min(firstMark?.offset ?? Infinity, key?.range[0] ?? Infinity),
      indicatorEnd,
      end: lineEnd(text, written ? nodeEnd(text, written) : indicatorEnd),
    };
  };
  if (isMap<ParsedNode, ParsedNode | null>(node) && !node.flow) {
    return node.items.map(({ key, value, srcToken }) =>
      span([...(srcToken?.start ?? []), ...(srcToken?.sep ?? [])], key, value),
    );
  }
  if (isSeq<ParsedNode>(node) && node.srcToken?.type === "block-seq") {
    const items = node.srcToken.items.filter(({ start }) => start.some(({ type }) => type === "seq-item-ind"));
    return node.items.map((value, index) => span(items[index]?.start ?? [], undefined, value));
  }
  return [];
}

/** Where a node starts. A block map or list starts with its first entry. */
export function nodeStart(text: string, node: ParsedNode): number {
  return blockEntries(text, node)[0]?.start ?? node.range[0];
}

/** Where a node's own text ends. The comments and blank lines below it are outside. */
export function nodeEnd(text: string, node: ParsedNode): number {
  const last = blockEntries(text, node).at(-1);
  if (last) return last.end;
  const [start, end] = node.range;
  if (!isBlockScalar(node)) return end;
  const source = text.slice(start, end);
  const keepsBlankLines = /^.\d?\+/.test(source);
  return keepsBlankLines ? start + source.replace(/\r?\n$/, "").length : lineEnd(text, start + source.trimEnd().length);
}

export function isBlockScalar(node: ParsedNode | undefined): boolean {
  return isScalar(node) && (node.type === "BLOCK_LITERAL" || node.type === "BLOCK_FOLDED");
}

export function lineEnd(text: string, offset: number): number {
  let end = offset;
  while (end < text.length && text[end] !== "\n" && text[end] !== "\r") end++;
  return end;
}

export function columnOf(text: string, offset: number): number {
  return offset === 0 ? 0 : offset - text.lastIndexOf("\n", offset - 1) - 1;
}
