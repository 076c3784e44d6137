/** The types that a schema asks for, without its constraints. Typed rendering reads a target schema through this. */
export interface Shape {
  /** Absent when any value will do. */
  readonly type: "object" | "array" | "string" | "integer" | "number" | "boolean" | "int-or-string" | undefined;
  readonly nullable: boolean;
  readonly properties: ReadonlyMap<string, Shape>;
  /** The shape of a map's values. */
  readonly additional: Shape | undefined;
  readonly items: Shape | undefined;
}

/** The shape of a key's value. There is none in a free-form object, or for a key that would be pruned. */
export function shapeOfKey<Child extends Shape>(
  parent: { readonly properties: ReadonlyMap<string, Child>; readonly additional: Child | undefined } | undefined,
  key: string,
): Child | undefined {
  return parent?.properties.get(key) ?? parent?.additional;
}
