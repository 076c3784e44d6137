import { canonicalJson } from "../../values/json.js";
import { listAt } from "../../values/path.js";
import { isEqual, type Value } from "../../values/value.js";
import type { SchemaNode } from "../types.js";
import { type Check, fault, showValue } from "./fault.js";

export function compileEnum(node: SchemaNode): Check | undefined {
  const members = listAt(node.source, "enum");
  if (members.length === 0) return undefined;
  const scalars = new Set<Value | undefined>(members);
  // Kubernetes finds no null in an enum, even in one that lists it.
  if (node.dialect === "crd") scalars.delete(null);
  const isMember = (value: Value): boolean =>
    scalars.has(value) || (typeof value === "object" && value !== null && members.some((one) => isEqual(one, value)));
  return (value, faults) => {
    if (isMember(value) || (node.dialect === "crd" && scalars.has(converted(value)))) return;
    const describe = (): string => {
      const supported = members.map((member) => showValue(typeof member === "string" ? member : canonicalJson(member)));
      return `Unsupported value: ${showValue(value)}: supported values: ${supported.join(", ")}`;
    };
    faults.push(fault("FieldValueNotSupported", describe));
  };
}

/**
 * Kubernetes converts a number to the Go type of each member before it compares: 2.5 is 2 then, and 97 is "a".
 * https://github.com/kubernetes/kube-openapi/blob/589584f1c912/pkg/validation/validate/validator.go
 */
function converted(value: Value): Value | undefined {
  if (typeof value !== "number") return undefined;
  if (!Number.isInteger(value)) return Math.trunc(value);
  return value >= 0 && value <= 0x10ffff ? String.fromCodePoint(value) : undefined;
}
