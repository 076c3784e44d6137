import { randomBytes } from "node:crypto";
import { chmod, constants, copyFile, access, mkdir, realpath, rename, rm, stat, writeFile } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { CozyschemaError, messageOf } from "../../errors/errors.js";
import { isMissing } from "../../definitions/text-file.js";
import { withoutInterruption } from "./interruption.js";

export interface FileChange {
  path: string;
  /** Nothing removes the file. */
  content: string | Uint8Array | undefined;
}

interface Staged {
  target: string;
  /** A file beside the target that holds the new content. */
  replacement: string | undefined;
  /** A copy of the target, when there is one. */
  backup: string | undefined;
}

/**
 * Makes every change or none, even after Ctrl-C. Each file is replaced by a rename, so no reader sees a part of one.
 * Files keep their mode, links are written through, and missing folders are made.
 */
export function writeFiles(changes: readonly FileChange[]): Promise<void> {
  return withoutInterruption(() => writeAll(changes));
}

async function writeAll(changes: readonly FileChange[]): Promise<void> {
  const staged: Staged[] = [];
  const replaced: Staged[] = [];
  const scratchFiles: string[] = [];
  const newFolders: string[] = [];
  let file: string | undefined;
  try {
    for (const change of changes) {
      file = change.path;
      staged.push(await stage(change, { scratchFiles, newFolders }));
    }
    for (const entry of staged) {
      file = entry.target;
      await moveOrRemove(entry.replacement, entry.target);
      replaced.push(entry);
    }
  } catch (error) {
    for (const { backup, target } of replaced.reverse()) await moveOrRemove(backup, target);
    for (const folder of newFolders) await rm(folder, { recursive: true, force: true });
    const detail = `cannot write it, so no file was changed: ${messageOf(error)}`;
    throw new CozyschemaError("file", detail, { location: { file }, cause: error });
  } finally {
    await Promise.allSettled(scratchFiles.map((path) => rm(path)));
  }
}

async function stage(
  { path, content }: FileChange,
  made: { scratchFiles: string[]; newFolders: string[] },
): Promise<Staged> {
  const existing = await realpath(path).catch((error: unknown) => {
    if (isMissing(error)) return undefined;
    throw error;
  });
  const target = content === undefined ? resolve(path) : (existing ?? resolve(path));
  const scratchFile = (): string => {
    // Helm skips files under templates/ whose names start with a dot.
    const name = join(dirname(target), `.cozyschema-${randomBytes(6).toString("hex")}`);
    made.scratchFiles.push(name);
    return name;
  };
  let backup: string | undefined;
  if (existing !== undefined) {
    // A rename would replace a read-only file without complaint.
    await access(existing, constants.W_OK);
    backup = scratchFile();
    await copyFile(existing, backup);
  }
  if (content === undefined) return { target, replacement: undefined, backup };

  const newFolder = await mkdir(dirname(target), { recursive: true });
  if (newFolder !== undefined) made.newFolders.push(newFolder);
  const replacement = scratchFile();
  const mode = existing === undefined ? undefined : (await stat(existing)).mode;
  await writeFile(replacement, content, { flag: "wx", flush: true, mode });
  if (mode !== undefined) await chmod(replacement, mode);
  return { target, replacement, backup };
}

function moveOrRemove(source: string | undefined, target: string): Promise<void> {
  return source === undefined ? rm(target, { force: true }) : rename(source, target);
}
