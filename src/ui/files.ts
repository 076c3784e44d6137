// The files that the page works on, and how it and its server speak of them. Paths start at the package's folder.
import { isViewFile } from "../authoring/views/view-file.js";
import { isSchemaFile } from "../definitions/package-source.js";

export interface DiskFile {
  path: string;
  /** With `\n` between lines, whatever the file has. */
  text: string;
  /** Changes whenever the file's content does. */
  revision: string;
}

/** The answer to `GET /api/files`. */
export interface FolderSnapshot {
  dir: string;
  files: DiskFile[];
  /** Why some files are missing from `files`. */
  unreadable: string[];
}

/** `PUT /api/files` takes a list of these, and saves all of them or none. */
export interface FileEdit {
  path: string;
  text: string;
  /** The revision that was edited, or null for a file that must not exist yet. */
  base: string | null;
}

/** The version that a file is a sample of, if it is a sample. */
export function sampleVersionOf(path: string): string | undefined {
  return /^api\/samples\/([a-z][a-z\d-]*)\/(?:[^./][^/]*\/)*[^./][^/]*\.(?:ya?ml|json)$/.exec(path)?.[1];
}

/** Whether the page may write a file. */
export function isEditable(path: string): boolean {
  if (/[\\\p{Cc}]/u.test(path)) return false;
  return isSchemaFile(path) || isViewFile(path) || sampleVersionOf(path) !== undefined;
}
