import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";
import { parseJson } from "../../src/values/json.js";

export const repository = fileURLToPath(new URL("../..", import.meta.url));

export const conformancePath = (...parts: string[]) => join(repository, "test/conformance/data", ...parts);

/** A path in `../shared`, which holds other projects' files. Says so, and gives nothing, when it is not there. */
export function sharedPath(...parts: string[]) {
  const path = join(repository, "../shared", ...parts);
  if (existsSync(path)) return path;
  console.warn(`../shared/${parts.join("/")} is not there: the tests that read it are skipped or use a stand-in.`);
  return undefined;
}

export function readJsonLines(path: string) {
  const lines = readFileSync(path, "utf8").trim().split("\n");
  return lines.map((line) => parseJson(line));
}

/** A folder with the given files, which goes when the running test ends. */
export function scratchFolder(files: Record<string, string | Uint8Array> = {}) {
  const folder = mkdtempSync(join(tmpdir(), "cozyschema-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}
