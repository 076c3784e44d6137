import { readdir, realpath, stat } from "node:fs/promises";
import { dirname, join, resolve, sep } from "node:path";
import { CozyschemaError, messageOf } from "../../errors/errors.js";
import { decodeText } from "../../host/text.js";
import { compareStrings } from "../../values/value.js";
import { isMissing, readTextFile, type TextFile } from "../../definitions/text-file.js";
import { type InputFile, inputOfText } from "./input.js";

export const STDIN = "-";

const MANIFEST_NAME = /\.(?:ya?ml|json)$|^Kustomization$/i;
/** The kinds of templates and scripts in which people keep values. */
const PROGRAM_NAME = /\.(?:gotmpl|tmpl|tpl|j2|tf|tfvars|tftpl|hcl|jsonnet|libsonnet|cue|nix|sh)$/i;
/** Where the chart of a file such as `values.yaml`, `env/prod.yaml` or `env/prod/values.yaml` may be. */
const CHART_FOLDERS = [".", "..", "../.."];

/** Reads the given files, and the YAML and JSON files under the given folders. Each is read once, whatever links to it. */
export async function readInputs(
  paths: readonly string[],
  stdin: () => AsyncIterable<Uint8Array>,
): Promise<InputFile[]> {
  const inputs = new Map<string, InputFile>();
  for (const path of new Set(paths)) {
    if (path === STDIN) {
      inputs.set(STDIN, await readStream(stdin()));
      continue;
    }
    const isFound = (await stat(path).catch(refuseUnreadable(path))).isDirectory();
    for (const file of isFound ? await findFiles(path, MANIFEST_NAME) : [path]) {
      // A pipe, such as the one behind /dev/stdin, has no real path.
      const identity = await realpath(file).catch(() => file);
      if (isFound && inputs.has(identity)) continue;
      const content = await readTextFile(file);
      if (content) inputs.set(identity, inputOf(file, content, isFound));
    }
  }
  return [...inputs.values()];
}

/**
 * What `convert` reads besides its inputs, and never changes: the templates and scripts under the given folders, and
 * each Chart.yaml near a given file, which says under what key a subchart's values are.
 */
export async function readSurroundings(
  paths: readonly string[],
): Promise<{ programs: InputFile[]; charts: InputFile[] }> {
  const programs = new Set<string>();
  const charts = new Set<string>();
  for (const path of paths.filter((each) => each !== STDIN)) {
    if ((await stat(path)).isDirectory()) {
      for (const file of await findFiles(path, PROGRAM_NAME)) programs.add(file);
    } else {
      for (const up of CHART_FOLDERS) charts.add(join(dirname(path), up, "Chart.yaml"));
    }
  }
  const readAll = async (files: Set<string>): Promise<InputFile[]> => {
    const inputs: InputFile[] = [];
    for (const file of files) {
      // What is not text holds no values.
      const content = await readTextFile(file).catch(() => undefined);
      if (content) inputs.push(inputOf(file, content, true));
    }
    return inputs;
  };
  return { programs: await readAll(programs), charts: await readAll(charts) };
}

function inputOf(path: string, content: TextFile, isFound: boolean): InputFile {
  return { ...content, path, absolutePath: resolve(path).replaceAll(sep, "/"), isFound };
}

async function readStream(stream: AsyncIterable<Uint8Array>): Promise<InputFile> {
  const chunks: Uint8Array[] = [];
  for await (const chunk of stream) chunks.push(chunk);
  const path = "<stdin>";
  return inputOfText(path, decodeText(Buffer.concat(chunks), path));
}

/** Links to folders are not followed, since they may form a loop. */
async function findFiles(folder: string, wanted: RegExp): Promise<string[]> {
  const entries = await readdir(folder, { withFileTypes: true }).catch(refuseUnreadable(folder));
  const files: string[] = [];
  for (const entry of entries.sort((a, b) => compareStrings(a.name, b.name))) {
    if (entry.name.startsWith(".") || entry.name === "node_modules") continue;
    const path = join(folder, entry.name);
    if (entry.isDirectory()) files.push(...(await findFiles(path, wanted)));
    else if (wanted.test(entry.name)) files.push(path);
  }
  return files;
}

function refuseUnreadable(file: string): (cause: unknown) => never {
  return (cause) => {
    const detail = isMissing(cause) ? "no such file or folder" : `cannot read it: ${messageOf(cause)}`;
    throw new CozyschemaError("file", detail, { location: { file }, cause });
  };
}
