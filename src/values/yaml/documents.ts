import { Anchors } from "./anchors.js";
import { readBlockNode } from "./block.js";
import { readBlockScalar } from "./block-scalar.js";
import { COLON, DASH, DOT, END, PERCENT, QUESTION } from "./characters.js";
import { Cursor } from "./cursor.js";
import type { Span, YamlNode } from "./node.js";
import { readQuoted } from "./scalars.js";
import type { YamlSource } from "./source.js";

const TRAILING_TEXT = 'text follows the end of the document; check its indentation, or add "---"';
const VERSION_DIRECTIVE = /^%YAML[ \t]+0?1\.0?1[ \t]*(?:#|$)/;
const TAG_DIRECTIVE = /^%TAG[ \t]+(!(?:[\w-]*!)?)[ \t]+(\S+)(?:[ \t]+#|[ \t]*$)/;

interface YamlDocument {
  /** A missing value, if the document has nothing in it. */
  root: YamlNode;
  /** Its part of the text, with its markers and comments. Each starts where the one before it ends. */
  start: number;
  end: number;
  rootSpan: Span;
  /** Where its comments start. There are none unless the source `keepsLayout`. */
  comments: number[];
}

export function readDocuments(source: YamlSource): YamlDocument[] {
  const cursor = new Cursor(source);
  const documents: YamlDocument[] = [];
  cursor.skipSpace();
  while (cursor.code() !== END) {
    const root = readDocument(cursor, documents.length === 0);
    const rootSpan = { start: cursor.nodeStart, end: cursor.nodeEnd };
    while (cursor.code() === DOT && cursor.atDocumentMarker()) skipMarker(cursor);
    const comments = cursor.comments?.splice(0) ?? [];
    documents.push({ root, start: documents.at(-1)?.end ?? 0, end: cursor.offset, rootSpan, comments });
  }
  return documents;
}

/** The root of the first document. Like Helm, this ignores the text after the root, however much that is. */
export function readFirstDocument(source: YamlSource): YamlNode | undefined {
  const cursor = new Cursor(source);
  cursor.skipSpace();
  if (cursor.code() === END) return undefined;
  const root = readDocument(cursor, true);
  checkNextToken(cursor);
  return root;
}

/** Helm does scan one token past the root, and fails if that is malformed. */
function checkNextToken(cursor: Cursor): void {
  const character = cursor.text.charAt(cursor.offset);
  const isIndicator = cursor.atIndicator(DASH) || cursor.atIndicator(QUESTION) || cursor.atIndicator(COLON);
  if (character === "%" && cursor.column() === 0) readDirectives(cursor);
  else if ("'\"".includes(character)) readQuoted(cursor);
  else if ("|>".includes(character)) readBlockScalar(cursor);
  else if ("\t%@`".includes(character) || (isIndicator && !cursor.canStartBlock)) throw cursor.error(TRAILING_TEXT);
}

function readDocument(cursor: Cursor, isFirst: boolean): YamlNode {
  const start = cursor.offset;
  if (!isFirst) cursor.anchors = new Anchors(cursor.source);
  readDirectives(cursor);
  if (cursor.code() === DASH && cursor.atDocumentMarker()) skipMarker(cursor);
  else if (cursor.offset > start || cursor.atDocumentMarker()) throw cursor.error('expected "---" to start a document');
  else if (!isFirst) throw cursor.error(TRAILING_TEXT);
  return readBlockNode(cursor, false);
}

function skipMarker(cursor: Cursor): void {
  cursor.offset += 3;
  cursor.canStartBlock = false;
  cursor.skipSpace();
}

function readDirectives(cursor: Cursor): void {
  cursor.tagPrefixes = undefined;
  let hasVersion = false;
  while (cursor.code() === PERCENT && cursor.column() === 0) {
    const start = cursor.offset;
    cursor.skipToLineEnd();
    const line = cursor.text.slice(start, cursor.offset);
    const [, handle, prefix = ""] = TAG_DIRECTIVE.exec(line) ?? [];
    const prefixes = (cursor.tagPrefixes ??= new Map<string, string>());
    if (handle !== undefined && !prefixes.has(handle)) prefixes.set(handle, prefix);
    else if (VERSION_DIRECTIVE.test(line) && !hasVersion) hasVersion = true;
    else throw cursor.error('the only directives are "%YAML 1.1" and "%TAG", and none may be repeated', start);
    cursor.skipSpace();
  }
}
