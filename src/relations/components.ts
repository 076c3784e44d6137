import { kubeError } from "../kube/errors.js";
import { formatLabelSelector } from "../kube/selectors.js";
import type { KubeClient } from "../kube/types.js";
import { joinApiVersion } from "../apimachinery/names.js";
import { componentQuery } from "./application.js";
import { openCluster } from "./cluster-reader.js";
import { APPLICATION, compareMembers, isSameKind, type Member, memberKey } from "./member.js";
import type { NamespaceScope } from "./choose-one.js";
import type { Readiness } from "./readiness.js";

export type Component = Readiness & {
  apiVersion: string;
  kind: string;
  name: string;
  /** Empty for a cluster-scoped object. */
  namespace: string;
};

export type ComponentList = {
  components: Component[];
  /** Why the list may be incomplete. */
  warnings: string[];
};

/** The objects that an `app.k8s.io` Application selects, in its own namespace or cluster-scoped. */
export async function listComponents(
  client: KubeClient,
  name: string,
  place: NamespaceScope = {},
): Promise<ComponentList> {
  const cluster = await openCluster(client);
  const resource = cluster.discovery.resources.find((candidate) => isSameKind(candidate, APPLICATION));
  if (resource === undefined) {
    const message = "the cluster does not serve applications.app.k8s.io; for other kinds, use `cozyschema tree`";
    throw kubeError({ code: 404, reason: "NotFound", message });
  }
  const application = await cluster.find(resource, name, place);
  const { resources, selector, warnings } = componentQuery(application, cluster.discovery);
  const query = { labelSelector: formatLabelSelector(selector) };
  const members = await cluster.listKinds(resources, { namespace: application.namespace, query, withStatus: true });
  const others = members.filter((member) => memberKey(member) !== memberKey(application));
  return { components: others.sort(compareMembers).map(toComponent), warnings: [...warnings, ...cluster.warnings()] };
}

export function toComponent(member: Member): Component {
  const { kind, name, namespace, readiness } = member;
  return { apiVersion: joinApiVersion(member), kind, name, namespace, ...readiness };
}
