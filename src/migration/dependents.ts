import { discover, preferredResources } from "../kube/discovery.js";
import { hasStatus, KubeError } from "../kube/errors.js";
import { objectKey } from "../kube/informer.js";
import { clusterSource, listPages } from "../kube/source.js";
import type { KubeClient } from "../kube/types.js";
import { joinApiVersion, splitApiVersion } from "../apimachinery/names.js";
import { listAt, stringAt } from "../values/path.js";

export interface Dependents {
  byVersion: Map<string, { count: number; example: string }>;
  /** Kinds that could not be listed, and so may hold more. */
  unread: string[];
}

/** Counts the objects that have an owner of one kind, by the version that their reference names. */
export async function countDependents(
  client: KubeClient,
  owner: { group: string; kind: string },
  { includesOwnGroup = false } = {},
): Promise<Dependents> {
  const discovery = await discover(client);
  // An application's own references are on its HelmRelease, so our group need not be served for this.
  const isSearched = ({ group }: { group: string }): boolean => includesOwnGroup || group !== owner.group;
  const unread = discovery.failures.filter(isSearched).map(joinApiVersion);
  const byVersion: Dependents["byVersion"] = new Map();

  for (const resource of preferredResources(discovery).filter(isSearched)) {
    if (!resource.verbs.includes("list") || resource.kind === "Event") continue;
    try {
      for await (const { items } of listPages(clusterSource(client, resource, { metadataOnly: true }), { query: {} })) {
        for (const item of items) {
          const versions = listAt(item, "metadata", "ownerReferences").flatMap((reference) => {
            const { group, version } = splitApiVersion(stringAt(reference, "apiVersion") ?? "");
            return group === owner.group && stringAt(reference, "kind") === owner.kind ? version : [];
          });
          for (const version of new Set(versions)) {
            const { count, example } = byVersion.get(version) ?? {
              count: 0,
              example: `${resource.kind} ${objectKey(item)}`,
            };
            byVersion.set(version, { count: count + 1, example });
          }
        }
      }
    } catch (error) {
      if (!(error instanceof KubeError)) throw error;
      if (!hasStatus(error, 404, 405)) unread.push([resource.plural, resource.group].filter(Boolean).join("."));
    }
  }
  return { byVersion, unread };
}
