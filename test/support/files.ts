import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";
import { parseJson } from "../../src/values/json.js";

export const repository = fileURLToPath(new URL("../..", import.meta.url));

export const conformancePath = (...parts: string[]) => join(repository, "test/conformance/data", ...parts);

/**
 * A path in `../shared`, which holds other projects' files. Says so, and gives nothing, when it is not there. With
 * CI=true that is a failure, unless COZYSCHEMA_WITHOUT_SHARED=1 says that it is meant.
 */
export function sharedPath(...parts: string[]) {
  const path = join(repository, "../shared", ...parts);
  if (existsSync(path)) return path;
  const lack = `../shared/${parts.join("/")} is not there`;
  if (process.env.CI === "true" && process.env.COZYSCHEMA_WITHOUT_SHARED !== "1") {
    throw new Error(`${lack}. To run fewer tests without it, set COZYSCHEMA_WITHOUT_SHARED=1.`);
  }
  console.warn(`${lack}: the tests that read it are skipped or use a stand-in.`);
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

/** The files under a folder, with what its links lead to. */
export function readFolder(folder: string, within = ""): Record<string, Buffer> {
  const files = {};
  for (const name of readdirSync(join(folder, within))) {
    const path = join(within, name);
    if (statSync(join(folder, path)).isDirectory()) Object.assign(files, readFolder(folder, path));
    else files[path] = readFileSync(join(folder, path));
  }
  return files;
}
