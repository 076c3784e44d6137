// The page's copies of a package's files, and what becomes of them when the disk changes.
import { applyPatch, structuredPatch } from "diff";
import type { DiskFile, FileEdit } from "./files.js";

export interface FileDraft {
  text: string;
  /** The file that `text` is an edit of. There is none for a file that is not on disk. */
  base: DiskFile | undefined;
  /** Set when the disk has changed in a way that cannot be joined with the edit. Null means that the file is gone. */
  conflict?: DiskFile | null;
}

export type FileDrafts = ReadonlyMap<string, FileDraft>;

export function isEdited({ text, base }: FileDraft): boolean {
  return text !== base?.text;
}

/** The drafts after a look at the disk. Neither an edit nor a change on disk is ever dropped. */
export function withDisk(drafts: FileDrafts, files: readonly DiskFile[]): FileDrafts {
  const disk = new Map(files.map((file) => [file.path, file]));
  const paths = [...new Set([...drafts.keys(), ...disk.keys()])].sort();
  const next = new Map<string, FileDraft>();
  for (const path of paths) {
    const draft = rebased(drafts.get(path), disk.get(path));
    if (draft) next.set(path, draft);
  }
  return next;
}

/** One draft after a look at its file. An edit stays, on top of what is on disk now if the two can be joined. */
function rebased(draft: FileDraft | undefined, file: DiskFile | undefined): FileDraft | undefined {
  if (draft === undefined || !isEdited(draft)) return file && { text: file.text, base: file };
  const { text, base } = draft;
  if (file?.revision === base?.revision) return { text, base };
  if (file?.text === text) return { text, base: file };
  const joined = base && file && joinEdits({ base: base.text, ours: text, theirs: file.text });
  return joined === undefined ? { text, base, conflict: file ?? null } : { text: joined, base: file };
}

/** Both edits in one text. They must be apart, and so give the same text whichever of them is applied first. */
function joinEdits({ base, ours, theirs }: Record<"base" | "ours" | "theirs", string>): string | undefined {
  const replay = (edited: string, onto: string): string | false =>
    applyPatch(onto, structuredPatch("", "", base, edited, "", "", { context: 2 }));
  const joined = replay(ours, theirs);
  return joined !== false && joined === replay(theirs, ours) ? joined : undefined;
}

/** The drafts once these edits are on disk. The user may have typed on meanwhile. */
export function withSaved(drafts: FileDrafts, edits: readonly FileEdit[], files: readonly DiskFile[]): FileDrafts {
  const saved = new Map(drafts);
  for (const { path, text } of edits) {
    // No file has this revision, so whatever is on disk now is taken as a change to the saved text.
    saved.set(path, { text: drafts.get(path)?.text ?? text, base: { path, text, revision: "" } });
  }
  return withDisk(saved, files);
}
