// Where only one version names the items of a list, a template often numbers them: `name: rule-{{ $i }}`. Such a name
// only says where an item stands, and matching by it would hand a removed item's hidden fields to the next one.

import { stringAt } from "../../values/path.js";
import { isMap, type Value, type Values } from "../../values/value.js";
import type { Edit } from "./edit.js";

const LAST_NUMBER = /\d+(?=\D*$)/;
/** As long as a Kubernetes name may be. */
const MAX_NAME_LENGTH = 253;

/** Makes the test for a text that a template made up: one that is nowhere in its input, as a key or as a string. */
export function madeUpTest(sources: Values[]): (text: string) => boolean {
  let written: Set<string> | undefined;
  return (text) => {
    written ??= textsIn(sources, new Set());
    return !written.has(text);
  };
}

function textsIn(value: Value, texts: Set<string>): Set<string> {
  if (typeof value === "string") texts.add(value);
  const parts = Array.isArray(value) ? value : isMap(value) ? Object.entries(value).flat() : [];
  for (const part of parts) textsIn(part, texts);
  return texts;
}

/** Whether the items' names count up from 0 or 1 in each of some lists, and no user wrote any of them. */
export function hasNumberedNames(lists: readonly Value[][], isMadeUp: (text: string) => boolean): boolean {
  const first = stringAt(lists[0], 0, "name") ?? "";
  const start = first.length > MAX_NAME_LENGTH ? NaN : Number(LAST_NUMBER.exec(first)?.[0]);
  if (start !== 0 && start !== 1) return false;
  const isNumbered = (item: Value, index: number): boolean => {
    const name = first.replace(LAST_NUMBER, String(start + index));
    return stringAt(item, "name") === name && isMadeUp(name);
  };
  return lists.every((list) => list.every(isNumbered));
}

export function withoutName(item: Value): Value {
  if (!isMap(item)) return item;
  const rest = { ...item };
  delete rest.name;
  return rest;
}

/**
 * The edit of a numbered item, without its new number if someone has given the item a name of its own. When the item
 * before it is removed, `rule-1` becomes `rule-0`, but `web` stays `web`.
 */
export function withoutRenumbering(current: Value | undefined, edit: Edit<Value | undefined>): Edit<Value | undefined> {
  const { before, after } = edit;
  if (current === undefined || before === undefined || after === undefined) return edit;
  if (stringAt(current, "name") === stringAt(before, "name")) return edit;
  return { ...edit, before: withoutName(before), after: withoutName(after) };
}
