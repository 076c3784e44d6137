import { repeatOnConflict, unlessNotFound } from "../kube/errors.js";
import { type ResourceAddress, resourcePath } from "../kube/paths.js";
import { formatTime } from "../kube/time.js";
import type { KubeClient } from "../kube/types.js";
import { listAt, mapAt, stringAt, valueAt } from "../values/path.js";
import { isEqual, type Value, type Values } from "../values/value.js";
import { DEFINITIONS } from "./crds/definition.js";

export interface Condition {
  type: string;
  isTrue: boolean;
  reason: string;
  message: string;
}

interface StatusUpdate {
  condition: Condition;
  fields?: Values | undefined;
  resource?: ResourceAddress;
}

/**
 * Sets one condition, and any other fields, on the status of a definition or of another `resource`. `object` is the
 * form that they describe. Does nothing if the definition is gone, or if its CRD is one that has no status.
 */
export async function writeStatus(client: KubeClient, object: Values, update: StatusUpdate): Promise<void> {
  const { condition, fields = {}, resource = DEFINITIONS } = update;
  const address = { ...resource, name: stringAt(object, "metadata", "name") };
  const generation = valueAt(object, "metadata", "generation") ?? 0;
  const write = async (): Promise<void> => {
    const current = await client.request({ method: "GET", path: resourcePath(address) });
    const status = mapAt(current, "status");
    const next = { ...status, ...fields, conditions: withCondition(status, condition, Number(generation)) };
    if (isEqual(next, status)) return;
    const path = resourcePath({ ...address, subresource: "status" });
    await client.request({ method: "PUT", path, body: { ...current, status: next } });
  };
  await unlessNotFound(repeatOnConflict(write));
}

function withCondition(status: Values | undefined, condition: Condition, observedGeneration: number): Value[] {
  const { type, isTrue, reason, message } = condition;
  const conditions = listAt(status, "conditions");
  const previous = conditions.find((item) => stringAt(item, "type") === type);
  const truth = isTrue ? "True" : "False";
  const since = stringAt(previous, "status") === truth ? stringAt(previous, "lastTransitionTime") : undefined;
  const lastTransitionTime = since ?? formatTime(new Date());
  const next = { type, status: truth, reason, message, observedGeneration, lastTransitionTime };
  return previous === undefined ? [...conditions, next] : conditions.map((item) => (item === previous ? next : item));
}
