import { unlessNotFound } from "../kube/errors.js";
import { objectKey } from "../kube/informer.js";
import { groupVersionPath, type ResourceAddress } from "../kube/paths.js";
import { clusterSource, listAll } from "../kube/source.js";
import type { KubeClient } from "../kube/types.js";
import { CozyschemaError } from "../errors/errors.js";
import { listAt, stringAt } from "../values/path.js";
import type { Values } from "../values/value.js";
import { ROLLOUTS } from "./crds/rollout.js";
import { APPLICATION_VERSIONS } from "./crds/versions.js";

export const APPLY_OWN_CRDS = 'apply the output of "cozyschema crds --cozystack"';

/** Beside Cozystack, the objects of ours that go with its definitions, each by the definition's name. */
export interface Companions {
  versions: Map<string, Values>;
  rollouts: Map<string, Values>;
}

/** Whether a cluster is set up for `serve --cozystack`, which its CRDs tell. Any user may ask. */
export async function isBesideCozystack(client: KubeClient): Promise<boolean> {
  const path = groupVersionPath(ROLLOUTS.group, ROLLOUTS.version);
  const discovery = await unlessNotFound(client.request({ method: "GET", path }));
  return listAt(discovery, "resources").some((resource) => stringAt(resource, "name") === ROLLOUTS.plural);
}

export async function listCompanions(client: KubeClient): Promise<Companions> {
  return { versions: await listByName(client, APPLICATION_VERSIONS), rollouts: await listByName(client, ROLLOUTS) };
}

async function listByName(client: KubeClient, resource: ResourceAddress): Promise<Map<string, Values>> {
  const objects = await unlessNotFound(listAll(clusterSource(client, resource)));
  // To go on without the ApplicationVersions would be to roll every kind back.
  if (objects === undefined) {
    const detail = `the cluster has no CRD ${resource.plural}.${resource.group}; ${APPLY_OWN_CRDS}`;
    throw new CozyschemaError("cluster", detail);
  }
  return new Map(objects.map((object) => [objectKey(object), object]));
}
