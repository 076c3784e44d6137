import { stringAt } from "../../values/path.js";
import { isEqual, type Value } from "../../values/value.js";
import { writeYaml } from "../../values/yaml/index.js";
import type { Moves } from "../files/yaml-rewriter.js";
import type { Document } from "./documents.js";
import type { InputFile } from "./input.js";

export interface ConvertedFile {
  input: InputFile;
  /** Every document of the file. One that is left alone has no result, and one that is merged into another has null. */
  documents: readonly (Document & { result: Value | undefined; moves?: Moves })[];
}

export function hasChanges({ documents }: ConvertedFile): boolean {
  return documents.some(({ value, result }) => result !== undefined && !isEqual(value ?? {}, result));
}

function filledDocuments(files: readonly ConvertedFile[]): ConvertedFile["documents"] {
  const all = files.flatMap(({ documents }) => documents);
  return all.filter(({ value, result }) => (result === undefined ? value : result) !== null);
}

/** One YAML stream. A document that was left alone is there as it was written. */
export function toYamlStream(files: readonly ConvertedFile[]): string {
  const texts = filledDocuments(files).map(({ value, text, result }) => {
    const body = text?.replace(/\r\n?/g, "\n").replace(/^---[ \t]*\n/, "");
    const standsAlone = body?.endsWith("\n") && !/^(?:---|\.\.\.|%)/m.test(body);
    return result === undefined && standsAlone ? body : writeYaml(result ?? value);
  });
  return texts.join("---\n");
}

/** One JSON value: the only document, or else a `List` as kubectl takes it, or else an array. */
export function toJsonValue(files: readonly ConvertedFile[]): Value {
  const items = filledDocuments(files).map(({ value, result }) => result ?? value);
  if (items.length === 1) return items[0] ?? null;
  return items.every((item) => stringAt(item, "apiVersion")) ? { apiVersion: "v1", kind: "List", items } : items;
}
