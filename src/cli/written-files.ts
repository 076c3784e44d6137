import type { GeneratedFile } from "../authoring/files/generated-file.js";
import { writeFiles } from "../authoring/files/write-files.js";
import { print, printable, printNotice } from "./output.js";

export function printNotes(notes: readonly string[]): void {
  for (const note of notes) printNotice(`note: ${printable(note)}`);
}

/** Writes all the files or none, and names each. */
export async function writeAndList(files: readonly GeneratedFile[]): Promise<void> {
  await writeFiles(files);
  for (const { path, after } of files) print(`${after === undefined ? "removed" : "wrote"} ${printable(path)}`);
}
