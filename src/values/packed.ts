import { parseDeepJson, stringifyJson } from "./json.js";
import type { Values } from "./value.js";

/** A map at rest. As text it takes a fraction of the heap; one that nests too deep to be written stays as it is. */
export type Packed = string | Values;

export function pack(map: Values): Packed {
  try {
    return stringifyJson(map);
  } catch (error) {
    if (error instanceof RangeError) return map;
    throw error;
  }
}

export function unpack(packed: Packed): Values {
  return typeof packed === "string" ? (parseDeepJson(packed) as Values) : packed; // It was a map.
}
