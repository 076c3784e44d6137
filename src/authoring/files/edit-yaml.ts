import { CozyschemaError, locateOffset, unlessRefused } from "../../errors/errors.js";
import { parseJson } from "../../values/json.js";
import { clone, isEqual, type Value } from "../../values/value.js";
import { nodeToValue, parseYamlDocuments, readDocuments } from "../../values/yaml/index.js";
import { commentsIn, leavingComments, lostComments, withComments, withoutComments } from "./moved-comments.js";
import { newlineOf, readLayout } from "./yaml-layout.js";
import { type Moves, YamlRewriter } from "./yaml-rewriter.js";

export type { Moves };

export interface DocumentEdit {
  after: Value;
  /** With this, a renamed field keeps its place and comments follow their fields. */
  moves?: Moves | undefined;
}

export interface EditedText {
  text: string;
  /** Where the old text has comments that found no place in the new one. Only edits with `moves` look for them. */
  droppedComments: number[];
}

/** As `editDocuments`, for an edit that moves no field. It may change its argument and return that. */
export function editYaml(text: string, edit: (document: Value) => Value, file?: string): string {
  return editDocuments(text, (document) => ({ after: edit(document) }), file).text;
}

/**
 * Edits each document of a YAML or JSON text, as Helm reads it. An empty document is `null`. Only the parts whose value
 * changes are written anew: comments, blank lines, quoting, key order and line endings stay byte for byte. A new key
 * goes after the one that it follows in the new value. The result is read back, and an edit that would not mean what
 * was asked for is refused.
 *
 * This module loads the `yaml` library, so a command that seldom edits should import it only when it does.
 */
export function editDocuments(
  text: string,
  editOf: (document: Value, index: number) => DocumentEdit,
  file?: string,
): EditedText {
  const documents = readDocuments({ text, file }).map(({ root, start, end }) => ({
    start,
    end,
    before: nodeToValue(root, { text, file }),
  }));
  if (documents.length === 0) documents.push({ start: 0, end: text.length, before: null });

  const result: EditedText = { text: "", droppedComments: [] };
  for (const [index, { start, end, before }] of documents.entries()) {
    const source = text.slice(start, end);
    const edit = editOf(clone(before), index);
    const edited = editDocument(source, { ...edit, before, newline: newlineOf(text) });
    if (edited === undefined) {
      throw new CozyschemaError("file", "cannot edit this document in place; write it in plain block style", {
        location: { file, line: locateOffset(text, start).line },
      });
    }
    result.text += edited.text;
    result.droppedComments.push(...edited.droppedComments.map((offset) => start + offset));
  }
  return result;
}

interface Rewrite extends DocumentEdit {
  before: Value;
  newline: string;
}

function editDocument(source: string, edit: Rewrite): EditedText | undefined {
  const { before, after, moves } = edit;
  if (isEqual(before, after)) return { text: source, droppedComments: [] };
  const comments = moves ? commentsIn(source) : [];
  if (moves === undefined || comments.length === 0) {
    const text = rewriteFaithfully(source, edit);
    return text === undefined ? undefined : { text, droppedComments: [] };
  }

  const leaving = new Set(leavingComments(comments, moves));
  const bare = rewriteFaithfully(withoutComments(source, [...leaving]), edit);
  if (bare === undefined) return undefined;
  const staying = comments.filter((comment) => !leaving.has(comment));
  const displaced = new Set([...leaving, ...lostComments(staying, bare, moves)]);
  const commented = withComments(bare, { comments: comments.filter((each) => displaced.has(each)), source, moves });
  const text = means(commented, after) ? commented : bare;
  return { text, droppedComments: lostComments(comments, text, moves).map(({ offset }) => offset) };
}

/** Aliases stay if they can. */
function rewriteFaithfully(source: string, edit: Rewrite): string | undefined {
  for (const expandsAliases of [false, true]) {
    const text = rewrite(source, edit, expandsAliases);
    if (means(text, edit.after)) return text;
  }
  return undefined;
}

function rewrite(source: string, { before, after, moves, newline }: Rewrite, expandsAliases: boolean): string {
  const rewriter = new YamlRewriter(source, { isJson: isJson(source), expandsAliases, moves, newline });
  const { root } = readLayout(source);
  if (root && root.form !== "missing") {
    return source.slice(0, root.start) + rewriter.root(root, before, after) + source.slice(root.end);
  }
  const head = source === "" || /[\r\n]$/.test(source) ? source : source + newline;
  return head + rewriter.root(undefined, before, after) + newline;
}

function means(source: string, value: Value): boolean {
  return unlessRefused(() => isEqual(parseYamlDocuments(source), [value])) ?? false;
}

function isJson(source: string): boolean {
  // `{}` is more often an empty YAML file than JSON.
  return source.trim() !== "{}" && (unlessRefused(() => parseJson(source)) ?? null) !== null;
}
