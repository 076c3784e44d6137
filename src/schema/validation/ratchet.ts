import { valueAt } from "../../values/path.js";
import { shapeOfKey } from "../../values/shape.js";
import type { Value } from "../../values/value.js";
import { isUnchanged, oldField, oldItemFinder } from "../correlate.js";
import type { SchemaNode } from "../types.js";
import type { Fault } from "./fault.js";

/** A value with its old form. It remembers what it has worked out, since one list may have many faults. */
interface Pair {
  node: SchemaNode;
  value: Value;
  old: Value;
  children: Map<string | number, Pair | undefined>;
  findOldItem?: (item: Value) => Value | undefined;
  isUnchanged?: boolean;
}

/**
 * Drops the faults of values that an update leaves alone. A value with no old form, such as an item of an atomic list,
 * is judged by the nearest one above it that has one.
 * https://github.com/kubernetes/apiextensions-apiserver/blob/v0.35.0/pkg/apiserver/validation/ratcheting.go
 */
export function ratchet(faults: Fault[], root: { node: SchemaNode; value: Value; old: Value }): Fault[] {
  const top: Pair = { ...root, children: new Map() };
  return faults.filter(({ owner }) => {
    let pair = top;
    for (const written of owner) {
      const step = typeof written === "object" ? written.key : written;
      if (!pair.children.has(step)) pair.children.set(step, pairInside(pair, step));
      const child = pair.children.get(step);
      if (!child) break;
      pair = child;
    }
    pair.isUnchanged ??= isUnchanged(pair.node, pair.value, pair.old);
    return !pair.isUnchanged;
  });
}

function pairInside(pair: Pair, step: string | number): Pair | undefined {
  const value = valueAt(pair.value, step) ?? null;
  const node = typeof step === "string" ? shapeOfKey(pair.node, step) : pair.node.items;
  const old =
    typeof step === "string"
      ? oldField(pair.old, step)
      : (pair.findOldItem ??= oldItemFinder(pair.node, pair.old))(value);
  return node && old !== undefined ? { node, value, old, children: new Map() } : undefined;
}
