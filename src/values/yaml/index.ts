import type { Value } from "../value.js";
import { readDocuments, readFirstDocument } from "./documents.js";
import type { YamlNode } from "./node.js";
import { nodeToValue } from "./values.js";

export { readDocuments } from "./documents.js";
export { locatePath, nodeAt } from "./locate.js";
export type { EntrySpan, MapNode, ScalarNode, Span, YamlNode } from "./node.js";
export { isMergeKey, resolveKey, resolveScalar } from "./resolve.js";
export { errorAt } from "./source.js";
export { mergedEntries, mergeValues, nodeToValue, parseValues } from "./values.js";
export { writeYaml } from "./write.js";

/** The root of each document. A text of only comments has none; a `---` with nothing after it has a missing value. */
export function parseYamlNodes(text: string, file?: string): YamlNode[] {
  return readDocuments({ text, file }).map(({ root }) => root);
}

/** The value of each document, which is null for an empty one. */
export function parseYamlDocuments(text: string, file?: string): Value[] {
  const source = { text, file };
  return readDocuments(source).map(({ root }) => nodeToValue(root, source));
}

/** The first document, or null. Like Helm's `fromYaml`, this ignores whatever follows it. */
export function parseFirstYamlDocument(text: string): Value {
  const root = readFirstDocument({ text });
  return root ? nodeToValue(root, { text }) : null;
}
