import { realpath } from "node:fs/promises";
import { dirname, join, sep } from "node:path";
import { diffArrays } from "diff";
import { listFolder } from "../../authoring/files/list-folder.js";
import { type FileChange, writeFiles } from "../../authoring/files/write-files.js";
import { isMissing, readTextFile } from "../../definitions/text-file.js";
import { hash } from "../../host/index.js";
import { CozyschemaError } from "../../errors/errors.js";
import { type DiskFile, type FileEdit, isEditable, type FolderSnapshot } from "../files.js";
import { UiRequestError } from "./request-error.js";

const LINE_BREAK = /\r\n?|\n/g;

/** A package's folder, as the page reads and writes it. */
export class PackageFolder {
  /** Saves run one after another, so that none can slip between another's check and its write. */
  #lastSave: Promise<unknown> = Promise.resolve();

  constructor(readonly dir: string) {}

  async read(): Promise<FolderSnapshot> {
    const names = await listFolder(join(this.dir, "api"));
    const paths = names.map((name) => `api/${name}`).filter(isEditable);
    const files: DiskFile[] = [];
    const unreadable: string[] = [];
    for (const path of [...paths, "values.yaml"]) {
      try {
        const text = (await readTextFile(join(this.dir, path)))?.text;
        if (text !== undefined) files.push({ path, text: text.replace(LINE_BREAK, "\n"), revision: revisionOf(text) });
      } catch (error) {
        if (!(error instanceof CozyschemaError)) throw error;
        unreadable.push(error.message);
      }
    }
    return { dir: this.dir, files, unreadable };
  }

  /** Saves all of the edits or none. It refuses a file that is not the package's own, or that has changed on disk. */
  save(edits: readonly FileEdit[]): Promise<void> {
    const saving = this.#lastSave.then(async () => {
      await writeFiles(await Promise.all(edits.map((edit) => this.#changeFor(edit))));
    });
    this.#lastSave = saving.catch(() => undefined);
    return saving;
  }

  async #changeFor({ path, text, base }: FileEdit): Promise<FileChange> {
    if (!isEditable(path)) throw new UiRequestError(403, `${path} is not a schema, a view or a sample of this package`);
    const target = join(this.dir, path);
    const root = await realpath(this.dir);
    const realTarget = await realPathOfNearest(target);
    if (!realTarget.startsWith(root + sep)) {
      throw new UiRequestError(403, `${path} is a link that leads out of the package; edit it in your own editor`);
    }
    const file = await readTextFile(target);
    const revision = file ? revisionOf(file.text) : null;
    if (revision !== base) {
      throw new UiRequestError(409, `${path} has changed on disk, so nothing was saved`);
    }
    return { path: target, content: file ? file.encode(withLineBreaksOf(file.text, text)) : text };
  }
}

function revisionOf(text: string): string {
  return hash("sha256", text, "base64url");
}

/** The real path of a file, or of the nearest folder above it that exists. */
async function realPathOfNearest(path: string): Promise<string> {
  return realpath(path).catch((error: unknown) => {
    if (!isMissing(error)) throw error;
    return realPathOfNearest(dirname(path));
  });
}

/** Gives each line that was not edited the line break that it had, and each other line the file's first. */
function withLineBreaksOf(original: string, edited: string): string {
  if (!original.includes("\r")) return edited;
  const breaks = original.match(LINE_BREAK) ?? [];
  const [usual = "\n"] = breaks;
  const lines: { text: string; lineBreak: string }[] = [];
  let oldIndex = 0;
  for (const { value, added, removed } of diffArrays(original.split(LINE_BREAK), edited.split(LINE_BREAK))) {
    for (const text of value) {
      if (!removed) lines.push({ text, lineBreak: added ? usual : (breaks[oldIndex] ?? usual) });
      if (!added) oldIndex++;
    }
  }
  return lines.map(({ text, lineBreak }, index) => (index === lines.length - 1 ? text : text + lineBreak)).join("");
}
