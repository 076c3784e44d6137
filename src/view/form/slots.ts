import { listAt, type Path, stringAt, valueAt } from "../../values/path.js";
import type { Value } from "../../values/value.js";
import { type FormField, type FormMember, REST } from "./fields.js";

/** One field as it stands in a form now: each row of a list has slots of its own. */
export interface FormSlot {
  field: FormField;
  data: Value | undefined;
  /** In the form's data. */
  at: Path;
  /** In the spec. The other keys of an object have the path of the object itself. */
  path: Path;
  /** Set for a field of an object. */
  member?: FormMember;
  children: FormSlot[];
}

export function slotsOf(place: Omit<FormSlot, "children">): FormSlot {
  const { field, data, at, path } = place;
  const children: FormSlot[] = [];
  if (field.kind === "object") {
    for (const member of field.members) {
      const { name, key } = member;
      children.push(
        slotsOf({ field: member.field, member, data: valueAt(data, name), at: [...at, name], path: [...path, key] }),
      );
    }
    if (field.rest) children.push(slotsOf({ field: field.rest, data: valueAt(data, REST), at: [...at, REST], path }));
  } else if (field.kind === "list" || field.kind === "map") {
    for (const [index, row] of listAt(data).entries()) {
      // No map has a value at a number, so a row with no key yet stands for nothing.
      const step = stringAt(row, "key") ?? index;
      const value = valueAt(row, "value");
      children.push(slotsOf({ field: field.item, data: value, at: [...at, index, "value"], path: [...path, step] }));
    }
  }
  return { ...place, children };
}

/** The innermost slot that shows a path of the spec. */
export function slotAt(slot: FormSlot, path: Path): FormSlot {
  if (slot.path.length >= path.length) return slot;
  const step = path[slot.path.length];
  const child =
    slot.children.find((candidate) => candidate.path[slot.path.length] === step) ??
    slot.children.find((candidate) => candidate.at.at(-1) === REST);
  return child ? slotAt(child, path) : slot;
}

export function* allSlots(slot: FormSlot): Generator<FormSlot> {
  yield slot;
  for (const child of slot.children) yield* allSlots(child);
}

/** Names a slot. It is also the id that RJSF gives to the field's element. */
export function idOf(at: Path): string {
  return [ID_PREFIX, ...at].join(ID_SEPARATOR);
}

export const ID_PREFIX = "spec";
/** RJSF's own `_` would give `a_b` and `a.b` one id. */
export const ID_SEPARATOR = "/";
