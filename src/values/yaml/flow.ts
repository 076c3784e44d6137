import {
  ASTERISK,
  CLOSE_BRACE,
  CLOSE_BRACKET,
  COLON,
  COMMA,
  DASH,
  DOUBLE_QUOTE,
  isSeparator,
  OPEN_BRACE,
  OPEN_BRACKET,
  QUESTION,
  SINGLE_QUOTE,
  TAB,
} from "./characters.js";
import type { Cursor } from "./cursor.js";
import type { ListNode, MapNode, YamlNode } from "./node.js";
import {
  applyProperties,
  joinProperties,
  readAlias,
  readProperties,
  startsProperty,
  type Properties,
} from "./properties.js";
import { readPlain, readQuoted, TAB_INDENT } from "./scalars.js";

const CANNOT_START_PLAIN = new Uint8Array(128);
for (const character of ",]}|>%@`") CANNOT_START_PLAIN[character.charCodeAt(0)] = 1;

/** Reads a node that indentation does not shape, and the space after it. Its properties have been read. */
export function readInlineNode(cursor: Cursor): YamlNode {
  const code = cursor.code();
  let node: YamlNode;
  if (code === DOUBLE_QUOTE || code === SINGLE_QUOTE) node = readQuoted(cursor);
  else if (code === OPEN_BRACKET) node = readFlowList(cursor);
  else if (code === OPEN_BRACE) node = readFlowMap(cursor);
  else if (code === ASTERISK) node = readAlias(cursor);
  else {
    assertStartsPlain(cursor, code);
    node = readPlain(cursor);
    cursor.skipSpace();
    return node;
  }
  cursor.canStartBlock = false;
  cursor.skipSpace();
  return node;
}

function assertStartsPlain(cursor: Cursor, code: number): void {
  if (code === TAB) throw cursor.error(TAB_INDENT);
  const isIndicator =
    code === DASH || code === QUESTION || code === COLON
      ? isSeparator(cursor.text.charCodeAt(cursor.offset + 1)) || (cursor.inFlow && code !== DASH)
      : code < 128 && CANNOT_START_PLAIN[code] === 1;
  if (isIndicator) throw cursor.error("a value cannot start with this character; quote it if it is text");
}

function readFlowList(cursor: Cursor): ListNode {
  const list: ListNode = { kind: "list", items: [], offset: cursor.offset };
  const wasInFlow = open(cursor, list);
  while (hasEntry(cursor, list, CLOSE_BRACKET, list.items.length === 0)) {
    const offset = cursor.offset;
    const isExplicit = cursor.code() === QUESTION;
    const key = readFlowKey(cursor);
    const value = readFlowValue(cursor, offset, isExplicit);
    if (!value && !isExplicit) {
      list.items.push(key);
    } else {
      list.items.push({ kind: "map", entries: [{ key, value: value ?? cursor.missingValue(cursor.nodeEnd) }], offset });
      cursor.endNode(offset, cursor.nodeEnd);
    }
    list.spans?.push(cursor.entrySpan(offset));
  }
  close(cursor, list, wasInFlow);
  return list;
}

function readFlowMap(cursor: Cursor): MapNode {
  const map: MapNode = { kind: "map", entries: [], offset: cursor.offset };
  const wasInFlow = open(cursor, map);
  while (hasEntry(cursor, map, CLOSE_BRACE, map.entries.length === 0)) {
    const offset = cursor.offset;
    const isExplicit = cursor.code() === QUESTION;
    const key = readFlowKey(cursor);
    map.entries.push({ key, value: readFlowValue(cursor, offset, isExplicit) ?? cursor.missingValue(cursor.offset) });
    map.spans?.push(cursor.entrySpan(offset));
  }
  close(cursor, map, wasInFlow);
  return map;
}

function open(cursor: Cursor, collection: MapNode | ListNode): boolean {
  const spans = cursor.newSpans();
  if (spans) collection.spans = spans;
  const wasInFlow = cursor.inFlow;
  cursor.enterCollection();
  cursor.inFlow = true;
  skipIndicator(cursor);
  return wasInFlow;
}

function close(cursor: Cursor, collection: YamlNode, wasInFlow: boolean): void {
  cursor.leaveCollection();
  cursor.inFlow = wasInFlow;
  cursor.offset++;
  cursor.endNode(collection.offset, cursor.offset);
}

function skipIndicator(cursor: Cursor): void {
  cursor.offset++;
  cursor.skipSpace();
}

/** Passes the comma before the next entry, and says whether there is an entry. */
function hasEntry(cursor: Cursor, collection: YamlNode, closer: number, isFirst: boolean): boolean {
  const isSeparated = isFirst || cursor.code() === COMMA;
  if (isSeparated && !isFirst) skipIndicator(cursor);
  if (cursor.code() === closer) return false;
  if (cursor.atDocumentEnd()) throw cursor.error("this bracket is never closed", collection.offset);
  if (!isSeparated) throw cursor.error(`expected "," or "${String.fromCharCode(closer)}"`);
  return true;
}

function readFlowKey(cursor: Cursor): YamlNode {
  const isExplicit = cursor.code() === QUESTION;
  if (isExplicit) cursor.offset++;
  return readFlowNode(cursor, isExplicit);
}

/** Reads the colon and value of the key that began at `keyStart`, if it has them. */
function readFlowValue(cursor: Cursor, keyStart: number, isExplicit: boolean): YamlNode | undefined {
  if (cursor.code() !== COLON || !(isExplicit || cursor.canBeKey(keyStart))) return undefined;
  cursor.offset++;
  return readFlowNode(cursor, true);
}

function readFlowNode(cursor: Cursor, mayBeMissing: boolean): YamlNode {
  const start = cursor.offset;
  cursor.skipSpace();
  let properties: Properties | undefined;
  while (startsProperty(cursor.code())) properties = joinProperties(cursor, properties, readProperties(cursor));
  const code = cursor.code();
  const isOver = code === COMMA || code === COLON || code === CLOSE_BRACKET || code === CLOSE_BRACE;
  const isMissing = isOver ? mayBeMissing || properties : cursor.atDocumentEnd() || (code === ASTERISK && properties);
  return applyProperties(cursor, isMissing ? cursor.missingValue(start) : readInlineNode(cursor), properties);
}
