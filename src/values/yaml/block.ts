import { readBlockScalar } from "./block-scalar.js";
import { ASTERISK, COLON, DASH, GREATER_THAN, PIPE, QUESTION, TAB } from "./characters.js";
import type { Cursor } from "./cursor.js";
import { readInlineNode } from "./flow.js";
import type { EntrySpan, ListNode, MapNode, YamlNode } from "./node.js";
import { applyProperties, joinProperties, readProperties, startsProperty, type Properties } from "./properties.js";
import { TAB_INDENT } from "./scalars.js";

const MISPLACED_COLON = 'a key cannot end here; check the indentation, or quote a text that holds ": "';
const ALIAS_WITH_PROPERTIES = "an alias cannot have an anchor or a tag";

/**
 * Reads a document's root, a list's item, or a map's key or value, and the space after it. In a map, a list need not be
 * indented. `outer` holds properties from earlier lines: those on the line of a map's first key belong to that key.
 */
export function readBlockNode(cursor: Cursor, isInMap: boolean, outer?: Properties, start = cursor.offset): YamlNode {
  cursor.skipSpace();
  const column = cursor.column();
  const isList = cursor.atIndicator(DASH);
  const isOutside = column === cursor.indent ? !(isList && isInMap) && !atBlockScalar(cursor) : column < cursor.indent;
  if (isOutside || cursor.atDocumentEnd()) return applyProperties(cursor, cursor.missingValue(start), outer);

  const { offset, canStartBlock } = cursor;
  if (isList || cursor.atIndicator(QUESTION)) {
    if (!canStartBlock) throw cursor.error("a list or map cannot start here; start a new line, or quote the text");
    return applyProperties(cursor, isList ? readList(cursor, column) : readMap(cursor, column, offset), outer);
  }

  const own = startsProperty(cursor.code()) ? readProperties(cursor) : undefined;
  if (own && (cursor.lineStart > offset || cursor.atDocumentEnd() || atBlockScalar(cursor))) {
    return readBlockNode(cursor, isInMap, joinProperties(cursor, outer, own), start);
  }
  if (atBlockScalar(cursor)) {
    const scalar = applyProperties(cursor, readBlockScalar(cursor), outer);
    cursor.skipSpace();
    return scalar;
  }

  const isAlias = cursor.code() === ASTERISK;
  const node = readAfterProperties(cursor, own);
  if (cursor.atIndicator(COLON) && !cursor.canStartBlock) {
    if (!canStartBlock || !cursor.canBeKey(offset)) throw cursor.error(MISPLACED_COLON);
    return applyProperties(cursor, readMap(cursor, column, offset, applyProperties(cursor, node, own)), outer);
  }
  if (isAlias && outer) throw cursor.error(ALIAS_WITH_PROPERTIES, offset);
  return applyProperties(cursor, node, own ? joinProperties(cursor, outer, own) : outer);
}

function atBlockScalar(cursor: Cursor): boolean {
  const code = cursor.code();
  return code === PIPE || code === GREATER_THAN;
}

function readAfterProperties(cursor: Cursor, properties: Properties | undefined): YamlNode {
  if (properties && cursor.code() === ASTERISK) throw cursor.error(ALIAS_WITH_PROPERTIES);
  return properties && cursor.atIndicator(COLON) ? cursor.missingValue(cursor.offset) : readInlineNode(cursor);
}

function readList(cursor: Cursor, column: number): ListNode {
  const offset = cursor.offset;
  const items: YamlNode[] = [];
  const spans = cursor.newSpans();
  const outerIndent = cursor.indent;
  cursor.enterCollection();
  cursor.indent = column;
  do {
    if (!cursor.atIndicator(DASH)) {
      if (column === outerIndent) break;
      throw cursor.error('expected a list item, which starts with "- "');
    }
    const dash = cursor.offset++;
    items.push(readBlockNode(cursor, false));
    spans?.push(cursor.entrySpan(dash, dash + 1));
  } while (hasEntry(cursor));
  cursor.indent = outerIndent;
  cursor.leaveCollection();
  cursor.endNode(offset, cursor.nodeEnd);
  const list: ListNode = { kind: "list", items: trimmed(items), offset };
  if (spans) list.spans = spans;
  return list;
}

/** Reads a map from its first `?`, or from the colon after `firstKey`. */
function readMap(cursor: Cursor, column: number, offset: number, firstKey?: YamlNode): MapNode {
  const entries: MapNode["entries"] = [];
  const spans = cursor.newSpans();
  const outerIndent = cursor.indent;
  cursor.enterCollection();
  cursor.indent = column;
  if (firstKey) entries.push({ key: firstKey, value: readValue(cursor, offset, spans) });
  while (hasEntry(cursor)) {
    const start = cursor.offset;
    if (cursor.atIndicator(QUESTION)) entries.push(readExplicitEntry(cursor, spans));
    else entries.push({ key: readKey(cursor), value: readValue(cursor, start, spans) });
  }
  cursor.indent = outerIndent;
  cursor.leaveCollection();
  cursor.endNode(offset, cursor.nodeEnd);
  const map: MapNode = { kind: "map", entries: trimmed(entries), offset };
  if (spans) map.spans = spans;
  return map;
}

/** An array that has grown has room for many more items. In a large document, that room is most of the memory. */
function trimmed<T>(items: T[]): T[] {
  return items.slice();
}

/** Whether the innermost collection goes on here. */
function hasEntry(cursor: Cursor): boolean {
  if (cursor.code() === TAB) throw cursor.error(TAB_INDENT);
  const column = cursor.column();
  if (column < cursor.indent || cursor.atDocumentEnd()) return false;
  if (!cursor.canStartBlock) throw cursor.error("unexpected text after a value");
  if (column > cursor.indent) throw cursor.error("this line is not indented like the entries before it");
  return true;
}

function readKey(cursor: Cursor): YamlNode {
  const start = cursor.offset;
  const properties = startsProperty(cursor.code()) ? readProperties(cursor) : undefined;
  if (cursor.lineStart <= start && !cursor.atIndicator(DASH) && !cursor.atDocumentEnd()) {
    const key = readAfterProperties(cursor, properties);
    if (cursor.atIndicator(COLON) && cursor.canBeKey(start)) return applyProperties(cursor, key, properties);
  }
  throw cursor.error('expected a key, followed by ": " on the same line', start);
}

/** Reads from a colon, and adds the span of the entry that began at `start`. */
function readValue(cursor: Cursor, start: number, spans: EntrySpan[] | undefined): YamlNode {
  const indicatorEnd = ++cursor.offset;
  const value = readBlockNode(cursor, true);
  spans?.push(cursor.entrySpan(start, indicatorEnd));
  return value;
}

function readExplicitEntry(cursor: Cursor, spans: EntrySpan[] | undefined): MapNode["entries"][number] {
  const start = cursor.offset++;
  const key = readBlockNode(cursor, true);
  if (hasEntry(cursor) && cursor.atIndicator(COLON)) return { key, value: readValue(cursor, start, spans) };
  const value = cursor.missingValue(cursor.nodeEnd);
  spans?.push(cursor.entrySpan(start, value.offset));
  return { key, value };
}
