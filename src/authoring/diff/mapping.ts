import type { SchemaNode } from "../../schema/types.js";

/** A field, by its keys from the nearest enclosing list item, map value or root. */
export interface Field {
  keys: string[];
  node: SchemaNode;
  /** Whether defaults make sure that it is there. */
  isAlwaysSet: boolean;
}

/** How a value of one version becomes a value of the other. */
export type Mapping =
  | { kind: "same" }
  /** Another type of scalar, which the target's schema picks. */
  | { kind: "scalar" }
  | { kind: "object"; links: Link[] }
  | { kind: "list" | "map"; item: Mapping }
  /** A map's key is the field `keyField` of an item. Its value is the field `valueField`, or else the other fields. */
  | { kind: "map-to-list" | "list-to-map"; keyField: string; valueField: string | undefined; item: Mapping };

export interface Link {
  from: Field;
  to: Field;
  /** Absent for an object that stays where it is, and whose fields have links of their own. */
  mapping: Mapping | undefined;
}

export function reverse(mapping: Mapping): Mapping {
  switch (mapping.kind) {
    case "same":
    case "scalar":
      return mapping;
    case "object": {
      const links = mapping.links.map((link) => ({
        from: link.to,
        to: link.from,
        mapping: link.mapping && reverse(link.mapping),
      }));
      return { kind: "object", links };
    }
    case "list":
    case "map":
      return { ...mapping, item: reverse(mapping.item) };
    case "map-to-list":
      return { ...mapping, kind: "list-to-map", item: reverse(mapping.item) };
    case "list-to-map":
      return { ...mapping, kind: "map-to-list", item: reverse(mapping.item) };
  }
}

export function nameOf({ keys }: Field): string {
  return keys.join(".");
}

export function isWithin(field: Field, outer: Field): boolean {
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
