import { stringAt, valueAt } from "../values/path.js";
import type { Values } from "../values/value.js";

/** Whether an object has been deleted, and only finalizers keep it. */
export function isBeingDeleted(object: Values): boolean {
  return stringAt(object, "metadata", "deletionTimestamp") !== undefined;
}

export function generationOf(object: Values): number {
  return Number(valueAt(object, "metadata", "generation") ?? 0);
}
