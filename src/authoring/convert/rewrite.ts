import { locateOffset } from "../../errors/errors.js";
import { stringifyJson } from "../../values/json.js";
import { editDocuments, type EditedText } from "../files/edit-yaml.js";
import { lineEnd } from "../files/yaml-layout.js";
import type { DraftFile } from "./draft.js";
import { type ConvertedFile, hasChanges } from "./output.js";
import { DocumentReport } from "./report.js";
import type { Workspace } from "./workspace.js";

/** The text of a file with the results of its documents. */
export function rewrittenText(file: ConvertedFile): EditedText {
  const { input, documents } = file;
  if (!hasChanges(file)) return { text: input.text, droppedComments: [] };
  const [first] = documents;
  if (first?.text === undefined) return { text: `${stringifyJson(first?.result ?? null, 2)}\n`, droppedComments: [] };
  return editDocuments(
    input.text,
    (before, index) => ({ after: documents[index]?.result ?? before, moves: documents[index]?.moves }),
    input.path,
  );
}

/** As `rewrittenText`, with a warning for each comment that is dropped. */
export function rewriteDraft(file: DraftFile): string {
  const { text: old, path } = file.input;
  const { text, droppedComments } = rewrittenText(file);
  for (const offset of droppedComments) {
    const report =
      file.holder?.place.report ??
      new DocumentReport(file.remarks, () => ({ file: path, ...locateOffset(old, offset) }));
    report.add(
      "warning",
      [],
      `this comment has no place any more, and is dropped: ${old.slice(offset, lineEnd(old, offset))}`,
    );
  }
  return text;
}

/** Puts the new text of each file that is kept in a string, such as a ConfigMap's values, into the document that holds it. */
export function storeEmbeddedFiles({ embedded }: Workspace): void {
  for (const file of embedded.toReversed().filter(hasChanges)) {
    file.holder?.place.document.set(file.holder.place.path, file.holder.store(rewriteDraft(file)));
  }
}
