import { stringifyJson } from "../../values/json.js";
import { stringAt } from "../../values/path.js";
import { isEqual, type Value } from "../../values/value.js";
import { writeYaml } from "../../values/yaml/index.js";
import type { FileChange } from "../files/write-files.js";
import type { ConvertedFile } from "./convert-file.js";

function filledDocuments(files: readonly ConvertedFile[]): ConvertedFile["documents"] {
  return files.flatMap(({ documents }) => documents.filter(({ value, result }) => (result ?? value) !== null));
}

/** One YAML stream. A document that was left alone is there as it was written. */
export function toYamlStream(files: readonly ConvertedFile[]): string {
  const texts = filledDocuments(files).map(({ value, text, result }) => {
    const body = text?.replaceAll("\r\n", "\n").replace(/^---[ \t]*\n/, "");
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

/** The new content of each file that changes. */
export async function toFileChanges(files: readonly ConvertedFile[]): Promise<FileChange[]> {
  const { editYaml } = await import("../files/edit-yaml.js");
  return files.flatMap(({ input, documents }) => {
    if (documents.every(({ value, result }) => result === undefined || isEqual(value ?? {}, result))) return [];
    const results = documents.map(({ result }) => result);
    const text =
      documents[0]?.text === undefined
        ? `${stringifyJson(results[0] ?? null, 2)}\n`
        : editYaml(input.text, (value) => results.shift() ?? value, input.path);
    return [{ path: input.path, content: input.encode(text) }];
  });
}
