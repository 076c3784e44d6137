import { createHash } from "node:crypto";
import type { SchemaNode } from "../../schema/types.js";
import { canonicalJson } from "../../values/json.js";
import type { Path } from "../../values/path.js";
import type { Value } from "../../values/value.js";
import { itemKeys } from "./match-items.js";
import type { Splice } from "./splices.js";

/**
 * The smallest difference between two values, as plain JSON. Each change says what it expects to find, and does nothing
 * where something else is there. This is a stored format; see docs/stored-formats.md.
 */
export type Patch = Replacement | TextPatch | MapPatch | ListPatch;

/** Where the value has the digest `was`, show `show`. Either is left out to mean "no value". */
export type Replacement = { was?: string; show?: Value };

/** Changes inside the string with the digest `was`. */
export type TextPatch = { was: string; splices: Splice[] };

export type MapPatch = { keys: Record<string, Patch> };

export type ListPatch = {
  /** Changes to items, by `itemIds`. */
  items: Record<string, Patch>;
  /** For items without keys: the digest of all the ids, and the index of each that has changes. */
  places?: { of: string; at: Record<string, number> };
  /** Cut the list before each of these ids and join the pieces in this order, the piece before the first cut last. */
  order?: string[];
  /** Items to insert afterwards, by ascending index in the result. */
  add?: Addition[];
};

/** `again` marks an item whose key the list had already when the patch was made. */
export type Addition = { at: number; item: Value; again?: true };

/** One part of a patch that can be applied without the others. */
export type Change = Replacement | TextPatch | Addition | string[];

export interface LocatedChange {
  change: Change;
  kind: "add" | "replace" | "remove" | "reorder";
  /** A list item stands here as its id. */
  path: Path;
  /** The path with every list item and map key as `*`, which changes to the same field of the schema share. */
  field: string;
  node: SchemaNode | undefined;
}

/** 66 bits of SHA-256: enough to tell whether a value is still the same, without keeping a copy of it. */
export function digest(value: Value): string {
  return createHash("sha256").update(canonicalJson(value)).digest("base64url").slice(0, 11);
}

/** Names for a list's items that do not depend on their places: their keys, else digests of their content. */
export function itemIds(list: readonly Value[], node: SchemaNode | undefined): string[] {
  const seen = new Map<string, number>();
  const idByContent = (item: Value): string => {
    const id = digest(item);
    const earlier = seen.get(id) ?? 0;
    seen.set(id, earlier + 1);
    return `#${id}${earlier || ""}`;
  };
  return itemKeys(list, node) ?? list.map(idByContent);
}

export function changesOf(patch: Patch, node: SchemaNode | undefined, path: Path = [], field = ""): LocatedChange[] {
  if ("keys" in patch) {
    return Object.entries(patch.keys).flatMap(([key, inner]) => {
      const property = node?.properties.get(key);
      return changesOf(inner, property ?? node?.additional, [...path, key], `${field}.${property ? key : "*"}`);
    });
  }
  if ("items" in patch) {
    return [
      ...Object.entries(patch.items).flatMap(([id, inner]) =>
        changesOf(inner, node?.items, [...path, id], `${field}.*`),
      ),
      ...(patch.add ?? []).map((change): LocatedChange => ({
        change,
        kind: "add",
        path: [...path, change.at],
        field: `${field}.*`,
        node: node?.items,
      })),
      ...(patch.order ? [{ change: patch.order, kind: "reorder", path, field, node } as const] : []),
    ];
  }
  const isRemoval = !("splices" in patch) && patch.show === undefined;
  return [
    { change: patch, kind: isRemoval ? "remove" : patch.was === undefined ? "add" : "replace", path, field, node },
  ];
}
