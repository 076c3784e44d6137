import { parseAllDocuments } from "yaml";
import { CozyschemaError, locateOffset, unlessRefused } from "../../values/errors.js";
import { parseJson } from "../../values/json.js";
import { clone, isEqual, type Value } from "../../values/value.js";
import { parseYamlDocuments } from "../../values/yaml/index.js";
import { restoreMovedComments } from "./moved-comments.js";
import { YamlRewriter } from "./yaml-rewriter.js";
import { nodeEnd, nodeStart } from "./yaml-spans.js";

/** Gives a document's new value. It may change its argument and return that. An empty document is `null`. */
type DocumentEdit = (document: Value) => Value;

/**
 * Edits each document of a YAML or JSON text, as Helm reads it. Only the parts whose value changes are written anew:
 * comments, blank lines, quoting, key order and line endings stay byte for byte, and comments follow what moves.
 * A new key goes after the one that it follows in the new value. The result is read back, and an edit that would not
 * mean what was asked for is refused.
 *
 * This module loads the `yaml` library, so a command that seldom edits should import it only when it does.
 */
export function editYaml(text: string, edit: DocumentEdit, file?: string): string {
  parseYamlDocuments(text, file);
  const documents = parseAllDocuments(text, { keepSourceTokens: true, uniqueKeys: false, schema: "failsafe" });
  const ends = documents.slice(0, -1).map(({ range }) => range[2]);
  const pieces = [...ends, text.length].map((end, index) => {
    const start = ends[index - 1] ?? 0;
    const source = text.slice(start, end);
    const before = readDocument(source);
    const after = edit(clone(before));
    if (isEqual(before, after)) return source;
    for (const expandsAliases of [false, true]) {
      const edited = rewrite(source, { before, after, expandsAliases });
      if (!means(edited, after)) continue;
      const commented = restoreMovedComments(source, edited);
      return commented !== edited && means(commented, after) ? commented : edited;
    }
    throw new CozyschemaError("file", "cannot edit this document in place; write it in plain block style", {
      location: { file, line: locateOffset(text, start).line },
    });
  });
  return pieces.join("");
}

function rewrite(source: string, edit: { before: Value; after: Value; expandsAliases: boolean }): string {
  const { before, after, expandsAliases } = edit;
  const rewriter = new YamlRewriter(source, { isJson: isJson(source), expandsAliases });
  const [document] = parseAllDocuments(source, { keepSourceTokens: true, uniqueKeys: false, schema: "failsafe" });
  const node = document?.contents;
  if (node && node.range[0] < node.range[1]) {
    const head = source.slice(0, nodeStart(source, node));
    return head + rewriter.root(node, before, after) + source.slice(nodeEnd(source, node));
  }
  const newline = source.includes("\r\n") ? "\r\n" : "\n";
  const head = source === "" || source.endsWith("\n") ? source : source + newline;
  return head + rewriter.root(undefined, before, after) + newline;
}

function readDocument(source: string): Value {
  return parseYamlDocuments(source)[0] ?? null;
}

function means(source: string, value: Value): boolean {
  return unlessRefused(() => isEqual(readDocument(source), value)) ?? false;
}

function isJson(source: string): boolean {
  try {
    // `{}` is more often an empty YAML file than JSON.
    return parseJson(source) !== null && source.trim() !== "{}";
  } catch {
    return false;
  }
}
