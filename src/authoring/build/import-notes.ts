import { ANY_ITEM, ANY_KEY, formatPattern, type PathPattern } from "../../values/path-pattern.js";
import { mapAt } from "../../values/path.js";
import { getOwn, isEqual, isMap, type Value, type Values } from "../../values/value.js";
import { show } from "../show.js";

const ELEMENTS = new Map<string, PathPattern>([
  ["items", [ANY_ITEM]],
  ["additionalProperties", [ANY_KEY]],
]);
/** New wording is no loss. */
const WORDING = ["description", "title"];

/** What the present schema says and the imported one does not. Whether a person or the generator wrote it is unknown. */
export function notesOnDropped(present: Values, imported: Values, field: PathPattern = []): string[] {
  const name = formatPattern(field) || "the schema";
  if (present.type !== imported.type) {
    return [`the import changes the type of ${name} from ${show(present.type)} to ${show(imported.type)}`];
  }
  return Object.entries(present).flatMap(([keyword, before]) => {
    const after = getOwn(imported, keyword);
    if (keyword === "properties" && isMap(before)) return notesOnFields(before, mapAt(after) ?? {}, field);
    const steps = ELEMENTS.get(keyword);
    if (steps && isMap(before) && isMap(after)) return notesOnDropped(before, after, [...field, ...steps]);
    const dropped = droppedPart(keyword, before, after);
    return dropped === undefined ? [] : [`the import drops ${keyword}: ${show(dropped)} from ${name}`];
  });
}

function notesOnFields(present: Values, imported: Values, parent: PathPattern): string[] {
  return Object.entries(present).flatMap(([key, before]) => {
    const after = getOwn(imported, key);
    if (after === undefined) return [`the import drops the field ${formatPattern([...parent, key])}`];
    return isMap(before) && isMap(after) ? notesOnDropped(before, after, [...parent, key]) : [];
  });
}

function droppedPart(keyword: string, before: Value, after: Value | undefined): Value | undefined {
  if (after === undefined) return before;
  if (isEqual(before, after) || WORDING.includes(keyword)) return undefined;
  if (keyword === "default" || !Array.isArray(before) || !Array.isArray(after)) return before;
  const items = before.filter((item) => !after.some((other) => isEqual(item, other)));
  return items.length === 0 ? undefined : items;
}
