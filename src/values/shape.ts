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
