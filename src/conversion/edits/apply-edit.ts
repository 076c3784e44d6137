import type { SchemaNode } from "../../schema/types.js";
import { CozyschemaError } from "../../errors/errors.js";
import { collectIds, idsOf, isIdentical, type ItemId, withIds, withIdsOf } from "../../values/item-ids.js";
import { shapeOfKey } from "../../values/shape.js";
import { getOwn, isEqual, isMap, setOwn, type Value, type Values } from "../../values/value.js";
import { arrange, type ArrangedItem } from "./arrange.js";
import type { Edit } from "./edit.js";
import { invert, matchByKey, matchEdited, matchProjected } from "./match-items.js";
import { findMovedItems, type MovedItems } from "./moved-items.js";
import { hasNumberedNames, withoutRenumbering, withoutName } from "./numbered-names.js";
import { remainderOfField, remainderOfGroup } from "./remainder.js";
import { inSpellingOf } from "./respelled-keys.js";

interface EditContext {
  movedItems: MovedItems;
  /** Whether a text is one that a template made up, and the edit's author did not write. */
  isMadeUp: (text: string) => boolean;
}

/**
 * Applies an edit to `whole`, of which the edit's author saw only `edit.before`. What the edit does not touch stays as
 * it is in `whole`; where both differ from `before`, the edit wins. Items are followed by their ids.
 */
export function applyEdit(
  whole: Values,
  edit: Edit<Values>,
  root: SchemaNode,
  isMadeUp: EditContext["isMadeUp"] = () => false,
): Values {
  return editMap(whole, edit, root, { movedItems: findMovedItems(whole, edit, root), isMadeUp });
}

function editValue(
  whole: Value | undefined,
  { before, after }: Edit<Value | undefined>,
  node: SchemaNode | undefined,
  context: EditContext,
): Value | undefined {
  if (isIdentical(before, after)) return whole;
  // A map or list that is new is edited from an empty one, because it may hold items that have moved here.
  if (isMap(after)) {
    const current = isMap(whole) ? whole : {};
    const seen = isMap(whole) && isMap(before) ? before : {};
    return editMap(current, { before: seen, after }, node, context);
  }
  if (!Array.isArray(after)) return after;
  const current = Array.isArray(whole) ? whole : [];
  const seen = Array.isArray(whole) && Array.isArray(before) ? before : [];
  const hidesNothing = after.every((item) => typeof item !== "object") && isIdentical(current, seen);
  return hidesNothing ? after : editList(current, { before: seen, after }, node, context);
}

function editMap(whole: Values, edit: Edit<Values>, node: SchemaNode | undefined, context: EditContext): Values {
  const { before, after } = node?.additional ? inSpellingOf(whole, edit) : edit;
  const wholeIds = idsOf(whole);
  const beforeIds = idsOf(before);
  const afterIds = idsOf(after);
  const result: Values = {};
  const ids: [string, ItemId | undefined][] = [];
  for (const key of new Set([...Object.keys(whole), ...Object.keys(after)])) {
    const field = node?.properties.get(key);
    const child = shapeOfKey(node, key);
    const item = getOwn(after, key);
    const oldId = beforeIds?.get(key);
    const id = afterIds?.get(key);
    let current = getOwn(whole, key);
    let seen = getOwn(before, key);
    let keptId = wholeIds?.get(key) ?? id;
    let value: Value | undefined;
    if (seen !== undefined && item === undefined) {
      value = field ? remainderOfField(current, seen, field) : remainderOfGroup(current, seen, child, oldId);
    } else {
      // Hidden fields belong to an item, not to its key. If a template keys disks by their index, removing the first
      // disk puts the second under the key `0`. It brings its own hidden fields, and gets none of the first one's.
      const isOtherItem =
        !field && typeof id === "number" && id !== oldId && (typeof oldId === "number" || seen === undefined);
      const moved = isOtherItem ? context.movedItems(id, child) : undefined;
      if (moved || (isOtherItem && seen !== undefined)) {
        current = moved?.whole;
        seen = moved?.before;
        keptId = id;
      }
      value = editValue(current, { before: seen, after: item }, child, context);
    }
    if (value !== undefined) setOwn(result, key, value);
    if (value !== undefined && keptId !== undefined) ids.push([key, keptId]);
  }
  return withIds(result, (wholeIds ?? afterIds) && collectIds(ids));
}

/**
 * Three lists are matched with each other. `xOfY[i]` is the index in `x` of the item at index `i` of `y`:
 *
 *     whole   a HIDDEN b     wholeOfBefore  [0, 2]
 *     before  a b            afterOfBefore  [undefined, 0]
 *     after   b c            beforeOfAfter  [1, undefined]
 */
function editList(whole: Value[], edit: Edit<Value[]>, node: SchemaNode | undefined, context: EditContext): Value[] {
  const { before, after } = edit;
  const isNumbered = hasNumberedNames([before, after], context.isMadeUp);
  const comparable = (list: Value[]): Value[] => (isNumbered ? withIdsOf(list, list.map(withoutName)) : list);
  const wholeOfBefore = matchProjected(comparable(before), comparable(whole), node);
  const { matches: afterOfBefore, ambiguous } = matchEdited(comparable(before), comparable(after), node);
  const hasHiddenValues = (inBefore: number): boolean =>
    !isEqual(before[inBefore], whole[wholeOfBefore[inBefore] ?? -1] ?? before[inBefore]);
  if (ambiguous.some(hasHiddenValues)) {
    const detail = "it is not clear which item of a list is which after this edit; change one item at a time";
    throw new CozyschemaError("cannot-preserve", detail);
  }
  const beforeOfWhole = invert(wholeOfBefore, whole.length);
  const beforeOfAfter = invert(afterOfBefore, after.length);
  const mayAddHiddenItem = beforeOfWhole.includes(undefined) && beforeOfAfter.includes(undefined);
  const wholeOfAfterByKey = (mayAddHiddenItem && matchByKey(comparable(after), whole, node)) || [];
  const wholeIds = idsOf(whole);
  const beforeIds = idsOf(before);
  const afterIds = idsOf(after);

  const edited: ArrangedItem[] = [];
  for (const [inAfter, item] of after.entries()) {
    const inBefore = beforeOfAfter[inAfter];
    // An item that the edit adds may have the key of a hidden one, which it then edits. Or it comes from another list.
    const sameKey = wholeOfAfterByKey[inAfter];
    const hiddenWithSameKey = sameKey !== undefined && beforeOfWhole[sameKey] === undefined ? sameKey : undefined;
    const inWhole = inBefore === undefined ? hiddenWithSameKey : wholeOfBefore[inBefore];
    const isNewHere = inBefore === undefined && inWhole === undefined;
    const moved = isNewHere ? context.movedItems(afterIds?.get(inAfter), node?.items) : undefined;
    const current = moved ? moved.whole : whole[inWhole ?? -1];
    const itemEdit = { before: moved ? moved.before : before[inBefore ?? -1], after: item };
    const value = editValue(
      current,
      isNumbered ? withoutRenumbering(current, itemEdit) : itemEdit,
      node?.items,
      context,
    );
    if (value !== undefined) edited.push({ value, inWhole, inAfter });
  }

  // The other items of `whole` are hidden, and stay, or were removed, and leave only the hidden items within them.
  const taken = new Set(edited.map(({ inWhole }) => inWhole));
  const hidden = whole.flatMap((item, inWhole): ArrangedItem[] => {
    const inBefore = beforeOfWhole[inWhole];
    if (taken.has(inWhole)) return [];
    const value =
      inBefore === undefined ? item : remainderOfGroup(item, before[inBefore], node?.items, beforeIds?.get(inBefore));
    return value === undefined ? [] : [{ value, inWhole, inAfter: undefined }];
  });

  const items = arrange({ edited, hidden }, { wholeOfBefore, afterOfBefore });
  const idOf = ({ inWhole, inAfter }: ArrangedItem): ItemId | undefined =>
    wholeIds?.get(inWhole ?? -1) ?? afterIds?.get(inAfter ?? -1);
  return withIds(
    items.map(({ value }) => value),
    collectIds(items.map((item, index) => [index, idOf(item)])),
  );
}
