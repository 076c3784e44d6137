import { ValidationError } from "../../errors/errors.js";
import { idsOf, type ItemId, newItemId, withIds } from "../../values/item-ids.js";
import { formatPath, listAt } from "../../values/path.js";
import { isEqual, type Values } from "../../values/value.js";
import { unlessConversionFails } from "../step.js";
import type { Version } from "../types.js";
import type { VersionTree } from "../version-tree.js";
import type { Specs } from "../specs.js";
import type { AmbiguousList } from "./follow-edit.js";

interface EditedApplication {
  tree: VersionTree;
  /** The application before the edit. */
  specs: Specs;
  version: Version;
}

/**
 * Refuses an edit that does not show which item is which, if hidden values depend on it. To find out, the ambiguous
 * items are given other ids, and nothing else is changed. If any version then shows something else, they had hidden
 * values.
 */
export function refuseAmbiguousEdit(lists: readonly AmbiguousList[], edited: EditedApplication): void {
  const affected = lists.length === 0 ? undefined : findAffectedVersion(lists, edited);
  if (affected === undefined) return;

  // The error names one list, which is found by halving.
  let suspects = lists;
  while (suspects.length > 1) {
    const half = suspects.slice(0, Math.floor(suspects.length / 2));
    suspects = findAffectedVersion(half, edited) ? half : suspects.slice(half.length);
  }

  const field = formatPath(["spec", ...(suspects[0]?.path ?? [])]);
  const problem = `it is not clear which item is which after this edit, and they have values that only ${affected.name} shows`;
  const advice = `make the edit in ${affected.name}, or change one item at a time`;
  const error = { field, reason: "FieldValueForbidden", message: `Forbidden: ${problem}; ${advice}` };
  throw new ValidationError(`${problem}; ${advice}`, [error]);
}

/** A version that shows something else once the ambiguous items have other ids. The last served one is preferred. */
function findAffectedVersion(
  lists: readonly AmbiguousList[],
  { tree, specs, version }: EditedApplication,
): Version | undefined {
  const others = tree.versions.filter((other) => other !== version);
  if (others.length === 0) return undefined;
  const withOtherIds = specs.withItemsRenamed(version, (spec) => {
    for (const list of lists) reassignIds(spec, list);
  });
  const differs = (other: Version): boolean =>
    unlessConversionFails(() => !isEqual(withOtherIds.get(other), specs.get(other))) ?? false;
  return others.findLast((other) => other.served && differs(other)) ?? others.find(differs);
}

/** Gives each unsure item a new id, and each of a group of duplicates the id of the next. */
function reassignIds(spec: Values, { path, unsure, duplicates }: AmbiguousList): void {
  const list = listAt(spec, ...path);
  const old = idsOf(list);
  const ids = new Map<string | number, ItemId>(old);
  for (const group of duplicates) {
    for (const [offset, index] of group.entries()) {
      const next = group[(offset + 1) % group.length] ?? index;
      ids.set(index, old?.get(next) ?? newItemId());
    }
  }
  for (const index of unsure) ids.set(index, newItemId());
  withIds(list, ids);
}
