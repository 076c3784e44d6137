import { hash } from "../../host/index.js";
import type { SchemaNode } from "../../schema/types.js";
import { canonicalJson } from "../../values/json.js";
import type { Path } from "../../values/path.js";
import type { Value } from "../../values/value.js";
import { itemKeys, uniqueKeys } from "./match-items.js";
import { withoutName } from "./numbered-names.js";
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
  /** Changes to items, by `patchIds`. */
  items: Record<string, Patch>;
  /** For items without keys: a field that serves as one, because another version makes a map's keys of it. */
  by?: string;
  /** The items' names are numbers that a template gave them, so they are known by the rest of their content. */
  unnamed?: true;
  places?: Places;
  /**
   * Cut the list before each of these ids, as `shortId` gives them, and join the pieces in this order. The piece before
   * the first cut goes last. For `a b c`, `[c, a]` gives `c a b`.
   */
  order?: string[];
  /** Items to insert afterwards, by ascending index in the result. */
  add?: Addition[];
};

/** For items with no key at all, what it takes to find them again after the list has been edited without us. */
export type Places = {
  /** The digest of all the ids. */
  of: string;
  /** The index of each item that has changes. */
  at: Record<string, number>;
  /** For those of them that had equals, how many such items there were, by their id without its count. */
  twins?: Record<string, number>;
  /** A field in which all items differed, and the digest of its values. While that holds, no item has moved. */
  mark?: { field: string; of: string };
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

const DIGEST_LENGTH = 11;

/** 66 bits of SHA-256: enough to tell whether a value is still the same, without keeping a copy of it. */
export function digest(value: Value): string {
  return hash("sha256", canonicalJson(value), "base64url").slice(0, DIGEST_LENGTH);
}

/**
 * The ids by which a patch names a list's items: their keys, as `"bob"`, else digests of their content, as
 * `#7vII8TcRFnM`. They are stored, and have nothing to do with the `ItemId` that an item has during one write.
 */
export function patchIds(
  list: readonly Value[],
  node: SchemaNode | undefined,
  { by, unnamed }: Pick<ListPatch, "by" | "unnamed">,
): string[] {
  if (unnamed) return idsByContent(list.map(withoutName));
  return (by === undefined ? itemKeys(list, node) : uniqueKeys(list, [by])) ?? idsByContent(list);
}

function idsByContent(list: readonly Value[]): string[] {
  return countingRepeats(list.map((item) => `#${digest(item)}`));
}

/** Tells equal ids apart by a count: `#a #b #a` gives `#a #b #a1`. */
export function countingRepeats(ids: readonly string[]): string[] {
  const seen = new Map<string, number>();
  return ids.map((id) => {
    const earlier = seen.get(id) ?? 0;
    seen.set(id, earlier + 1);
    return `${id}${earlier || ""}`;
  });
}

/** Undoes `countingRepeats` for an id that is a digest. */
export function withoutCount(id: string): string {
  return id.slice(0, "#".length + DIGEST_LENGTH);
}

/** The id that an item has in any list whose items have keys. */
export function patchIdOfKey(item: Value, node: SchemaNode | undefined, by: string | undefined): string {
  return (by === undefined ? itemKeys([item], node) : uniqueKeys([item], [by]))?.[0] ?? "";
}

/** An order may name every item of a list, so it does not spell out long keys. */
export function shortId(id: string): string {
  return id.length > 16 ? digest(id) : id;
}

/** Each change of a patch, with where it applies. */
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
  return [{ change: patch, kind: kindOfChange(patch), path, field, node }];
}

function kindOfChange(change: Replacement | TextPatch): LocatedChange["kind"] {
  if (!("splices" in change) && change.show === undefined) return "remove";
  return change.was === undefined ? "add" : "replace";
}
