import type { Version } from "../../../conversion/types.js";
import { descendants } from "../../../schema/node.js";
import { differences } from "../../../values/differences.js";
import { canonicalJson } from "../../../values/json.js";
import { type Path, valueAt } from "../../../values/path.js";
import { isEqual, type Value, type Values } from "../../../values/value.js";
import { fieldOf, nodeAtPath } from "../../fields.js";

export interface Change {
  /** `harmless` is an empty object that goes, or a field that was not set and comes back empty or with a default. */
  kind: "dropped" | "added" | "changed" | "reordered" | "harmless";
  field: string;
  path: Path;
  before: Value | undefined;
  after: Value | undefined;
}

/** How values differ after a trip from `start` to `via` and back. */
export function changesBetween(
  input: Values,
  output: Values,
  { start, via }: { start: Version; via: Version },
): Change[] {
  const { root } = start.compiled;
  const changes = new Map<string, Change>();
  for (const deepest of differences(input, output)) {
    const depth = deepest.findIndex((step, index) => {
      const list = deepest.slice(0, index);
      return typeof step === "number" && isReordered(valueAt(input, ...list), valueAt(output, ...list));
    });
    const path = depth < 0 ? deepest : deepest.slice(0, depth);
    const [before, after] = [valueAt(input, ...path), valueAt(output, ...path)];
    const [node, parent] = [nodeAtPath(root, path), nodeAtPath(root, path.slice(0, -1))];
    const isEmptyObject = isEqual(before ?? after, {}) && (node?.properties.size ?? 0) > 0;
    const isParentDefault = isEqual(after, valueAt(parent?.default, ...path.slice(-1)));
    let kind: Change["kind"] = depth < 0 ? "changed" : "reordered";
    if (after === undefined) kind = isEmptyObject ? "harmless" : "dropped";
    const isFilledIn = (): boolean =>
      parent?.properties.has(String(path.at(-1))) === true && isEmptyOrDefault(after, via);
    if (before === undefined) kind = isEmptyObject || isParentDefault || isFilledIn() ? "harmless" : "added";
    changes.set(canonicalJson([...path]), { kind, field: fieldOf(root, path), path, before, after });
  }
  return [...changes.values()];
}

function isReordered(before: Value | undefined, after: Value | undefined): boolean {
  const sorted = (list: Value[]): string[] => list.map(canonicalJson).sort();
  return Array.isArray(before) && Array.isArray(after) && isEqual(sorted(before), sorted(after));
}

/** A template may have moved the field, so any default of the version counts. */
function isEmptyOrDefault(value: Value | undefined, { compiled }: Version): boolean {
  if (isEqual(value, {}) || isEqual(value, [])) return true;
  return [...descendants(compiled.root)].some(({ node }) => isEqual(node.default, value));
}
