import { isMap, type Value } from "../../values/value.js";
import { requiredType } from "../node.js";
import type { SchemaNode } from "../types.js";
import { type Fault, wrongType } from "./fault.js";

/** Whether Kubernetes decodes a number as an int64. It takes any other for a float. */
export function isInt64(value: Value): boolean {
  return typeof value === "bigint" ? BigInt.asIntN(64, value) === value : Number.isSafeInteger(value);
}

export function jsonTypeOf(value: Value): string {
  if (value === null) return "null";
  if (typeof value === "object") return isMap(value) ? "object" : "array";
  if (typeof value === "string" || typeof value === "boolean") return typeof value;
  return isInt64(value) ? "integer" : "number";
}

const tests: Record<NonNullable<SchemaNode["type"]>, (value: Value) => boolean> = {
  object: isMap,
  array: Array.isArray,
  string: (value) => typeof value === "string",
  boolean: (value) => typeof value === "boolean",
  integer: isInt64,
  number: (value) => typeof value === "number" || typeof value === "bigint",
  "int-or-string": (value) => typeof value === "string" || isInt64(value),
};

/**
 * Gives a function that finds the fault in a value's type, if it has one.
 * https://github.com/kubernetes/kube-openapi/blob/589584f1c912/pkg/validation/validate/type.go
 */
export function compileType(node: SchemaNode, format: string | undefined): (value: Value) => Fault | undefined {
  const type = requiredType(node);
  if (type === undefined && format === undefined) return () => undefined;
  const fits = type === undefined ? () => false : tests[type];
  const wanted = type === "int-or-string" ? "integer,string" : (type ?? "");
  return (value) => {
    if (fits(value)) return undefined;
    if (value === null) return node.nullable || type === undefined ? undefined : wrongType(wanted, "null");
    const found = jsonTypeOf(value);
    if (format === undefined) return wrongType(wanted, found);
    if (found !== "string" && found !== "array") {
      return wrongType(format, found === "integer" ? "int64" : found === "number" ? "float64" : "");
    }
    // Kubernetes lets any string or list pass for a type that has a format and is not numeric.
    const isLetPass = type === undefined || (node.dialect === "crd" && !/integer|number/.test(wanted));
    return isLetPass ? undefined : wrongType(wanted, found);
  };
}
