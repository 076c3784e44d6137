import { hasStatus, unlessNotFound } from "../kube/errors.js";
import { type ResourceAddress, resourcePath } from "../kube/paths.js";
import type { KubeClient } from "../kube/types.js";
import { withAnnotation } from "../apimachinery/annotations.js";
import { CozyschemaError } from "../errors/errors.js";
import { stringAt, stringMapAt } from "../values/path.js";
import type { Values } from "../values/value.js";
import { DEFINITIONS } from "./crds/definition.js";
import { ROLLOUTS } from "./crds/rollout.js";
import { type Condition, writeStatus } from "./status.js";
import type { Definition } from "./types.js";

/**
 * A kind, as far as its rollout goes. Its controls (annotations) and its status live on one object: the definition
 * itself, or beside Cozystack an ApplicationRollout, because any write to a definition makes Cozystack's controller
 * rewrite every release of the kind. Only this file knows which.
 */
export type KindWithRollout = Pick<Definition, "name" | "object" | "rollout">;

/** The object that holds the kind's controls and status, as it was when the kind was loaded. Events are about it. */
export function rolloutOf(kind: KindWithRollout): Values {
  return kind.rollout ?? kind.object;
}

/**
 * The annotations with which an operator pauses and limits a migration. A change to them loads the kind anew. Those
 * on the definition count beside Cozystack too, so that a pause from before the ApplicationRollout is not lost.
 */
export function controlsOf({ object, rollout }: KindWithRollout): Record<string, string> {
  return { ...stringMapAt(object, "metadata", "annotations"), ...stringMapAt(rollout, "metadata", "annotations") };
}

/** The kind as it would be with a control set, or removed. It writes nothing. */
export function withControl<T extends KindWithRollout>(kind: T, key: string, value: string | undefined): T {
  if (kind.rollout === undefined) return { ...kind, object: withAnnotation(kind.object, key, value) };
  if (value === undefined && stringAt(kind.object, "metadata", "annotations", key) !== undefined) {
    const remedy = `kubectl annotate applicationdefinition ${kind.name} ${key}-`;
    throw new CozyschemaError("cluster", `${key} is on Cozystack's definition, which we never write; run: ${remedy}`);
  }
  return { ...kind, rollout: withAnnotation(kind.rollout, key, value) };
}

/** How kubectl names the object that holds the kind's controls and status, such as `applicationrollout postgres`. */
export function describeRollout({ name, rollout }: KindWithRollout): string {
  return `${rollout === undefined ? "applicationdefinition" : "applicationrollout"} ${name}`;
}

/** The object that holds the kind's controls and status, as the cluster has it now. */
export async function fetchRollout(client: KubeClient, kind: KindWithRollout): Promise<Values> {
  const found = await unlessNotFound(client.request({ method: "GET", path: pathOf(kind) }));
  return found ?? rolloutOf(kind);
}

/** Sets controls in the cluster, and gives the object that holds them. Null removes one. */
export async function saveControls(
  client: KubeClient,
  kind: KindWithRollout,
  annotations: Record<string, string | null>,
): Promise<Values> {
  if (kind.rollout !== undefined && !isStored(kind.rollout)) await createRollout(client, kind.name);
  return client.request({ method: "PATCH", path: pathOf(kind), body: { metadata: { annotations } } });
}

/** Sets one condition, and any other fields, on the kind's status. */
export function writeRolloutStatus(
  client: KubeClient,
  kind: KindWithRollout,
  status: { condition: Condition; fields?: Values | undefined },
): Promise<void> {
  return writeStatus(client, rolloutOf(kind), { ...status, resource: resourceOf(kind) });
}

/** An ApplicationRollout that the cluster does not have yet. It has no owner, so it outlives a rollback. */
export function newRollout(name: string): Values {
  return { apiVersion: `${ROLLOUTS.group}/${ROLLOUTS.version}`, kind: "ApplicationRollout", metadata: { name } };
}

/** Gives the ApplicationRollout, also if another process has just created it. */
export async function createRollout(client: KubeClient, name: string): Promise<Values> {
  try {
    return await client.request({ method: "POST", path: resourcePath(ROLLOUTS), body: newRollout(name) });
  } catch (error) {
    if (!hasStatus(error, 409)) throw error;
    return client.request({ method: "GET", path: resourcePath({ ...ROLLOUTS, name }) });
  }
}

function isStored(object: Values): boolean {
  return stringAt(object, "metadata", "uid") !== undefined;
}

function resourceOf({ rollout }: KindWithRollout): ResourceAddress {
  return rollout === undefined ? DEFINITIONS : ROLLOUTS;
}

function pathOf(kind: KindWithRollout): string {
  return resourcePath({ ...resourceOf(kind), name: kind.name });
}
