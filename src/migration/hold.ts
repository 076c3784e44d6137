import { setTimeout as delay } from "node:timers/promises";
import { DEFINITIONS } from "../definitions/crds/definition.js";
import { annotateDefinition } from "../definitions/status.js";
import type { Definition } from "../definitions/types.js";
import { resourcePath } from "../kube/paths.js";
import type { KubeClient } from "../kube/types.js";
import { heldVersion, HOLD_ANNOTATION } from "../releases/chart-version.js";
import { withAnnotation } from "../values/annotations.js";
import { stringAt } from "../values/path.js";
import { goalOf } from "./state.js";

const ACKNOWLEDGE_MS = 5000;
const POLL_MS = 100;

/** The definition as it is when held at a version. At the newest version, a hold is lifted instead. */
export function heldAt(definition: Definition, version: string): Definition {
  const held = definition.converter.version(version).target === undefined ? undefined : version;
  return { ...definition, object: withAnnotation(definition.object, HOLD_ANNOTATION, held) };
}

/** Stores the hold, or its absence, and gives a running controller time to see it, so that the two do not fight. */
export async function saveHold(client: KubeClient, definition: Definition): Promise<void> {
  const { name } = definition;
  let object = await annotateDefinition(client, name, { [HOLD_ANNOTATION]: heldVersion(definition) ?? null });
  for (let waited = 0; waited < ACKNOWLEDGE_MS; waited += POLL_MS) {
    const controllersGoal = stringAt(object, "status", "releases", "goal");
    if (controllersGoal === undefined || controllersGoal === goalOf(definition)) return;
    await delay(POLL_MS);
    object = await client.request({ method: "GET", path: resourcePath({ ...DEFINITIONS, name }) });
  }
}
