import { readdir, realpath, stat } from "node:fs/promises";
import { join } from "node:path";
import { CozyschemaError, messageOf } from "../../values/errors.js";
import { decodeText } from "../../values/text.js";
import { compareStrings } from "../../values/value.js";
import { isMissing, readTextFile, type TextFile } from "../../definitions/text-file.js";

export const STDIN = "-";

export interface Input extends TextFile {
  path: string;
  /** Whether it was found in a folder, so that nobody has said that it is the package's. */
  isFound: boolean;
}

/** Reads the given files, and the YAML and JSON files under the given folders. Each is read once, whatever links to it. */
export async function readInputs(paths: readonly string[], stdin: () => AsyncIterable<Uint8Array>): Promise<Input[]> {
  const inputs = new Map<string, Input>();
  for (const path of new Set(paths)) {
    if (path === STDIN) {
      inputs.set(STDIN, await readStream(stdin()));
      continue;
    }
    const isFound = (await stat(path).catch(refuse(path))).isDirectory();
    for (const file of isFound ? await findFiles(path) : [path]) {
      // A pipe, such as the one behind /dev/stdin, has no real path.
      const identity = await realpath(file).catch(() => file);
      if (isFound && inputs.has(identity)) continue;
      const content = await readTextFile(file);
      if (content) inputs.set(identity, { ...content, path: file, isFound });
    }
  }
  return [...inputs.values()];
}

async function readStream(stream: AsyncIterable<Uint8Array>): Promise<Input> {
  const chunks: Uint8Array[] = [];
  for await (const chunk of stream) chunks.push(chunk);
  const path = "<stdin>";
  return { path, text: decodeText(Buffer.concat(chunks), path), encode: (text) => Buffer.from(text), isFound: false };
}

/** Links to folders are not followed, since they may form a loop. */
async function findFiles(folder: string): Promise<string[]> {
  const entries = await readdir(folder, { withFileTypes: true }).catch(refuse(folder));
  const files: string[] = [];
  for (const entry of entries.sort((a, b) => compareStrings(a.name, b.name))) {
    if (entry.name.startsWith(".") || entry.name === "node_modules") continue;
    const path = join(folder, entry.name);
    if (entry.isDirectory()) files.push(...(await findFiles(path)));
    else if (/\.(?:ya?ml|json)$/i.test(entry.name)) files.push(path);
  }
  return files;
}

function refuse(file: string): (cause: unknown) => never {
  return (cause) => {
    const detail = isMissing(cause) ? "no such file or folder" : `cannot read it: ${messageOf(cause)}`;
    throw new CozyschemaError("file", detail, { location: { file }, cause });
  };
}
