import { messageOf } from "../errors/errors.js";
import { listAt, stringAt, stringsAt, valueAt } from "../values/path.js";
import type { Values } from "../values/value.js";
import { groupVersionPath } from "./paths.js";
import type { KubeClient } from "./types.js";

/** A server that cannot give everything in one answer falls back on the second type. */
const AGGREGATED = "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList,application/json";

/** One kind in one version. */
export interface ApiResource {
  group: string;
  version: string;
  kind: string;
  plural: string;
  singular: string;
  shortNames: string[];
  isNamespaced: boolean;
  verbs: string[];
}

export interface DiscoveryFailure {
  group: string;
  version: string;
  message: string;
}

export interface Discovery {
  /** In the server's order of groups, and within a group the preferred version first, then the next best. */
  resources: ApiResource[];
  /** Versions that are registered but did not answer. */
  failures: DiscoveryFailure[];
}

interface GroupVersion {
  group: string;
  version: string;
}

/** What the cluster serves. Fails only when the API server itself does not answer. */
export async function discover(client: KubeClient): Promise<Discovery> {
  const roots = await Promise.all(
    ["/api", "/apis"].map((path) => client.request({ method: "GET", path, accept: AGGREGATED })),
  );
  const parts = await Promise.all(
    roots.flatMap((root) =>
      root.kind === "APIGroupDiscoveryList"
        ? readAggregated(root).map((part) => Promise.resolve(part))
        : listedVersions(root).map((version) => discoverVersion(client, version)),
    ),
  );
  return { resources: parts.flatMap((part) => part.resources), failures: parts.flatMap((part) => part.failures) };
}

/** Each kind once, in the best version that has it. */
export function preferredResources({ resources }: Discovery): ApiResource[] {
  const best = new Map<string, ApiResource>();
  for (const resource of resources) {
    const key = `${resource.group}/${resource.kind}`;
    if (!best.has(key)) best.set(key, resource);
  }
  return [...best.values()];
}

function readAggregated(root: Values): Discovery[] {
  return listAt(root, "items").flatMap((item) =>
    listAt(item, "versions").map((entry) => {
      const where = { group: stringAt(item, "metadata", "name") ?? "", version: stringAt(entry, "version") ?? "" };
      if (stringAt(entry, "freshness") === "Stale") return failed(where, "its server is not answering");
      const resources = listAt(entry, "resources").map((resource) => ({
        ...where,
        kind: stringAt(resource, "responseKind", "kind") ?? "",
        plural: stringAt(resource, "resource") ?? "",
        singular: stringAt(resource, "singularResource") ?? "",
        shortNames: stringsAt(resource, "shortNames"),
        isNamespaced: stringAt(resource, "scope") === "Namespaced",
        verbs: stringsAt(resource, "verbs"),
      }));
      return { resources: resources.filter(({ kind }) => kind !== ""), failures: [] };
    }),
  );
}

function listedVersions(root: Values): GroupVersion[] {
  const builtIn = stringsAt(root, "versions").map((version) => ({ group: "", version }));
  const grouped = listAt(root, "groups").flatMap((entry) => {
    const listed = [valueAt(entry, "preferredVersion"), ...listAt(entry, "versions")];
    const versions = new Set(listed.flatMap((version) => stringAt(version, "version") ?? []));
    return [...versions].map((version) => ({ group: stringAt(entry, "name") ?? "", version }));
  });
  return [...builtIn, ...grouped];
}

async function discoverVersion(client: KubeClient, where: GroupVersion): Promise<Discovery> {
  let list: Values;
  try {
    list = await client.request({ method: "GET", path: groupVersionPath(where.group, where.version) });
  } catch (error) {
    return failed(where, messageOf(error));
  }
  const resources = listAt(list, "resources").map((resource) => ({
    ...where,
    kind: stringAt(resource, "kind") ?? "",
    plural: stringAt(resource, "name") ?? "",
    singular: stringAt(resource, "singularName") ?? "",
    shortNames: stringsAt(resource, "shortNames"),
    isNamespaced: valueAt(resource, "namespaced") === true,
    verbs: stringsAt(resource, "verbs"),
  }));
  return { resources: resources.filter(({ plural }) => !plural.includes("/")), failures: [] };
}

function failed(where: GroupVersion, message: string): Discovery {
  return { resources: [], failures: [{ ...where, message }] };
}
