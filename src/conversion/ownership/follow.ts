import type { SchemaNode } from "../../schema/types.js";
import { type Path, pathsIn, valueAt } from "../../values/path.js";
import { formatPattern } from "../../values/path-pattern.js";
import type { Value, Values } from "../../values/value.js";
import { matchProjected } from "../edits/match-items.js";
import { type FieldSet, hasNoFields, partsOf } from "./field-set.js";

/** One object in two versions between which there are only rules. */
export interface ExactTranslation {
  from: { values: Values; node: SchemaNode };
  to: { values: Values; node: SchemaNode };
  /** What the rules make of `from`. It lacks what was kept aside, so its lists may differ from those of `to`. */
  projected: Values;
  /** Where each place of `from` is in `projected`. */
  places: (path: Path) => Path[];
}

/** The fields of another version that the rules take the given ones to. */
export function followFields(fields: FieldSet, { from, to, projected, places }: ExactTranslation): FieldSet {
  const owned = new Set<string>();
  const holdsOwned = new Set<string>();
  for (const place of pathsOfMembers(fields, from.values, from.node, []).flatMap(places)) {
    owned.add(formatPattern(place));
    place.forEach((_, length) => holdsOwned.add(formatPattern(place.slice(0, length))));
  }

  const collect = (value: Value, node: SchemaNode | undefined, path: Path): FieldSet => {
    const parts = partsOf(value, node);
    const isMember = owned.has(formatPattern(path));
    // A value that has one owner in this version belongs to whoever had any part of it.
    if (parts === undefined) return { isMember: isMember || holdsOwned.has(formatPattern(path)), children: new Map() };
    const counterpart = valueAt(projected, ...path);
    const indexes = Array.isArray(value) && Array.isArray(counterpart) ? matchProjected(value, counterpart, node) : [];
    const children = new Map<string, FieldSet>();
    for (const [step, part] of parts) {
      const place = typeof part.place === "number" ? indexes[part.place] : part.place;
      if (place === undefined) continue;
      const child = collect(part.value, part.node, [...path, place]);
      if (hasNoFields(child)) continue;
      // As in an apply, an item and its key belong to whoever has a field in it.
      if (typeof place === "number") {
        child.isMember = true;
        for (const key of node?.listMapKeys ?? [])
          child.children.set(`f:${key}`, { isMember: true, children: new Map() });
      }
      children.set(step, child);
    }
    return { isMember, children };
  };
  return { ...collect(to.values, to.node, []), isMember: false };
}

/** The places that a set holds. A value that is held as a whole is held with all that is in it. */
function pathsOfMembers(fields: FieldSet, value: Value, node: SchemaNode | undefined, path: Path): Path[] {
  const parts = partsOf(value, node);
  if (parts === undefined) return fields.isMember ? [...pathsIn(value, path)].map(([place]) => place) : [];
  const inner = [...parts].flatMap(([step, part]) => {
    const child = fields.children.get(step);
    return child ? pathsOfMembers(child, part.value, part.node, [...path, part.place]) : [];
  });
  return fields.isMember && path.length > 0 ? [path, ...inner] : inner;
}
