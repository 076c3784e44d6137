import type { OpenPackage } from "../../definitions/package.js";
import { RESOURCE_KEYS } from "../../schema/object-meta.js";
import type { SchemaNode } from "../../schema/types.js";
import { isEqual } from "../../values/value.js";

/**
 * Why the strategy `None` will not do for a CRD. That strategy changes `apiVersion` and prunes, so it is right only
 * while every version has the same fields and defaults: a field that one version lacks is erased by that version's clients.
 * https://kubernetes.io/docs/tasks/extend-kubernetes/custom-resources/custom-resource-definition-versioning/
 */
export function whyWebhookIsNeeded({ versions, converter }: OpenPackage): string | undefined {
  const converting = versions.find(({ conversion: { rules, to, from } }) => rules.length > 0 || (to ?? from));
  if (converting) return `${converting.name} has a conversion`;
  const storage = converter.version(converter.storageVersion);
  const other = converter.versions.find(({ compiled }) => !storesTheSame(compiled.root, storage.compiled.root, true));
  return other && `${other.name} and ${storage.name} differ in their fields or defaults`;
}

/** Whether pruning and defaulting leave the same values in two schemas. Validation has no part in that. */
function storesTheSame(left: SchemaNode | undefined, right: SchemaNode | undefined, isRoot = false): boolean {
  if (!left || !right) return left === right;
  const traits = ["type", "nullable", "keepsUnknown", "isEmbeddedResource", "default"] as const;
  const keys = new Set([...left.properties.keys(), ...right.properties.keys()]);
  return (
    traits.every((trait) => isEqual(left[trait], right[trait])) &&
    storesTheSame(left.items, right.items) &&
    storesTheSame(left.additional, right.additional) &&
    [...keys].every(
      (key) =>
        ((isRoot || left.isEmbeddedResource) && RESOURCE_KEYS.has(key)) ||
        storesTheSame(left.properties.get(key), right.properties.get(key)),
    )
  );
}
