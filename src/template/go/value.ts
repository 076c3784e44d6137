import { compareStrings } from "../../values/value.js";

/**
 * What a template computes with. Values are used as they are, so an integer is Go's `int64`, any other number a
 * `float64`, and a string is data. `undefined` is a missing value and `null` is nil.
 */
export type GoValue = undefined | null | boolean | number | bigint | string | Boxed | GoValue[] | GoMap;

export interface GoMap {
  [key: string]: GoValue;
}

/** Whatever JSON has no type for. */
export abstract class Boxed {
  /** The type's name in Go. */
  abstract readonly type: string;
}

/** An integer of a type other than `int64`. */
export class Int extends Boxed {
  readonly type: string;
  readonly value: number | bigint;
  /** What it prints as, if it is a month or a weekday. */
  readonly name: string | undefined;

  constructor(value: number | bigint, type = "int", name?: string) {
    super();
    this.name = name;
    this.value = value;
    this.type = type;
  }
}

/** A `float64` that would otherwise pass for an integer. */
export class Float extends Boxed {
  readonly type = "float64";
  readonly value: number;

  constructor(value: number) {
    super();
    this.value = value;
  }
}

/** A string that knows where its parts came from. */
export abstract class Text extends Boxed {
  readonly type = "string";
  /** The string that Helm would have. */
  abstract readonly text: string;
  /** Whether it was made of missing values alone. */
  abstract readonly isNothing: boolean;
}

/** A version, a time or the like. */
export abstract class Struct extends Boxed {
  abstract readonly kind: string;
  abstract override toString(): string;

  toJson(): string | number | bigint {
    return this.toString();
  }
}

export const float = (value: number): number | Float => (Number.isSafeInteger(value) ? new Float(value) : value);

export const isNil = (value: GoValue): value is null | undefined => value === undefined || value === null;

export const isString = (value: GoValue): value is string | Text => typeof value === "string" || value instanceof Text;

export function isGoMap(value: GoValue): value is GoMap {
  return typeof value === "object" && value !== null && !Array.isArray(value) && !(value instanceof Boxed);
}

export const textOf = (value: string | Text): string => (typeof value === "string" ? value : value.text);

export function integerOf(value: GoValue): number | bigint | undefined {
  if (typeof value === "number") return Number.isSafeInteger(value) ? value : undefined;
  return typeof value === "bigint" ? value : value instanceof Int ? value.value : undefined;
}

export function floatOf(value: GoValue): number | undefined {
  if (typeof value === "number") return Number.isSafeInteger(value) ? undefined : value;
  return value instanceof Float ? value.value : undefined;
}

export const sortedKeys = (map: GoMap): string[] => Object.keys(map).sort(compareStrings);

/** Set only on lists and maps that a template made, and never copied into a result. A WeakMap is far slower. */
const GO_TYPE = Symbol("Go type");
type Collection = (GoValue[] | GoMap) & { [GO_TYPE]?: string };

/** Gives a list or map a Go type other than `[]interface {}` or `map[string]interface {}`. */
export function withType<T extends Collection>(type: string, collection: T): T {
  collection[GO_TYPE] = type;
  return collection;
}

export function withTypeOf<T extends Collection>(original: T, copy: T): T {
  const type = original[GO_TYPE];
  return type === undefined ? copy : withType(type, copy);
}

export const stringList = (items: string[]): GoValue[] => withType("[]string", items);

/** What Go passes for a missing value where a map is wanted. It reads as empty, and cannot be written. */
export const NIL_MAP: GoMap = Object.freeze({});

/** Go's nil slices: empty lists that serialize as null. */
export const NIL_LIST: GoValue[] = [];
export const NIL_STRINGS = stringList([]);
export const isNilList = (value: GoValue): boolean => value === NIL_LIST || value === NIL_STRINGS;

/** What `printf "%T"` prints. */
export function typeOf(value: GoValue): string {
  if (isNil(value)) return "<nil>";
  if (typeof value === "string") return "string";
  if (typeof value === "boolean") return "bool";
  if (typeof value !== "object") return integerOf(value) === undefined ? "float64" : "int64";
  if (value instanceof Boxed) return value.type;
  const collection: Collection = value;
  return collection[GO_TYPE] ?? (Array.isArray(value) ? "[]interface {}" : "map[string]interface {}");
}

/** What a map gives for a key that it lacks. */
export const zeroItem = (map: GoValue): GoValue => (typeOf(map) === "map[string]string" ? "" : null);

export function kindOf(value: GoValue): string {
  if (isNil(value)) return "invalid";
  if (value instanceof Struct) return value.kind;
  return Array.isArray(value) ? "slice" : isGoMap(value) ? "map" : typeOf(value);
}

/** A value's type for an error message. */
export function describeGoType(value: GoValue): string {
  return value === undefined ? "a missing value" : value === null ? "nil" : typeOf(value);
}
