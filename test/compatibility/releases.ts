import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parseJson } from "../../src/values/json.js";
import { readJsonLines } from "../support/files.js";

/** Every release, by its commit. Each has a folder in fixtures/. */
export const RELEASES = ["91c44f0"];

export function fixturesOf(release: string) {
  const path = (name: string) => join(import.meta.dirname, "fixtures", release, name);
  return {
    path,
    json: (name: string) => parseJson(readFileSync(path(name), "utf8")),
    lines: (name: string) => readJsonLines(path(name)),
  };
}
