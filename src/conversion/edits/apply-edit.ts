import type { SchemaNode } from "../../schema/types.js";
import { listAt } from "../../values/path.js";
import { shapeOfKey } from "../../values/shape.js";
import { getOwn, isEqual, isMap, setOwn, type Value, type Values } from "../../values/value.js";
import { invert, isAscending, matchByKey, matchEdited, matchProjected } from "./match-items.js";
import { hasNumberedNames, sparingOwnName, withoutName } from "./numbered-names.js";
import { inSpellingOf } from "./respelled-keys.js";

/** An edit, as the values before and after it. */
export interface Edit<T> {
  before: T;
  after: T;
  /** For an edit that a template has converted: whether a text is one that its author did not write. */
  isMadeUp?: ((text: string) => boolean) | undefined;
}

/**
 * Applies an edit to `whole`, of which the edit's author saw only `edit.before`. What the edit does not touch stays as
 * it is in `whole`; where both differ from `before`, the edit wins.
 */
export function applyEdit(whole: Values, edit: Edit<Values>, node: SchemaNode | undefined): Values {
  const { before, after, isMadeUp } = node?.additional ? inSpellingOf(whole, edit) : edit;
  const result: Values = {};
  for (const key of new Set([...Object.keys(whole), ...Object.keys(after)])) {
    const current = getOwn(whole, key);
    const part = { before: getOwn(before, key), after: getOwn(after, key), isMadeUp };
    const field = node?.properties.get(key);
    const isFieldRemoved = field !== undefined && part.before !== undefined && part.after === undefined;
    const value = isFieldRemoved
      ? remainder(current, part.before, field)
      : editValue(current, part, shapeOfKey(node, key));
    if (value !== undefined) setOwn(result, key, value);
  }
  return result;
}

function editValue(whole: Value | undefined, edit: Edit<Value | undefined>, node?: SchemaNode): Value | undefined {
  const { before, after, isMadeUp } = edit;
  if (isEqual(before, after)) return whole;
  if (isMap(whole) && isMap(after))
    return applyEdit(whole, { before: isMap(before) ? before : {}, after, isMadeUp }, node);
  if (Array.isArray(whole) && Array.isArray(after) && !isEqual(before, whole)) {
    return editList(whole, { before: Array.isArray(before) ? before : [], after, isMadeUp }, node);
  }
  return after;
}

/**
 * What stays of a field that an edit removes. An item takes its hidden fields with it, but a field only holds what is
 * in it, and a template may leave it out as soon as all that it knows there is gone.
 */
function remainder(whole: Value | undefined, seen: Value | undefined, node: SchemaNode): Value | undefined {
  if (Array.isArray(whole) && Array.isArray(seen)) {
    const items = editList(whole, { before: seen, after: [] }, node);
    return items.length > 0 ? items : undefined;
  }
  if (!isMap(whole) || !isMap(seen)) return undefined;
  const hidden: Values = {};
  for (const [key, value] of Object.entries(whole)) {
    const [field, shown] = [node.properties.get(key), getOwn(seen, key)];
    const isHidden = shown === undefined || (!isEqual(value, shown) && isEqual(shown, field?.default));
    const kept = isHidden ? value : field && remainder(value, shown, field);
    if (kept !== undefined) setOwn(hidden, key, kept);
  }
  return isComplete(hidden, node) && Object.keys(hidden).length > 0 ? hidden : undefined;
}

/** Whether an object has its required fields, once it has its defaults. */
function isComplete(object: Values, node: SchemaNode): boolean {
  return listAt(node.source, "required").every(
    (key) => typeof key !== "string" || Object.hasOwn(object, key) || node.properties.get(key)?.default !== undefined,
  );
}

/** The values with an empty object in each field where only `fuller` has an object, and an empty one is complete. */
export function withEmptyObjects(values: Values, fuller: Values, node: SchemaNode): Values {
  const result = { ...values };
  for (const [key, full] of Object.entries(fuller)) {
    const field = shapeOfKey(node, key);
    if (field === undefined || !isMap(full)) continue;
    const value = getOwn(values, key);
    if (isMap(value)) setOwn(result, key, withEmptyObjects(value, full, field));
    else if (value === undefined && node.properties.has(key) && isComplete({}, field)) setOwn(result, key, {});
  }
  return result;
}

/** An item of the result, with where it stood in the whole list and where it stands in the edited one. */
interface Placed {
  value: Value;
  inWhole: number | undefined;
  inAfter: number | undefined;
}

function editList(whole: Value[], edit: Edit<Value[]>, node: SchemaNode | undefined): Value[] {
  const { before, after, isMadeUp } = edit;
  const isNumbered = hasNumberedNames(edit);
  const telling = (list: Value[]): Value[] => (isNumbered ? list.map(withoutName) : list);
  const wholeOfBefore = matchProjected(telling(before), telling(whole), node);
  const afterOfBefore = matchEdited(telling(before), telling(after), node);
  const beforeOfWhole = invert(wholeOfBefore, whole.length);
  const beforeOfAfter = invert(afterOfBefore, after.length);
  const wholeByKey = matchByKey(telling(after), whole, node) ?? [];

  const edited: Placed[] = [];
  after.forEach((item, inAfter) => {
    const inBefore = beforeOfAfter[inAfter];
    // An item that the edit adds may be there already, unseen.
    const namesake = wholeByKey[inAfter];
    const unseen = namesake !== undefined && beforeOfWhole[namesake] === undefined ? namesake : undefined;
    const inWhole = inBefore === undefined ? unseen : wholeOfBefore[inBefore];
    const [current, seen] = [itemAt(whole, inWhole), itemAt(before, inBefore)];
    const change = { before: seen, after: item, isMadeUp };
    const value = editValue(current, isNumbered ? sparingOwnName(current, change) : change, node?.items);
    if (value !== undefined) edited.push({ value, inWhole, inAfter });
  });
  const taken = new Set(edited.map(({ inWhole }) => inWhole));
  const hidden = whole
    .map((value, inWhole) => ({ value, inWhole, inAfter: undefined }))
    .filter(({ inWhole }) => beforeOfWhole[inWhole] === undefined && !taken.has(inWhole));

  const isOrderHidden = !isAscending(wholeOfBefore) && isAscending(afterOfBefore);
  // A new item in the place of a removed one leads the hidden items that followed that one.
  const inVacatedPlace = (item: Placed): Placed => {
    const isVacated = item.inWhole === undefined && afterOfBefore[item.inAfter ?? -1] === undefined;
    return isVacated ? { ...item, inWhole: wholeOfBefore[item.inAfter ?? -1] } : item;
  };
  const items = isOrderHidden ? inOrderOfWhole([...edited, ...hidden]) : weave(edited.map(inVacatedPlace), hidden);
  return items.map(({ value }) => value);
}

function itemAt(list: readonly Value[], index: number | undefined): Value | undefined {
  return index === undefined ? undefined : list[index];
}

/** New items go last. */
function inOrderOfWhole(items: Placed[]): Placed[] {
  const last = Number.MAX_SAFE_INTEGER;
  return items.sort((a, b) => (a.inWhole ?? last) - (b.inWhole ?? last));
}

/** Puts each hidden item back after the item that it followed. */
function weave(edited: readonly Placed[], hidden: readonly Placed[]): Placed[] {
  const followers = new Map<Placed | undefined, Placed[]>();
  let leader: Placed | undefined;
  for (const item of inOrderOfWhole([...edited, ...hidden])) {
    if (item.inAfter !== undefined) leader = item;
    else if (followers.get(leader)?.push(item) === undefined) followers.set(leader, [item]);
  }
  return [...(followers.get(undefined) ?? []), ...edited.flatMap((item) => [item, ...(followers.get(item) ?? [])])];
}
