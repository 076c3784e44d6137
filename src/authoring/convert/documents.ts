import { CozyschemaError, type Location, unlessRefused } from "../../errors/errors.js";
import { parseJson } from "../../values/json.js";
import type { Path } from "../../values/path.js";
import type { Value } from "../../values/value.js";
import {
  isMergeKey,
  locatePath,
  nodeToValue,
  readDocuments,
  resolveKey,
  type YamlNode,
} from "../../values/yaml/index.js";
import type { InputFile } from "./input.js";

export interface Document {
  /** Null for an empty document. */
  value: Value;
  /** The document as it is written. It is absent for JSON that Helm's YAML reader refuses. */
  text: string | undefined;
  locate: (path: Path) => Location;
  /** The keys that are written more than once in their map, where only the last counts. */
  repeatedKeys: Path[];
}

/** The documents of a file, of which there is at least one. */
export function documentsOf({ text, path: file }: InputFile): Document[] {
  const source = { text, file };
  try {
    const documents = readDocuments(source).map(({ root, start, end }) => ({
      value: nodeToValue(root, source),
      text: text.slice(start, end),
      locate: (path: Path) => locatePath(root, path, source),
      repeatedKeys: findRepeatedKeys(root, []),
    }));
    return documents.length > 0 ? documents : [{ value: null, text, locate: () => ({ file }), repeatedKeys: [] }];
  } catch (error) {
    // JSON writers escape slashes and emoji in ways that YAML 1.1 lacks, and kubectl takes such files.
    const value = error instanceof CozyschemaError ? tryJson(text) : undefined;
    if (value === undefined) throw error;
    return [{ value, text: undefined, locate: () => ({ file }), repeatedKeys: [] }];
  }
}

function findRepeatedKeys(node: YamlNode, path: Path): Path[] {
  if (node.kind === "scalar") return [];
  if (node.kind === "list") return node.items.flatMap((item, index) => findRepeatedKeys(item, [...path, index]));
  const seen = new Set<string>();
  return node.entries.flatMap(({ key, value }) => {
    if (isMergeKey(key)) return [];
    const name = resolveKey(key);
    if (seen.has(name)) return [[...path, name]];
    seen.add(name);
    return findRepeatedKeys(value, [...path, name]);
  });
}

function tryJson(text: string): Value | undefined {
  return unlessRefused(() => parseJson(text));
}
