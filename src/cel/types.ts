import type { List, CelMap } from "./runtime/collections.js";
import { type Duration, DURATION_NAME, type Timestamp, TIMESTAMP_NAME } from "./runtime/time.js";
import type { Datum, Optional, Uint } from "./runtime/value.js";

/** A CEL type. `T` is how its values are held at run time, which gives library functions typed parameters. */
export interface Type<T = unknown> {
  /** An `opaque` value has no literal and may be compared with null. A `variable` stands for a type yet to be found. */
  readonly kind: "dyn" | "plain" | "opaque" | "object" | "variable";
  readonly name: string;
  readonly params: readonly Type[];
  /** An object's fields. Two object types are the same only if they share this map. */
  readonly fields?: ReadonlyMap<string, Type>;
  /** Never set; it carries `T`. */
  readonly held?: T;
}

const plain = <T>(name: string, ...params: Type[]): Type<T> => ({ kind: "plain", name, params });
export const opaque = <T>(name: string, ...params: Type[]): Type<T> => ({ kind: "opaque", name, params });
export const variable = (name: string): Type<Datum> => ({ kind: "variable", name, params: [] });

export const DYN: Type<Datum> = { kind: "dyn", name: "dyn", params: [] };
export const NULL = plain<null>("null_type");
export const BOOL = plain<boolean>("bool");
export const INT = plain<bigint>("int");
export const UINT = plain<Uint>("uint");
export const DOUBLE = plain<number>("double");
export const STRING = plain<string>("string");
export const BYTES = plain<Uint8Array>("bytes");
export const TIMESTAMP = opaque<Timestamp>(TIMESTAMP_NAME);
export const DURATION = opaque<Duration>(DURATION_NAME);

/** The type variables of generic functions. */
export const A = variable("A");
export const B = variable("B");

export const listOf = (item: Type): Type<List> => plain("list", item);
export const mapOf = (key: Type, value: Type): Type<CelMap> => plain("map", key, value);
export const optionalOf = (value: Type): Type<Optional> => opaque("optional_type", value);
export const typeOf = (type: Type): Type<Datum> => plain("type", type);
export const objectOf = (fields: ReadonlyMap<string, Type>): Type => ({
  kind: "object",
  name: "object",
  params: [],
  fields,
});

/** The types whose values have an order. */
export const ORDERED: readonly Type<Datum>[] = [INT, UINT, DOUBLE, BOOL, DURATION, TIMESTAMP, STRING, BYTES];

export const isText = (type: Type): boolean => type === STRING || type === BYTES;
export const paramOf = (type: Type, index = 0): Type => type.params[index] ?? DYN;
export const isOptional = (type: Type): boolean => type.name === "optional_type";

export function isSameType(left: Type, right: Type): boolean {
  if (left.name !== right.name || left.fields !== right.fields) return false;
  return left.params.every((param, i) => isSameType(param, paramOf(right, i)));
}

const SHORT_NAMES = new Map([
  [TIMESTAMP.name, "timestamp"],
  [DURATION.name, "duration"],
  [NULL.name, "null"],
]);

export function formatType(type: Type): string {
  const name = type.kind === "variable" ? "dyn" : (SHORT_NAMES.get(type.name) ?? type.name);
  return type.params.length === 0 ? name : `${name}(${type.params.map(formatType).join(", ")})`;
}
