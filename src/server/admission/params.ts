import { hasStatus, unlessNotFound } from "../../kube/errors.js";
import { groupVersionPath, type ResourceAddress, resourcePath } from "../../kube/paths.js";
import { formatLabelSelector, labelSelectorOf } from "../../kube/selectors.js";
import { clusterSource } from "../../kube/source.js";
import type { KubeClient } from "../../kube/types.js";
import { splitApiVersion } from "../../apimachinery/names.js";
import { listAt, mapAt, stringAt, valueAt } from "../../values/path.js";
import type { Values } from "../../values/value.js";
import { Unenforceable } from "./run-expressions.js";
import type { Binding, Policy } from "./types.js";

/** The objects that a policy is evaluated with, one at a time, or what is wrong with the policy or its binding. */
export type Params = { objects: (Values | null)[] } | { problem: string; of: "policy" | "binding" };

/** Parameters can be of any kind, so they are read for each request, from kube-apiserver's cache. */
export async function readParams(
  client: KubeClient,
  { policy, binding, namespace: own }: { policy: Policy; binding: Binding; namespace: string },
): Promise<Params> {
  const paramKind = mapAt(policy.spec, "paramKind");
  const reference = mapAt(binding.spec, "paramRef");
  if (paramKind === undefined || reference === undefined) return { objects: [null] };
  const apiVersion = stringAt(paramKind, "apiVersion") ?? "";
  const kind = stringAt(paramKind, "kind") ?? "";
  const { group, version } = splitApiVersion(apiVersion);

  const discovery = await unlessNotFound(client.request({ method: "GET", path: groupVersionPath(group, version) }));
  const resource = listAt(discovery, "resources").find(
    (each) => stringAt(each, "kind") === kind && !stringAt(each, "name")?.includes("/"),
  );
  const plural = stringAt(resource, "name");
  if (plural === undefined) {
    const problem = `failed to find resource referenced by paramKind: '${group}/${version}, Kind=${kind}'`;
    return { problem, of: "policy" };
  }
  const isNamespaced = valueAt(resource, "namespaced") === true;
  if (!isNamespaced && reference.namespace) {
    return { problem: "paramRef.namespace must not be provided for a cluster-scoped `paramKind`", of: "binding" };
  }

  const namespace = isNamespaced ? stringAt(reference, "namespace") || own : undefined;
  const found = await fetchParams(client, { group, version, plural, namespace }, reference).catch((error: unknown) => {
    if (!hasStatus(error, 403)) throw error;
    throw new Unenforceable(`it has no right to get and list its parameters, which are ${plural}`);
  });
  if (found.length === 0 && reference.parameterNotFoundAction === "Deny") {
    return { problem: "no params found for policy binding with `Deny` parameterNotFoundAction", of: "binding" };
  }
  // The items of a list of a built-in kind do not say what they are.
  return { objects: found.map((object) => ({ ...object, apiVersion, kind })) };
}

async function fetchParams(client: KubeClient, collection: ResourceAddress, reference: Values): Promise<Values[]> {
  const name = stringAt(reference, "name");
  const query = { resourceVersion: "0" };
  if (name) {
    const path = resourcePath({ ...collection, name });
    const object = await unlessNotFound(client.request({ method: "GET", path, query }));
    return object === undefined ? [] : [object];
  }
  const labelSelector = formatLabelSelector(labelSelectorOf(mapAt(reference, "selector"))) || undefined;
  const { items } = await clusterSource(client, collection).list({ query: { ...query, labelSelector } });
  return items;
}
