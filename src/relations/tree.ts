import type { KubeClient } from "../kube/types.js";
import type { Value } from "../values/value.js";
import { type ClusterReader, openCluster } from "./cluster-reader.js";
import { type Component, toComponent } from "./components.js";
import { buildHierarchy, type Hierarchy, type Inventory } from "./hierarchy.js";
import { findKind, parseObjectName } from "./kind-names.js";
import { findInManifests, readManifests } from "./manifests.js";
import { type Member, memberKey } from "./member.js";
import type { NamespaceScope } from "./choose-one.js";

export type TreeNode = Component & { children: TreeNode[] };

export interface Tree {
  root: TreeNode;
  /** Why the tree may be incomplete. */
  warnings: string[];
}

export interface TreeOptions extends NamespaceScope {
  /** Follows links the other way, so that the `children` of a node are its parents. */
  up?: boolean | undefined;
}

/** What belongs to `KIND/NAME` in a cluster. It takes a request for each kind, and one more for each kind in the tree. */
export async function readTree(client: KubeClient, object: string, options: TreeOptions = {}): Promise<Tree> {
  const { kind, name } = parseObjectName(object);
  const cluster = await openCluster(client);
  const root = await cluster.find(findKind(kind, cluster.discovery), name, options);
  const inventory = await scanAround(cluster, [root], root.namespace || options.namespace);
  const hierarchy = buildHierarchy(root, inventory, options);
  await cluster.addReadiness([...hierarchy.branches.keys()]);
  return { root: toNode(hierarchy, root), warnings: [...cluster.warnings(), ...hierarchy.warnings] };
}

/** What belongs to `KIND/NAME` among parsed manifests, which may be Lists. */
export function treeOfManifests(documents: readonly Value[], object: string, options: TreeOptions = {}): Tree {
  const inventory = readManifests(documents, options.namespace);
  const root = findInManifests(inventory, parseObjectName(object), options);
  const hierarchy = buildHierarchy(root, inventory, options);
  return { root: toNode(hierarchy, root), warnings: hierarchy.warnings };
}

/** Everything in the cluster. It holds `known` themselves, even if their kinds may not be listed. */
export async function scanAround(cluster: ClusterReader, known: Member[], namespace = "default"): Promise<Inventory> {
  const members = [...(await cluster.scan(namespace)), ...known];
  const byKey = new Map(members.map((member) => [memberKey(member), member]));
  return { members: [...byKey.values()], discovery: cluster.discovery };
}

function toNode(hierarchy: Hierarchy, member: Member): TreeNode {
  const below = hierarchy.branches.get(member) ?? [];
  return { ...toComponent(member), children: below.map((child) => toNode(hierarchy, child)) };
}
