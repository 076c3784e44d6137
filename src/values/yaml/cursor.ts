import type { CozyschemaError } from "../../errors/errors.js";
import { MAX_NESTING } from "../json.js";
import { Anchors } from "./anchors.js";
import {
  BYTE_ORDER_MARK,
  CARRIAGE_RETURN,
  DASH,
  DOT,
  END,
  HASH,
  isBreak,
  isSeparator,
  LINE_FEED,
  PERCENT,
  SPACE,
  TAB,
} from "./characters.js";
import type { EntrySpan, ScalarNode } from "./node.js";
import { errorAt, type YamlSource } from "./source.js";

/** Most texts match this to their end, which is much quicker to find out. */
const COMMON_TEXT = /^[\t\n\r -~\xa0-\ud7ff]*/;
const NOT_PRINTABLE = /[^\t\n\r -~\x85\xa0-\ud7ff\ue000-\ufffd\u{10000}-\u{10ffff}]/u;
const REST_OF_LINE = /[^\0\n\r\x85\u2028\u2029]*/y;
/** A key with no `?` before it must fit in this many characters, and on one line. */
const MAX_KEY_LENGTH = 1024;

/** The reader's place in a text, and what it has learnt of the current document. */
export class Cursor {
  /** Ends in `END`, so that no loop needs a test for the length. */
  readonly text: string;
  offset = 0;
  lineStart = 0;
  /** Whether a block collection may start here: at the start of a line, or after `- `, `? ` or the `: ` of a `? `. */
  canStartBlock = true;
  /** The column of the innermost block collection, or -1 outside all. */
  indent = -1;
  inFlow = false;
  anchors: Anchors;
  tagPrefixes: Map<string, string> | undefined = undefined;
  /** Where the node that was read last is written. */
  nodeStart = 0;
  nodeEnd = 0;
  /** Where each comment so far starts, if the source `keepsLayout`. */
  readonly comments: number[] | undefined;
  private depth = 0;

  constructor(readonly source: YamlSource) {
    // Unlike `+`, this gives one flat string, which is quicker to read.
    this.text = [source.text, "\0"].join("");
    this.anchors = new Anchors(source);
    this.comments = source.keepsLayout ? [] : undefined;
    const unprintable =
      COMMON_TEXT.exec(source.text)?.[0].length === source.text.length ? -1 : source.text.search(NOT_PRINTABLE);
    if (unprintable >= 0) throw this.error("a control character must be an escape in double quotes", unprintable);
    if (this.code() === BYTE_ORDER_MARK) this.offset = this.lineStart = 1;
  }

  code(): number {
    return this.text.charCodeAt(this.offset);
  }

  column(): number {
    return this.offset - this.lineStart;
  }

  error(detail: string, offset = this.offset): CozyschemaError {
    return errorAt(this.source, offset, detail);
  }

  /** Whether the character here is `code` and stands alone, as the `-` of a list item does. */
  atIndicator(code: number): boolean {
    return this.code() === code && isSeparator(this.text.charCodeAt(this.offset + 1));
  }

  /** Whether this is a `---` or `...` that starts a line. */
  atDocumentMarker(): boolean {
    const { text, offset } = this;
    const code = text.charCodeAt(offset);
    if (offset !== this.lineStart || (code !== DASH && code !== DOT)) return false;
    if (text.charCodeAt(offset + 1) !== code || text.charCodeAt(offset + 2) !== code) return false;
    return isSeparator(text.charCodeAt(offset + 3));
  }

  atDocumentEnd(): boolean {
    const code = this.code();
    return code === END || (this.offset === this.lineStart && (code === PERCENT || this.atDocumentMarker()));
  }

  /** Whether what began at `start` may be a key, given that its colon is here. */
  canBeKey(start: number): boolean {
    if (start < this.lineStart) return false;
    const length = this.offset - start;
    if (length <= MAX_KEY_LENGTH) return true;
    return length <= 2 * MAX_KEY_LENGTH && [...this.text.slice(start, this.offset)].length <= MAX_KEY_LENGTH;
  }

  /** Passes the line break that is here, and gives what it stands for in a scalar. */
  readBreak(): string {
    const code = this.text.charCodeAt(this.offset++);
    if (code === CARRIAGE_RETURN && this.code() === LINE_FEED) this.offset++;
    this.lineStart = this.offset;
    return code < 0x2028 ? "\n" : String.fromCharCode(code);
  }

  skipToLineEnd(): void {
    REST_OF_LINE.lastIndex = this.offset;
    REST_OF_LINE.test(this.text);
    this.offset = REST_OF_LINE.lastIndex;
  }

  skipComment(): void {
    this.comments?.push(this.offset);
    this.skipToLineEnd();
  }

  /** Passes blanks, comments and line breaks, but not a tab that would count as indentation. */
  skipSpace(): void {
    const { text } = this;
    for (;;) {
      let offset = this.offset;
      let code = text.charCodeAt(offset);
      while (code === SPACE || (code === TAB && (this.inFlow || !this.canStartBlock))) code = text.charCodeAt(++offset);
      this.offset = offset;
      if (code === HASH) {
        this.skipComment();
      } else if (isBreak(code)) {
        this.readBreak();
        this.canStartBlock = true;
      } else {
        return;
      }
    }
  }

  enterCollection(): void {
    this.anchors.nodeCount++;
    if (++this.depth <= MAX_NESTING) return;
    throw errorAt(this.source, this.offset, `values nest more than ${MAX_NESTING} deep`, "limit-exceeded");
  }

  leaveCollection(): void {
    this.depth--;
  }

  endNode(start: number, end: number): void {
    this.nodeStart = start;
    this.nodeEnd = end;
  }

  /** A list for the spans of a collection's entries, if the source `keepsLayout`. */
  newSpans(): EntrySpan[] | undefined {
    return this.source.keepsLayout ? [] : undefined;
  }

  /** The span of the entry whose value was read last. */
  entrySpan(start: number, indicatorEnd = start): EntrySpan {
    return { start, indicatorEnd, value: { start: this.nodeStart, end: this.nodeEnd } };
  }

  scalar(style: ScalarNode["style"], text: string, offset: number, end: number): ScalarNode {
    this.anchors.nodeCount++;
    this.endNode(offset, end);
    return { kind: "scalar", style, text, tag: undefined, offset, end };
  }

  missingValue(offset: number): ScalarNode {
    return this.scalar("plain", "", offset, offset);
  }
}
