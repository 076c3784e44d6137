import { setTimeout as delay } from "node:timers/promises";
import { fetchRollout, saveControls, withControl } from "../definitions/rollout.js";
import type { Definition } from "../definitions/types.js";
import type { KubeClient } from "../kube/types.js";
import { goalOf, PIN_ANNOTATION, pinnedVersion } from "../releases/chart-version.js";
import { stringAt } from "../values/path.js";

const ACKNOWLEDGE_MS = 5000;
const POLL_MS = 100;

/** The definition as it is when pinned at a version. At the newest version, a pin is lifted instead. */
export function pinnedAt(definition: Definition, version: string): Definition {
  const isNewest = definition.converter.version(version).target === undefined;
  return withControl(definition, PIN_ANNOTATION, isNewest ? undefined : version);
}

/** Stores the pin, or its absence, and gives a running controller time to see it, so that the two do not fight. */
export async function savePin(client: KubeClient, definition: Definition): Promise<void> {
  let rollout = await saveControls(client, definition, { [PIN_ANNOTATION]: pinnedVersion(definition) ?? null });
  for (let waited = 0; waited < ACKNOWLEDGE_MS; waited += POLL_MS) {
    const controllersGoal = stringAt(rollout, "status", "releases", "goal");
    if (controllersGoal === undefined || controllersGoal === goalOf(definition)) return;
    await delay(POLL_MS);
    rollout = await fetchRollout(client, definition);
  }
}
