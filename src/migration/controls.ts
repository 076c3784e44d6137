import { revisionOf } from "../definitions/history.js";
import { controlsOf, describeRollout } from "../definitions/rollout.js";
import type { Definition } from "../definitions/types.js";
import { unlessRefused } from "../errors/errors.js";
import { hasStatus } from "../kube/errors.js";
import { matchesLabels, parseLabelSelector } from "../kube/selectors.js";
import { keyOf } from "../releases/identity.js";
import { parseJson, stringifyJson } from "../values/json.js";
import { stringAt, stringMapAt, valueAt } from "../values/path.js";
import type { Values } from "../values/value.js";

const PAUSED_ANNOTATION = "cozystack.io/migration-paused";
const NAMESPACES_ANNOTATION = "cozystack.io/migration-namespaces";
const SELECTOR_ANNOTATION = "cozystack.io/migration-selector";
/** The revision that last paused itself, and the time. It stays when an operator resumes. */
const LAST_PAUSE_ANNOTATION = "cozystack.io/migration-last-pause";
const LAST_PAUSE_FORMAT = 1;

/** The value with which a kind pauses itself. Unlike an operator's pause, it lets releases go back. */
export const UPGRADES_FAILING = "upgrades-failing";

/** The controls that end an automatic pause, and forget it. */
export const NO_PAUSE = { [PAUSED_ANNOTATION]: null, [LAST_PAUSE_ANNOTATION]: null };

/** The controls with which a kind pauses itself now. */
export function automaticPause(definition: Definition): Record<string, string> {
  const lastPause = { format: LAST_PAUSE_FORMAT, revision: revisionOf(definition), time: new Date().toISOString() };
  return { [PAUSED_ANNOTATION]: UPGRADES_FAILING, [LAST_PAUSE_ANNOTATION]: stringifyJson(lastPause) };
}

/** The pause that is in force. An automatic one belongs to the revision that caused it. */
export function pauseOf(definition: Definition): string | undefined {
  const value = controlsOf(definition)[PAUSED_ANNOTATION];
  return value === "false" || hasPauseOfOldRevision(definition) ? undefined : value;
}

/** Whether the controls still hold the automatic pause of a revision that has been replaced. */
export function hasPauseOfOldRevision(definition: Definition): boolean {
  if (controlsOf(definition)[PAUSED_ANNOTATION] !== UPGRADES_FAILING) return false;
  const { revision } = lastPauseOf(definition);
  return revision !== undefined && revision !== revisionOf(definition);
}

/**
 * The time of this revision's last automatic pause, or 0. Failures of earlier writes have caused that pause already,
 * and must not cause another once it is lifted.
 */
export function verdictsCountFrom(definition: Definition): number {
  const { revision, time } = lastPauseOf(definition);
  return revision === revisionOf(definition) ? Date.parse(time ?? "") || 0 : 0;
}

/** One that cannot be read counts as none, and so ends no pause. */
function lastPauseOf(definition: Definition): { revision?: string | undefined; time?: string | undefined } {
  const text = controlsOf(definition)[LAST_PAUSE_ANNOTATION];
  const lastPause = text === undefined ? undefined : unlessRefused(() => parseJson(text));
  if (valueAt(lastPause, "format") !== LAST_PAUSE_FORMAT) return {};
  return { revision: stringAt(lastPause, "revision"), time: stringAt(lastPause, "time") };
}

export function describePause(definition: Definition, pause: string): string {
  const cause = pause === UPGRADES_FAILING ? " because migrated releases fail to upgrade" : "";
  const command = `kubectl annotate ${describeRollout(definition)} ${PAUSED_ANNOTATION}-`;
  return `migration is paused${cause}; resume with: ${command}`;
}

/**
 * Why the kind's controls keep a release from moving, if they do. The limits are for trying a new version on a few
 * releases. They never keep one from going back, which would leave its values ahead of its chart.
 */
export function whyControlsForbid(
  definition: Definition,
  release: Values,
  move: { isBack: boolean },
): string | undefined {
  const pause = pauseOf(definition);
  if (move.isBack && (pause === undefined || pause === UPGRADES_FAILING)) return undefined;
  if (pause !== undefined) return describePause(definition, pause);

  const controls = controlsOf(definition);
  const namespaces = controls[NAMESPACES_ANNOTATION]?.split(/[\s,]+/);
  if (namespaces?.includes(keyOf(release).namespace) === false) {
    return `its namespace is not in ${NAMESPACES_ANNOTATION}`;
  }
  try {
    const selector = parseLabelSelector(controls[SELECTOR_ANNOTATION]);
    if (matchesLabels(selector, stringMapAt(release, "metadata", "labels"))) return undefined;
    return `its labels do not match ${SELECTOR_ANNOTATION}`;
  } catch (error) {
    if (hasStatus(error, 400)) return `${SELECTOR_ANNOTATION}: ${error.message}`;
    throw error;
  }
}
