import { FIRST_VERSION } from "../../definitions/definition.js";
import { formatLabelSelector } from "../../kube/selectors.js";
import { DEFAULT_GROUP, groupSelector } from "../../releases/identity.js";
import { PRESERVED_ANNOTATION } from "../../releases/stored.js";
import { stringAt, valueAt } from "../../values/path.js";
import type { Values } from "../../values/value.js";

/** Selects the releases that Cozystack's server shows as applications. */
export const APPLICATION_RELEASES = { labelSelector: formatLabelSelector(groupSelector(DEFAULT_GROUP)) };

/** Whether a release is stored in a version that Cozystack's server cannot read. */
export function hasLaterStamp(release: Values): boolean {
  return (valueAt(release, "spec", "values", "_version") ?? FIRST_VERSION) !== FIRST_VERSION;
}

/** Cozystack's server replaces a release's annotations on every update, and would drop this one. */
export function hasPreservedData(release: Values): boolean {
  return stringAt(release, "metadata", "annotations", PRESERVED_ANNOTATION) !== undefined;
}
