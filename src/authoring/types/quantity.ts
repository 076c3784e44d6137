import type { SchemaNode } from "../../schema/types.js";
import { stringAt } from "../../values/path.js";

/** Whether a field has the pattern that controller-gen gives a Kubernetes quantity. */
export function isQuantity({ type, source }: SchemaNode): boolean {
  return type === "int-or-string" && stringAt(source, "pattern")?.includes("[KMGTPE]i") === true;
}
