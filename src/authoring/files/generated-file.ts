import { readTextFile } from "../../definitions/text-file.js";
import type { FileChange } from "./write-files.js";

/** A file as it is and as it should be. There is no text where there is no file. */
export interface GeneratedFile extends FileChange {
  before: string | undefined;
  after: string | undefined;
  /** What its author should know, whether or not it changes. */
  notes?: string[];
}

export function isStale({ before, after }: GeneratedFile): boolean {
  return before !== after;
}

/** A file whose new text follows from its present one. It keeps its encoding. */
export async function editedFile(
  path: string,
  edit: (text: string | undefined) => string | undefined,
): Promise<GeneratedFile> {
  const file = await readTextFile(path);
  const after = edit(file?.text);
  return { path, before: file?.text, after, content: after === undefined ? undefined : (file?.encode(after) ?? after) };
}

/** A file that is ours from start to end. It keeps its line endings, which git may have changed. */
export function wholeFile(path: string, text: string | undefined): Promise<GeneratedFile> {
  return editedFile(path, (before) => (before?.includes("\r\n") ? text?.replaceAll("\n", "\r\n") : text));
}
