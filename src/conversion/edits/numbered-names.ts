// Where only one version names the items of a list, a template often numbers them: `name: rule-{{ $i }}`. Such a name
// tells a place, and matching by it would hand the hidden fields of a removed item to the next one.

import { stringAt } from "../../values/path.js";
import { isMap, type Value, type Values } from "../../values/value.js";
import type { Edit } from "./apply-edit.js";

const LAST_NUMBER = /\d+(?=\D*$)/;
/** As long as a Kubernetes name may be. */
const MAX_NAME_LENGTH = 253;

/** Tells whether a text is nowhere in the values of an edit, as a key or as a string. */
export function madeUpTest({ before, after }: Edit<Values>): (text: string) => boolean {
  let written: Set<string> | undefined;
  return (text) => !(written ??= textsIn([before, after], new Set())).has(text);
}

function textsIn(value: Value, texts: Set<string>): Set<string> {
  if (typeof value === "string") texts.add(value);
  const parts = Array.isArray(value) ? value : isMap(value) ? Object.entries(value).flat() : [];
  for (const part of parts) textsIn(part, texts);
  return texts;
}

/** Whether the items' names count up from 0 or 1, before and after the edit, and its author wrote none of them. */
export function hasNumberedNames({ before, after, isMadeUp }: Edit<Value[]>): boolean {
  const first = stringAt(before[0], "name") ?? "";
  const start = first.length > MAX_NAME_LENGTH ? NaN : Number(LAST_NUMBER.exec(first)?.[0]);
  if (isMadeUp === undefined || (start !== 0 && start !== 1)) return false;
  const isNumbered = (item: Value, index: number): boolean => {
    const name = first.replace(LAST_NUMBER, String(start + index));
    return stringAt(item, "name") === name && isMadeUp(name);
  };
  return before.every(isNumbered) && after.every(isNumbered);
}

export function withoutName(item: Value): Value {
  if (!isMap(item)) return item;
  const rest = { ...item };
  delete rest.name;
  return rest;
}

/** The edit of a numbered item, without its new number if someone has given the item a name of its own. */
export function sparingOwnName(current: Value | undefined, edit: Edit<Value | undefined>): Edit<Value | undefined> {
  const { before, after } = edit;
  if (current === undefined || before === undefined || after === undefined) return edit;
  if (stringAt(current, "name") === stringAt(before, "name")) return edit;
  return { ...edit, before: withoutName(before), after: withoutName(after) };
}
