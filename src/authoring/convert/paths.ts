import { type Path, pathsIn } from "../../values/path.js";
import type { Value } from "../../values/value.js";

/** Each scalar, empty map and empty list inside a value, with its path. */
export function leafValuesOf(root: Value): { path: Path; value: Value }[] {
  const isLeaf = (value: Value): boolean => typeof value !== "object" || Object.keys(value ?? {}).length === 0;
  return [...pathsIn(root)].flatMap(([path, value]) => (path.length > 0 && isLeaf(value) ? [{ path, value }] : []));
}

/** A path up to its first list, which Helm never merges but only replaces. */
export function upToList(path: Path): Path {
  const index = path.findIndex((step) => typeof step === "number");
  return index < 0 ? path : path.slice(0, index);
}
