import { resourcePath } from "../kube/paths.js";
import { clusterSource } from "../kube/source.js";
import type { KubeClient } from "../kube/types.js";
import { mapAt } from "../values/path.js";
import { filterKeys, type Values } from "../values/value.js";
import { HELM_RELEASES, keyOf } from "./identity.js";
import type { ReleaseStore } from "./store.js";

/** The HelmReleases of a cluster. */
export function createClusterStore(client: KubeClient): ReleaseStore {
  const sourceOf = (namespace?: string): ReturnType<typeof clusterSource> =>
    clusterSource(client, { ...HELM_RELEASES, namespace });
  const pathOf = (key: { namespace: string; name?: string }): string =>
    resourcePath({ ...HELM_RELEASES, namespace: key.namespace, name: key.name });

  return {
    get: async (key, query) => client.request({ method: "GET", path: pathOf(key), query }),
    list: async ({ namespace, ...selection }) => sourceOf(namespace).list(selection),
    watch: async ({ namespace, ...selection }) => sourceOf(namespace).watch(selection),
    async create(release, options) {
      const path = pathOf({ namespace: keyOf(release).namespace });
      return client.request({ method: "POST", path, query: dryRunQuery(options), body: release });
    },
    async update(release, options) {
      const path = pathOf(keyOf(release));
      return client.request({ method: "PUT", path, query: dryRunQuery(options), body: updateOf(release) });
    },
    async delete(key, options = {}) {
      const body = { ...options, apiVersion: "v1", kind: "DeleteOptions" };
      const answer = await client.request({ method: "DELETE", path: pathOf(key), body });
      return answer.kind === "Status" ? undefined : answer;
    },
  };
}

/** kube-apiserver keeps its own managed fields and status when an update has none, and has less to decode. */
function updateOf(release: Values): Values {
  const update = filterKeys(release, (key) => key !== "status");
  update.metadata = filterKeys(mapAt(release, "metadata"), (key) => key !== "managedFields");
  return update;
}

function dryRunQuery(options: { dryRun?: boolean } = {}): { dryRun: string | undefined } {
  return { dryRun: options.dryRun ? "All" : undefined };
}
