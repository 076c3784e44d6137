import { CozyschemaError } from "../errors/errors.js";
import { MAX_NESTING } from "./json.js";
import { formatPath, type Path } from "./path.js";
import { isMap, narrowInteger, setOwn, type Value, type Values } from "./value.js";

/**
 * Checks what a program passes to the library. As in `JSON.stringify`, a key that holds `undefined` is absent. Anything
 * else that is not JSON data is refused, and so are values that contain themselves.
 */
export function valueFromCaller(input: unknown, name: string): Value {
  return isValue(input, 0) ? input : repair(input, [name]);
}

export function valuesFromCaller(input: unknown, name: string): Values {
  const value = valueFromCaller(input, name);
  if (!isMap(value)) throw new CozyschemaError("invalid-values", `${name} must be a map`);
  return value;
}

function isValue(input: unknown, depth: number): input is Value {
  if (typeof input === "string" || typeof input === "boolean" || input === null) return true;
  if (typeof input === "bigint") return narrowInteger(input) === input;
  if (typeof input === "number") return Number.isFinite(input);
  if (depth >= MAX_NESTING) return false;
  if (Array.isArray(input)) return input.every((item) => isValue(item, depth + 1));
  if (!isPlainObject(input)) return false;
  for (const key in input) if (!isValue(input[key], depth + 1)) return false;
  return true;
}

function repair(input: unknown, path: Path): Value {
  if (typeof input === "bigint") return narrowInteger(input);
  // At the greatest depth, only a scalar passes.
  if (isValue(input, MAX_NESTING)) return input;
  if (path.length > MAX_NESTING)
    throw new CozyschemaError("limit-exceeded", `${path[0]} nest more than ${MAX_NESTING} deep`);
  if (Array.isArray(input)) return input.map((item, index) => repair(item, [...path, index]));
  if (!isPlainObject(input)) throw new CozyschemaError("invalid-values", `${formatPath(path)} is not JSON data`);
  const map: Values = {};
  for (const [key, item] of Object.entries(input))
    if (item !== undefined) setOwn(map, key, repair(item, [...path, key]));
  return map;
}

/** The prototype is not compared with `Object.prototype`, as the object may come from another realm. */
function isPlainObject(input: unknown): input is Record<string, unknown> {
  if (typeof input !== "object" || input === null) return false;
  const prototype: unknown = Object.getPrototypeOf(input);
  return prototype === null || Object.getPrototypeOf(prototype) === null;
}
