import { Document, isCollection, type Scalar, visit } from "yaml";
import type { Value } from "../../values/value.js";
import { resolveScalar } from "../../values/yaml/index.js";
import { unicodeEscape } from "../show.js";

interface YamlLayout {
  /** Whether a list is indented under its key. The default is true. */
  indentLists?: boolean;
  /** Writes everything on one line, in brackets. */
  flow?: boolean;
  /** The style that a string should keep, if it can be written that way. */
  style?: Scalar.Type | undefined;
}

/** Characters that the library leaves as they are, and that Helm refuses or reads as line breaks. */
const NEEDS_ESCAPE = /[\u007f-\u009f\u2028\u2029\ufeff\ufffe\uffff]/g;

/** YAML for people to read and edit: keys in their own order, no folded lines. Helm reads it back as `value`. */
export function formatYaml(value: Value, { indentLists = true, flow = false, style }: YamlLayout = {}): string {
  const document = new Document(value, { aliasDuplicateObjects: false, compat: "yaml-1.1" });
  if (flow && isCollection(document.contents)) document.contents.flow = true;
  visit(document, {
    Scalar(role, node) {
      if (typeof node.value !== "string") return;
      const needsOneLine = flow || role === "key";
      // In brackets, Helm's parser ends a plain scalar at any question mark.
      const endsEarly = (needsOneLine && /\n|^[?:]|:$/.test(node.value)) || (flow && node.value.includes("?"));
      if (needsQuotes(node.value) || endsEarly) node.type = "QUOTE_DOUBLE";
      else if (style !== undefined && role !== "key") node.type = style;
      else if (!needsOneLine && node.value.startsWith('{"')) node.type = "BLOCK_LITERAL";
    },
  });
  const text = document.toString({
    lineWidth: 0,
    indentSeq: indentLists,
    flowCollectionPadding: false,
    doubleQuotedMinMultiLineLength: Infinity,
  });
  return escapeForHelm(text);
}

/** Escapes what Helm cannot read, in text that has such characters only between double quotes. */
export function escapeForHelm(text: string): string {
  return text.replace(NEEDS_ESCAPE, unicodeEscape);
}

function needsQuotes(text: string): boolean {
  // Blocks that start or end with blank space depend on the text around them.
  if (text === "<<" || text.search(NEEDS_ESCAPE) >= 0 || /^\s|\n\s*\n$|\n[ \t]+$|\t/.test(text)) return true;
  if (/^[-+]?\.(inf|nan)$/i.test(text)) return true;
  return resolveScalar({ kind: "scalar", style: "plain", text, tag: undefined, offset: 0, end: 0 }) !== text;
}
