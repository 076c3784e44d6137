// What stays of something that an edit removes, because the edit's author never saw it.

import type { SchemaNode } from "../../schema/types.js";
import { idsOf, type ItemId, listFrom, withIdsOf } from "../../values/item-ids.js";
import { listAt } from "../../values/path.js";
import { shapeOfKey } from "../../values/shape.js";
import { getOwn, isEqual, isMap, setOwn, type Value, type Values } from "../../values/value.js";
import { matchProjected } from "./match-items.js";

/**
 * What stays of a removed field: whatever was hidden in it. A template may leave a field out as soon as all that it
 * knows there is gone. So with `backup: {schedule, bucket}` stored, a client who saw only `schedule` and removes it
 * leaves `backup: {bucket}`.
 */
export function remainderOfField(
  whole: Value | undefined,
  seen: Value | undefined,
  node: SchemaNode,
): Value | undefined {
  if (Array.isArray(whole) && Array.isArray(seen)) {
    const items = unseenItems(whole, seen, node);
    return items.length > 0 ? items : undefined;
  }
  if (!isMap(whole) || !isMap(seen)) return undefined;
  const hidden: Values = {};
  for (const [key, value] of Object.entries(whole)) {
    const field = node.properties.get(key);
    const shown = getOwn(seen, key);
    // Where the client's version lacks a field, `seen` has the field's default, and not the stored value.
    const isHidden = shown === undefined || (!isEqual(value, shown) && isEqual(shown, field?.default));
    let kept: Value | undefined;
    if (isHidden) kept = value;
    else if (field) kept = remainderOfField(value, shown, field);
    else kept = remainderOfGroup(value, shown, node.additional, idsOf(seen)?.get(key));
    if (kept !== undefined) setOwn(hidden, key, kept);
  }
  return hasRequiredFields(hidden, node) && Object.keys(hidden).length > 0 ? withIdsOf(whole, hidden) : undefined;
}

/**
 * What stays of a removed list item or map entry. Of one that the client saw as an item, which its numeric id shows,
 * nothing does. But an entry that a template makes to group items goes only because the last item that the client saw
 * in it went. With `zones: {a: {disks: [seen, HIDDEN]}}` stored, removing `seen` from a flat list of disks leaves
 * `zones: {a: {disks: [HIDDEN]}}`.
 */
export function remainderOfGroup(
  whole: Value | undefined,
  seen: Value | undefined,
  node: SchemaNode | undefined,
  id: ItemId | undefined,
): Value | undefined {
  if (typeof id === "number" || whole === undefined) return undefined;
  const { value, hasHiddenItems } = withoutSeenItems(whole, seen, node);
  return hasHiddenItems ? value : undefined;
}

function withoutSeenItems(
  whole: Value,
  seen: Value | undefined,
  node: SchemaNode | undefined,
): { value: Value; hasHiddenItems: boolean } {
  if (Array.isArray(whole) && Array.isArray(seen) && seen.length > 0) {
    const value = unseenItems(whole, seen, node);
    return { value, hasHiddenItems: value.length > 0 };
  }
  if (!isMap(whole) || !isMap(seen) || Object.keys(seen).length === 0) return { value: whole, hasHiddenItems: false };
  const value: Values = {};
  let hasHiddenItems = false;
  for (const [key, item] of Object.entries(whole)) {
    const field = node?.properties.get(key);
    const shown = getOwn(seen, key);
    if (field) {
      const inner = withoutSeenItems(item, shown, field);
      setOwn(value, key, inner.value);
      hasHiddenItems ||= inner.hasHiddenItems;
      continue;
    }
    const entry = shown === undefined ? item : remainderOfGroup(item, shown, node?.additional, idsOf(seen)?.get(key));
    if (entry !== undefined) setOwn(value, key, entry);
    hasHiddenItems ||= entry !== undefined;
  }
  return { value: withIdsOf(whole, value), hasHiddenItems };
}

function unseenItems(whole: Value[], seen: Value[], node: SchemaNode | undefined): Value[] {
  const inSeen = matchProjected(whole, seen, node);
  const items = whole.flatMap((item, from) => {
    const index = inSeen[from];
    const value =
      index === undefined ? item : remainderOfGroup(item, seen[index], node?.items, idsOf(seen)?.get(index));
    return value === undefined ? [] : [{ value, from }];
  });
  return listFrom(whole, items);
}

/** Whether an object has its required fields, once it has its defaults. */
function hasRequiredFields(object: Values, node: SchemaNode): boolean {
  return listAt(node.source, "required").every(
    (key) => typeof key !== "string" || Object.hasOwn(object, key) || node.properties.get(key)?.default !== undefined,
  );
}

/**
 * The values with `{}` in each field where only `fuller` has an object, unless that object has a required field without
 * a default. `{}` and the fuller `{backup: {bucket: b}}` give `{backup: {}}`.
 */
export function withEmptyObjects(values: Values, fuller: Values, node: SchemaNode): Values {
  const result = withIdsOf(values, { ...values });
  for (const [key, full] of Object.entries(fuller)) {
    const field = shapeOfKey(node, key);
    if (field === undefined || !isMap(full)) continue;
    const value = getOwn(values, key);
    if (isMap(value)) setOwn(result, key, withEmptyObjects(value, full, field));
    else if (value === undefined && node.properties.has(key) && hasRequiredFields({}, field)) setOwn(result, key, {});
  }
  return result;
}
