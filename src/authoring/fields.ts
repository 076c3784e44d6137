import type { SchemaNode } from "../schema/types.js";
import { ANY_ITEM, ANY_KEY, formatPattern, nodeAtPattern, patternOf } from "../values/path-pattern.js";
import type { Path } from "../values/path.js";
import { didYouMean } from "../errors/did-you-mean.js";

/** The field that a path is an instance of, as a loss names it: `users[].password`, `labels.*`. */
export function fieldOf(root: SchemaNode, path: Path): string {
  const pattern = patternOf(root, path);
  // All the keys of a free-form object count as one field, whatever is below them.
  const freeKey = path.findIndex((_, index) => nodeAtPattern(root, path.slice(0, index + 1)) === undefined);
  if (freeKey < 0) return formatPattern(pattern);
  return formatPattern([...pattern.slice(0, freeKey), typeof path[freeKey] === "number" ? ANY_ITEM : ANY_KEY]);
}

/** A suggestion for the last key of a path that the schema lacks. */
export function suggestKey(root: SchemaNode, path: Path): string {
  return didYouMean(String(path.at(-1)), nodeAtPattern(root, path.slice(0, -1))?.properties.keys() ?? []);
}
