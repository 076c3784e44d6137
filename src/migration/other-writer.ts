import type { Converter, Version } from "../conversion/types.js";
import { isEarlier } from "../definitions/version-order.js";
import { OWN_MANAGER } from "../kube/transport.js";
import { isStamped } from "../releases/stored.js";
import { listAt, mapAt, stringAt, valueAt } from "../values/path.js";
import { requiredType } from "../schema/node.js";
import { shapeOfKey } from "../values/shape.js";
import { compareStrings, type Value, type Values } from "../values/value.js";

/** Names whoever else last set some of a release's values, as far as its metadata tells. */
export function describeOtherWriter(release: Values): string {
  const entries = listAt(release, "metadata", "managedFields")
    .filter((entry) => valueAt(entry, "fieldsV1", "f:spec", "f:values") && stringAt(entry, "manager") !== OWN_MANAGER)
    .sort((left, right) => compareStrings(stringAt(left, "time") ?? "", stringAt(right, "time") ?? ""));
  const manager = stringAt(entries.at(-1), "manager");
  const writer = manager === undefined ? "another writer" : `the field manager ${JSON.stringify(manager)}`;
  const parent = parentOf(release);
  return parent === undefined ? writer : `${writer} (from ${parent})`;
}

function parentOf(release: Values): string | undefined {
  const parents = [
    ["Helm release", "annotations", "meta.helm.sh/release-namespace", "meta.helm.sh/release-name"],
    ["Kustomization", "labels", "kustomize.toolkit.fluxcd.io/namespace", "kustomize.toolkit.fluxcd.io/name"],
  ] as const;
  for (const [kind, place, ...keys] of parents) {
    const parts = keys.flatMap((key) => stringAt(release, "metadata", place, key) ?? []);
    if (parts.length > 0) return `the ${kind} ${parts.join("/")}`;
  }
  return undefined;
}

/**
 * A tool that patches the fields it knows puts the old shape back and leaves our stamp. Which of the two shapes says
 * what is wanted is not ours to guess, so this gives the reason for leaving such a release to the operator.
 */
export function findOldShape(converter: Converter, release: Values, stamp: string): string | undefined {
  const values = mapAt(release, "spec", "values") ?? {};
  const earlier = converter.versions.filter(({ name }) => isEarlier(converter, name, stamp));
  if (!isStamped(release) || earlier.length === 0) return undefined;
  const stamped = converter.version(stamp);
  for (const [key, value] of Object.entries(values)) {
    if (key.startsWith("_") || value === null || hasTopLevelField(stamped, key, value)) continue;
    const shape = earlier.find(
      (version) => version.compiled.root.properties.has(key) && hasTopLevelField(version, key, value),
    )?.name;
    if (shape === undefined) continue;
    const advice = `give it values in the shape of ${stamp}`;
    return `it is stamped ${stamp}, but ${describeOtherWriter(release)} set ${key} as in ${shape}; ${advice}`;
  }
  return undefined;
}

/** Whether a version has a top-level field, and as the same one of map, list and scalar. */
function hasTopLevelField({ compiled }: Version, key: string, value: Value): boolean {
  const shape = shapeOfKey(compiled.root, key);
  if (shape === undefined) return compiled.root.keepsUnknown;
  if (requiredType(shape) === undefined) return true;
  if (typeof value !== "object") return shape.type !== "object" && shape.type !== "array";
  return shape.type === (Array.isArray(value) ? "array" : "object");
}
