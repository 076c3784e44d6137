import { canonicalJson } from "../../values/json.js";
import { listAt } from "../../values/path.js";
import { isEqual, type Value } from "../../values/value.js";
import type { SchemaNode } from "../types.js";
import { type Check, fault, showValue } from "./fault.js";

export function compileEnum(node: SchemaNode): Check | undefined {
  const members = listAt(node.source, "enum");
  if (members.length === 0) return undefined;
  const scalars = new Set(members);
  // Kubernetes finds no null in an enum, even in one that lists it.
  if (node.dialect === "crd") scalars.delete(null);
  const isMember = (value: Value): boolean =>
    scalars.has(value) || (typeof value === "object" && value !== null && members.some((one) => isEqual(one, value)));
  return (value, faults) => {
    if (isMember(value)) return;
    const describe = (): string => {
      const supported = members.map((member) => showValue(typeof member === "string" ? member : canonicalJson(member)));
      return `Unsupported value: ${showValue(value)}: supported values: ${supported.join(", ")}`;
    };
    faults.push(fault("FieldValueNotSupported", describe));
  };
}
