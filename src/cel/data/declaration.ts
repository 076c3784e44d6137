import type { Type } from "../types.js";

/** How JSON data appears in expressions. */
export interface Declaration {
  /** Absent for data that expressions cannot name. It still counts when what holds it is compared. */
  readonly type: Type | undefined;
  /** What the JSON must be, and how it is read. */
  readonly form:
    | "object"
    | "map"
    | "list"
    | "string"
    | "byte"
    | "date"
    | "date-time"
    | "duration"
    | "integer"
    | "number"
    | "boolean"
    | "int-or-string"
    | "any";
  readonly nullable: boolean;
  /** The most bytes or entries that cost estimation assumes. */
  readonly maxSize: number;
  /** An object's properties, by their keys in the data. */
  readonly properties?: ReadonlyMap<string, Declaration>;
  /** An object's properties, by their escaped names. */
  readonly fields?: ReadonlyMap<string, Declaration>;
  /**
   * Compares as kube-apiserver does even where that is plainly wrong: it overlooks a renamed undeclared key, loses
   * the items of some sets, and does not see a map list's keys whose names need escaping.
   * https://github.com/kubernetes/apiserver/blob/v0.34.0/pkg/cel/common/valuesunstructured.go
   */
  readonly keepsQuirks?: boolean;
  /** The items of a list or the values of a map. */
  readonly element?: Declaration | undefined;
  /** For a list whose order does not count: the properties that identify an item, or none if it is a set. */
  readonly identifiedBy?: readonly string[] | undefined;
}
