import { isWithin } from "../../../values/path-pattern.js";
import { formatPath, type Path } from "../../../values/path.js";
import type { Values } from "../../../values/value.js";
import { leafValuesOf, upToList } from "../paths.js";
import type { DocumentReport } from "../report.js";
import type { ConvertedLayer } from "../values/layers.js";

const ADVICE = "if this file is one of several that Helm merges, convert them together with --layered";

/**
 * One file does not show whether it is used together with others. This warns where that would matter: a map that has
 * become a list, and, if other files are converted in the same run, a value that the file did not set before.
 */
export function warnOfLayers(
  written: Values,
  converted: ConvertedLayer,
  { report, hasSiblings }: { report: DocumentReport; hasSiblings: boolean },
): void {
  for (const [list, path] of newLists(written, converted)) {
    report.add("warning", path, `${list} is now a list, which replaces that of an earlier file; ${ADVICE}`);
  }
  const added = hasSiblings ? addedFields(written, converted).join(", ") : "";
  if (added !== "") report.add("warning", [], `this now sets ${added}, over what an earlier file sets; ${ADVICE}`);
}

/** The lists that hold what was in a map, each with the top-level key where that was. */
export function newLists(written: Values, { moves }: ConvertedLayer): Map<string, Path> {
  const isInList = (path: Path): boolean => upToList(path).length < path.length;
  const lists = new Map<string, Path>();
  for (const { path } of leafValuesOf(written)) {
    const moved = moves(path);
    if (moved && isInList(moved) && !isInList(path)) lists.set(formatPath(upToList(moved)), path.slice(0, 1));
  }
  return lists;
}

/** The fields that a conversion sets although the values did not. */
export function addedFields(written: Values, { values, moves }: ConvertedLayer): string[] {
  const stated = leafValuesOf(written).map(({ path }) => upToList(moves(path) ?? path));
  const added = leafValuesOf(values)
    .map(({ path }) => upToList(path))
    .filter((path) => path[0] !== "_version" && !stated.some((own) => isWithin(path, own) || isWithin(own, path)));
  return [...new Set(added.map((path) => formatPath(path)))];
}
