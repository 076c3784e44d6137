import { hash } from "node:crypto";
import type { SchemaNode } from "../../schema/types.js";
import { canonicalJson } from "../../values/json.js";
import type { Path } from "../../values/path.js";
import type { Value } from "../../values/value.js";
import { itemKeys, uniqueKeys } from "./match-items.js";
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
  /** For items without keys: a field that serves as one, because another version makes a map's keys of it. */
  by?: string;
  /** For items without even that: the digest of all the ids, and the index of each that has changes. */
  places?: { of: string; at: Record<string, number> };
  /** Cut the list before each of these ids, as `shortId` gives them, and join the pieces in this order, the piece before the first cut last. */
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
  return hash("sha256", canonicalJson(value), "base64url").slice(0, 11);
}

/** Names for a list's items that do not depend on their places: their keys, else digests of their content. */
export function itemIds(list: readonly Value[], node: SchemaNode | undefined, by?: string): string[] {
  const seen = new Map<string, number>();
  const idByContent = (item: Value): string => {
    const id = digest(item);
    const earlier = seen.get(id) ?? 0;
    seen.set(id, earlier + 1);
    return `#${id}${earlier || ""}`;
  };
  return (by === undefined ? itemKeys(list, node) : uniqueKeys(list, [by])) ?? list.map(idByContent);
}

/** The id that an item has in any list whose items have keys. */
export function keyOf(item: Value, node: SchemaNode | undefined, by: string | undefined): string {
  return (by === undefined ? itemKeys([item], node) : uniqueKeys([item], [by]))?.[0] ?? "";
}

/** An order may name every item of a list, so it does not spell out long keys. */
export function shortId(id: string): string {
  return id.length > 16 ? digest(id) : id;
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
