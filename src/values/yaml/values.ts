import { MAX_NESTING } from "../json.js";
import { getOwn, isMap, setOwn, type Value, type Values } from "../value.js";
import { readFirstDocument } from "./documents.js";
import type { MapNode, YamlNode } from "./node.js";
import { isMergeKey, resolveKey, resolveScalar } from "./resolve.js";
import { errorAt, type YamlSource } from "./source.js";

/** The value of a node. Each alias becomes a copy of its own. With `source`, an error has a place. */
export function nodeToValue(node: YamlNode, source?: YamlSource): Value {
  return toValue(node, source, 0);
}

function toValue(node: YamlNode, source: YamlSource | undefined, depth: number): Value {
  if (node.kind === "scalar") return resolveScalar(node, source);
  // Aliases can nest deeper than the text does.
  if (depth >= MAX_NESTING) {
    throw errorAt(source, node.offset, `values nest more than ${MAX_NESTING} deep`, "limit-exceeded");
  }
  if (node.kind === "list") return node.items.map((item) => toValue(item, source, depth + 1));
  const map: Values = {};
  for (const { key, value } of mergedEntries(node, source)) {
    setOwn(map, resolveKey(key, source), toValue(value, source, depth + 1));
  }
  return map;
}

/**
 * A map's entries with each `<<` replaced by what it merges. Of two entries with one key the later counts, even when
 * it is merged and the earlier is not: Helm departs from the YAML specification here.
 */
export function mergedEntries(map: MapNode, source?: YamlSource): MapNode["entries"] {
  if (!map.entries.some(({ key }) => isMergeKey(key))) return map.entries;
  const entries: MapNode["entries"] = [];
  const pending = map.entries.toReversed();
  for (let entry = pending.pop(); entry; entry = pending.pop()) {
    const { key, value } = entry;
    if (!isMergeKey(key)) {
      entries.push(entry);
      continue;
    }
    // A list that starts before its key is an alias, which Helm does not merge.
    for (const merged of value.kind === "list" && value.offset > key.offset ? value.items : [value]) {
      if (merged.kind !== "map") throw errorAt(source, key.offset, '"<<" takes a map or a list of maps');
      for (const inner of merged.entries.toReversed()) pending.push(inner);
    }
  }
  return entries;
}

/**
 * Reads a values file as Helm does: later documents override earlier ones, map by map.
 * See `LoadValues` in https://github.com/helm/helm/blob/v4.1.1/pkg/chart/v2/loader/load.go
 */
export function parseValues(text: string, file?: string): Values {
  let values: Values | undefined;
  for (const source of splitAtSeparators(text, file)) {
    const root = readFirstDocument(source);
    const document = root ? nodeToValue(root, source) : null;
    if (document === null) continue;
    if (!isMap(document))
      throw errorAt(source, root?.offset ?? 0, 'values must be a map, with lines like "key: value"');
    values = values ? mergeValues(values, document) : document;
  }
  return values ?? {};
}

/** Helm cuts a values file at lines that start with `---` before it reads any YAML, and ends the last line. */
function* splitAtSeparators(fileText: string, file: string | undefined): Generator<YamlSource> {
  const text = fileText.endsWith("\n") ? fileText : `${fileText}\n`;
  let start = 0;
  let linesBefore = 0;
  for (let offset = text.indexOf("---"); offset >= 0; offset = text.indexOf("---", offset + 3)) {
    if (offset > 0 && text[offset - 1] !== "\n") continue;
    const lineEnd = text.indexOf("\n", offset);
    if (!/^\s*(?:#|$)/.test(text.slice(offset + 3, lineEnd))) {
      throw errorAt({ text, file }, offset, 'only a comment may follow "---" on its line');
    }
    if (offset === start) continue;
    const part = text.slice(start, offset);
    yield { text: part, file, linesBefore };
    linesBefore += part.split("\n").length;
    start = lineEnd + 1;
  }
  yield { text: text.slice(start), file, linesBefore };
}

/** Lays `override` over `base`, in place, as Helm does with the documents of a values file. */
export function mergeValues(base: Values, override: Values): Values {
  for (const [key, value] of Object.entries(override)) {
    const earlier = getOwn(base, key);
    setOwn(base, key, isMap(earlier) && isMap(value) ? mergeValues(earlier, value) : value);
  }
  return base;
}
