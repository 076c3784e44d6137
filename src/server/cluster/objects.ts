import { repeatOnConflict, unlessNotFound } from "../../kube/errors.js";
import { resourcePath, type ResourceAddress } from "../../kube/paths.js";
import type { KubeClient } from "../../kube/types.js";
import { mapAt, stringAt } from "../../values/path.js";
import { filterKeys, isEqual, type Values } from "../../values/value.js";

const MANAGED_BY = "app.kubernetes.io/managed-by";

/** On everything that `serve` creates for itself. */
export const OWN_LABELS = { [MANAGED_BY]: "cozyschema" };

export function isOwn(object: Values): boolean {
  return stringAt(object, "metadata", "labels", MANAGED_BY) === OWN_LABELS[MANAGED_BY];
}

/** An object's metadata without the label and the owner that we gave it. `sibling` has the label that it had before. */
export function withoutOwnMarks(object: Values, sibling: Values): Values {
  const metadata = mapAt(object, "metadata") ?? {};
  if (!isOwn(object)) return metadata;
  const labels = {
    ...filterKeys(mapAt(metadata, "labels"), (key) => key !== MANAGED_BY),
    ...filterKeys(mapAt(sibling, "metadata", "labels"), (key) => key === MANAGED_BY),
  };
  return { ...filterKeys(metadata, (key) => key !== "ownerReferences"), labels };
}

/**
 * Makes an object what `shape` gives for its present state, and returns it. Nothing is written if that is no change.
 * Replicas race for the same objects, so a write that loses is tried again from a fresh read.
 */
export async function ensureObject(
  client: KubeClient,
  address: ResourceAddress & { name: string },
  shape: (current: Values | undefined) => Values | Promise<Values>,
): Promise<Values> {
  return repeatOnConflict(async () => {
    const current = await unlessNotFound(client.request({ method: "GET", path: resourcePath(address) }));
    const body = await shape(current);
    if (isEqual(body, current)) return body;
    const path = resourcePath(current === undefined ? { ...address, name: undefined } : address);
    return client.request({ method: current === undefined ? "POST" : "PUT", path, body });
  });
}

/** Deletes an object, and tells whether there was one. */
export async function removeObject(client: KubeClient, address: ResourceAddress & { name: string }): Promise<boolean> {
  return (await unlessNotFound(client.request({ method: "DELETE", path: resourcePath(address) }))) !== undefined;
}
