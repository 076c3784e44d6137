import type { SchemaNode } from "../../schema/types.js";
import type { Unit } from "../../apimachinery/units.js";
import type { Values } from "../../values/value.js";

/** A field, by its keys from the nearest enclosing list item, map value or root. */
export interface SchemaField {
  keys: string[];
  node: SchemaNode;
  /** Whether defaults make sure that it is there. */
  isAlwaysSet: boolean;
  /** It is no property, but an entry that the default of a map or a free-form object has. */
  isEntry?: boolean;
}

/** How a value of one version becomes a value of the other. */
export type ValueMapping =
  | { kind: "same" }
  /** Another type of scalar, which the target's schema picks, or another unit. */
  | { kind: "scalar"; units?: [Unit, Unit] }
  /** What only a rule is drafted for, with the options of its `move`. */
  | { kind: "options"; options: Values }
  | { kind: "object"; links: FieldLink[] }
  | { kind: "list" | "map"; item: ValueMapping }
  /** A map's key is the field `keyField` of an item. Its value is the field `valueField`, or else the other fields. */
  | { kind: "map-to-list" | "list-to-map"; keyField: string; valueField: string | undefined; item: ValueMapping };

export interface FieldLink {
  from: SchemaField;
  to: SchemaField;
  /** Absent for an object that stays where it is, and whose fields have links of their own. */
  mapping: ValueMapping | undefined;
}

export function reverseLink({ from, to, mapping }: FieldLink): FieldLink {
  return { from: to, to: from, mapping: mapping && reverse(mapping) };
}

function reverse(mapping: ValueMapping): ValueMapping {
  switch (mapping.kind) {
    case "same":
    case "options":
      return mapping;
    case "scalar":
      return mapping.units ? { kind: "scalar", units: [mapping.units[1], mapping.units[0]] } : mapping;
    case "object":
      return { kind: "object", links: mapping.links.map(reverseLink) };
    case "list":
    case "map":
      return { ...mapping, item: reverse(mapping.item) };
    case "map-to-list":
      return { ...mapping, kind: "list-to-map", item: reverse(mapping.item) };
    case "list-to-map":
      return { ...mapping, kind: "map-to-list", item: reverse(mapping.item) };
  }
}

export function isInsideField(field: SchemaField, outer: SchemaField): boolean {
  return outer.keys.every((key, index) => field.keys[index] === key);
}

/** An object with named fields, as opposed to a map or a free-form object. */
export function isStructure(node: SchemaNode): boolean {
  return node.type === "object" && node.properties.size > 0;
}

/** Whether two schemas have the same fields with the same types, all the way down. */
export function haveSameShape(left: SchemaNode | undefined, right: SchemaNode | undefined): boolean {
  if (!left || !right) return left === right;
  return (
    left.type === right.type &&
    left.properties.size === right.properties.size &&
    haveSameShape(left.items, right.items) &&
    haveSameShape(left.additional, right.additional) &&
    [...left.properties].every(([key, node]) => haveSameShape(node, right.properties.get(key)))
  );
}
