import type { Anchor } from "./anchors.js";
import { AMPERSAND, EXCLAMATION, isSeparator } from "./characters.js";
import type { Cursor } from "./cursor.js";
import type { YamlNode } from "./node.js";

/** The anchor and the tag that may stand before a node. */
export interface Properties {
  anchor: Anchor | undefined;
  tag: string | undefined;
}

const NAME = /[\w-]*/y;
const TAG = /!<([\w\-;/?:@&=+$,.!~*'()[\]%]+)>|(![\w-]*!|!)([\w\-;/?:@&=+$,.!~*'()[\]%]*)/y;
const STANDARD_PREFIX = "tag:yaml.org,2002:";

export function startsProperty(code: number): boolean {
  return code === AMPERSAND || code === EXCLAMATION;
}

/** Reads the properties that are on this line, and the space after them. */
export function readProperties(cursor: Cursor): Properties {
  const start = cursor.offset;
  let properties: Properties = { anchor: undefined, tag: undefined };
  while (startsProperty(cursor.code()) && cursor.lineStart <= start) {
    const offset = cursor.offset;
    const next =
      cursor.code() === AMPERSAND
        ? { anchor: cursor.anchors.open(readName(cursor), offset), tag: undefined }
        : { anchor: undefined, tag: readTag(cursor) };
    properties = joinProperties(cursor, properties, next);
    cursor.canStartBlock = false;
    cursor.skipSpace();
  }
  return properties;
}

export function joinProperties(cursor: Cursor, first: Properties | undefined, second: Properties): Properties {
  if (!first) return second;
  if ((first.anchor && second.anchor) || (first.tag !== undefined && second.tag !== undefined)) {
    throw cursor.error("a value can have only one anchor and one tag");
  }
  return { anchor: first.anchor ?? second.anchor, tag: first.tag ?? second.tag };
}

/** Gives a finished node its properties. Helm ignores the tag of a list or map. */
export function applyProperties(cursor: Cursor, node: YamlNode, properties: Properties | undefined): YamlNode {
  if (!properties) return node;
  if (properties.anchor) cursor.anchors.close(properties.anchor, node, cursor.offset);
  if (node.kind === "scalar") node.tag = properties.tag;
  return node;
}

export function readAlias(cursor: Cursor): YamlNode {
  const offset = cursor.offset;
  const name = readName(cursor);
  cursor.endNode(offset, cursor.offset);
  return cursor.anchors.follow(name, offset);
}

function readName(cursor: Cursor): string {
  const start = cursor.offset;
  NAME.lastIndex = start + 1;
  const name = NAME.exec(cursor.text)?.[0] ?? "";
  cursor.offset += 1 + name.length;
  if (name === "" || !(isSeparator(cursor.code()) || "?:,]}%@`".includes(cursor.text.charAt(cursor.offset)))) {
    throw cursor.error('not a valid anchor or alias; quote a text that starts with "&" or "*"', start);
  }
  return name;
}

function readTag(cursor: Cursor): string {
  const start = cursor.offset;
  TAG.lastIndex = start;
  const [whole = "!", verbatim, handle = "!", suffix = ""] = TAG.exec(cursor.text) ?? [];
  cursor.offset += whole.length;
  const prefix = cursor.tagPrefixes?.get(handle) ?? { "!": "!", "!!": STANDARD_PREFIX }[handle];
  const isComplete = isSeparator(cursor.code()) && (suffix !== "" || handle === "!");
  const tag = isComplete && prefix !== undefined ? unescapeUri(verbatim ?? prefix + suffix) : undefined;
  if (tag === undefined) throw cursor.error('not a valid tag; quote a text that starts with "!"', start);
  return tag.startsWith(STANDARD_PREFIX) ? `!!${tag.slice(STANDARD_PREFIX.length)}` : tag;
}

function unescapeUri(text: string): string | undefined {
  try {
    return decodeURIComponent(text);
  } catch {
    return undefined;
  }
}
