import { KubeError } from "../kube/errors.js";
import { parentLabels } from "../kube/parent-labels.js";
import { resourcePath } from "../kube/paths.js";
import { METADATA_ONLY } from "../kube/source.js";
import type { KubeClient } from "../kube/types.js";
import { addressOf, type ClusterReader, openCluster } from "./cluster-reader.js";
import { findKind, parseObjectName } from "./kind-names.js";
import {
  type Assignment,
  assignOwners,
  assignParent,
  isAlreadyLabelled,
  type LabelPlan,
  type LabelRequest,
  withDependents,
} from "./label-plan.js";
import { isSameKind, type Member, qualifiedKind } from "./member.js";
import { mapInParallel } from "./parallel.js";
import type { NamespaceScope } from "./choose-one.js";
import { isReadyOnceCreated } from "./readiness.js";
import { scanAround } from "./tree.js";

export interface LabelOutcome extends Assignment {
  /** Why the labels could not be set. */
  error?: string;
}

/** Sets parent labels on live objects. One that fails does not stop the others, and a second run is harmless. */
export async function labelInCluster(
  client: KubeClient,
  request: LabelRequest & { dryRun?: boolean | undefined },
): Promise<{ outcomes: LabelOutcome[]; warnings: string[] }> {
  const cluster = await openCluster(client);
  const { assignments, warnings } = await plan(cluster, request);
  const outcomes = await mapInParallel(assignments, async (assignment): Promise<LabelOutcome> => {
    const { child, parent } = assignment;
    const resource = cluster.discovery.resources.find((it) => isSameKind(it, child) && it.version === child.version);
    if (resource === undefined) throw new Error(`${qualifiedKind(child)} was read, but is not in discovery`);
    if (isAlreadyLabelled(assignment)) return assignment;
    try {
      await client.request({
        method: "PATCH",
        path: resourcePath({ ...addressOf(resource, child.namespace), name: child.name }),
        query: { fieldManager: "cozyschema-label", dryRun: request.dryRun ? "All" : undefined },
        body: { metadata: { labels: parentLabels(parent) } },
        accept: isReadyOnceCreated(qualifiedKind(child)) ? METADATA_ONLY : undefined,
      });
      return assignment;
    } catch (error) {
      if (!(error instanceof KubeError)) throw error;
      return { ...assignment, error: error.message };
    }
  });
  return { outcomes, warnings: [...cluster.warnings(), ...warnings] };
}

async function plan(cluster: ClusterReader, request: LabelRequest): Promise<LabelPlan> {
  const find = (object: string, place: NamespaceScope): Promise<Member> => {
    const { kind, name } = parseObjectName(object);
    return cluster.find(findKind(kind, cluster.discovery), name, place);
  };
  const named = await mapInParallel(request.objects, (object) => find(object, request));
  if (request.parent !== undefined) {
    const place = request.parentNamespace ? { namespace: request.parentNamespace } : request;
    return assignParent(named, await find(request.parent, place));
  }
  const inventory = await scanAround(cluster, named, request.namespace);
  const isInScope = ({ namespace }: Member): boolean =>
    request.allNamespaces === true || namespace === request.namespace;
  const children = named.length > 0 ? withDependents(named, inventory) : inventory.members.filter(isInScope);
  return assignOwners(children, inventory, request);
}
