import type { Definition } from "../definitions/types.js";
import { hasStatus } from "../kube/errors.js";
import { matchesLabels, parseLabelSelector } from "../kube/selectors.js";
import { keyOf } from "../releases/identity.js";
import { stringMapAt } from "../values/path.js";
import type { Values } from "../values/value.js";

// Annotations on a definition.
export const PAUSED_ANNOTATION = "cozystack.io/migration-paused";
const NAMESPACES_ANNOTATION = "cozystack.io/migration-namespaces";
const SELECTOR_ANNOTATION = "cozystack.io/migration-selector";

/** The value with which a kind pauses itself. Unlike an operator's pause, it lets releases go back. */
export const UPGRADES_FAILING = "upgrades-failing";

export function pauseOf({ object }: Definition): string | undefined {
  const value = stringMapAt(object, "metadata", "annotations")[PAUSED_ANNOTATION];
  return value === "false" ? undefined : value;
}

export function describePause({ name }: Definition, pause: string): string {
  const cause = pause === UPGRADES_FAILING ? " because migrated releases fail to upgrade" : "";
  return `migration is paused${cause}; resume with: kubectl annotate applicationdefinition ${name} ${PAUSED_ANNOTATION}-`;
}

/**
 * Why the definition's annotations keep a release from moving, if they do. The limits are for trying a new version on
 * a few releases. They never keep one from going back, which would leave its values ahead of its chart.
 */
export function restraintOn(definition: Definition, release: Values, move: { isBack: boolean }): string | undefined {
  const pause = pauseOf(definition);
  if (move.isBack && (pause === undefined || pause === UPGRADES_FAILING)) return undefined;
  if (pause !== undefined) return describePause(definition, pause);

  const annotations = stringMapAt(definition.object, "metadata", "annotations");
  const namespaces = annotations[NAMESPACES_ANNOTATION]?.split(/[\s,]+/);
  if (namespaces?.includes(keyOf(release).namespace) === false)
    return `its namespace is not in ${NAMESPACES_ANNOTATION}`;
  try {
    const selector = parseLabelSelector(annotations[SELECTOR_ANNOTATION]);
    if (matchesLabels(selector, stringMapAt(release, "metadata", "labels"))) return undefined;
    return `its labels do not match ${SELECTOR_ANNOTATION}`;
  } catch (error) {
    if (hasStatus(error, 400)) return `${SELECTOR_ANNOTATION}: ${error.message}`;
    throw error;
  }
}
