import type { Converter } from "../conversion/types.js";
import { compareStrings } from "../values/value.js";

/** The version and each target after it, up to the newest version. Just the name, if the converter lacks it. */
function targetChain(converter: Converter, name: string): string[] {
  const target = converter.versions.find((version) => version.name === name)?.target;
  return target === undefined ? [name] : [name, ...targetChain(converter, target)];
}

/** Whether moving a release from `other` to `name` is going back. */
export function isEarlier(converter: Converter, name: string, other: string): boolean {
  if (name === other || other === converter.legacyDefault) return false;
  if (name === converter.legacyDefault || targetChain(converter, name).includes(other)) return true;
  if (targetChain(converter, other).includes(name)) return false;
  // Neither converts through the other, so only the names can tell.
  return compareAge(name, other) < 0;
}

/** Sorts versions in the order in which they are released: v1alpha1, v1beta1, v1, v2alpha1. */
export function compareAge(left: string, right: string): number {
  return compareStrings(sortKey(left), sortKey(right));
}

/** Pads numbers so that v10 follows v9, and writes v1 as `v1stable`, which follows `v1alpha1` and `v1beta1`. */
function sortKey(name: string): string {
  return name.replace(/^v\d+$/, "$&stable").replace(/\d+/g, (digits) => digits.padStart(10, "0"));
}
