import type { SchemaNode } from "../../schema/types.js";
import { getOwn, isEqual, isMap, setOwn, type Value, type Values } from "../../values/value.js";
import { childNode } from "../fields.js";
import { invert, isAscending, itemKeys, matchProjected } from "./match-items.js";
import { type Addition, digest, itemIds, type ListPatch, type MapPatch, type Patch, type TextPatch } from "./patch.js";
import { makeSplices } from "./splices.js";

/** The patch that turns `from` into `to`. It has no keys when they are equal. */
export function makePatch(from: Values, to: Values, node: SchemaNode | undefined): MapPatch {
  const keys: Record<string, Patch> = {};
  for (const key of new Set([...Object.keys(to), ...Object.keys(from)])) {
    const patch = patchValue(getOwn(from, key), getOwn(to, key), childNode(node, key));
    if (patch) setOwn(keys, key, patch);
  }
  return { keys };
}

function patchValue(from: Value | undefined, to: Value | undefined, node: SchemaNode | undefined): Patch | undefined {
  if (isEqual(from, to)) return undefined;
  if (isMap(from) && isMap(to)) return makePatch(from, to, node);
  if (Array.isArray(from) && Array.isArray(to)) return patchList(from, to, node);
  const isText = typeof from === "string" && typeof to === "string" && node?.source.enum === undefined;
  const text = isText ? patchText(from, to) : undefined;
  return text ?? { ...(from !== undefined && { was: digest(from) }), ...(to !== undefined && { show: to }) };
}

function patchList(from: Value[], to: Value[], node: SchemaNode | undefined): ListPatch {
  const ids = itemIds(from, node);
  const matches = matchProjected(from, to, node);
  const patch: ListPatch = { items: {} };
  ids.forEach((id, index) => {
    const match = matches[index];
    const inner = patchValue(from[index], match === undefined ? undefined : to[match], node?.items);
    if (inner) setOwn(patch.items, id, inner);
  });
  const places = ids.flatMap((id, index) => (Object.hasOwn(patch.items, id) ? [[id, index] as const] : []));
  if (places.length > 0 && !itemKeys(from, node)) patch.places = { of: digest(ids), at: Object.fromEntries(places) };

  const origins = invert(matches, to.length);
  const kept = origins.filter((index) => index !== undefined);
  if (!isAscending(kept)) {
    patch.order = kept.filter((index, i) => index - 1 !== kept[i - 1]).map((index) => ids[index] ?? "");
  }

  const taken = new Set(ids);
  const add = to.flatMap((item, at): Addition[] => {
    if (origins[at] !== undefined) return [];
    return [taken.has(itemKeys([item], node)?.[0] ?? "") ? { at, item, again: true } : { at, item }];
  });
  return add.length > 0 ? { ...patch, add } : patch;
}

function patchText(from: string, to: string): TextPatch | undefined {
  const splices = makeSplices(from, to);
  return JSON.stringify(splices).length < to.length ? { was: digest(from), splices } : undefined;
}
