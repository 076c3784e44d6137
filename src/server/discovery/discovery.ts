import type { Catalog } from "../../definitions/types.js";
import type { Values } from "../../values/value.js";
import { unknownPath } from "../failures.js";
import type { Backend } from "../types.js";
import { assertLoaded, servedKinds, servedVersions } from "./served.js";

const VERBS = ["delete", "deletecollection", "get", "list", "patch", "create", "update", "watch"];

/** Answers `/apis`, `/apis/GROUP` and `/apis/GROUP/VERSION`. */
export function discoveryDocument(backend: Backend, [root, group, version]: string[]): Values {
  if (root !== "apis" || (group ?? backend.group) !== backend.group) throw unknownPath();
  const { catalog } = backend;
  assertLoaded(catalog);
  const versions = servedVersions(catalog);
  if (group === undefined) return groupList(versions.length === 0 ? [] : [describeGroup(backend.group, versions)]);
  if (version === undefined) {
    if (versions.length === 0) throw unknownPath();
    return { kind: "APIGroup", apiVersion: "v1", ...describeGroup(group, versions) };
  }

  // The version may be a broken definition's. Its APIService must stay available, or no namespace could be deleted.
  if (!versions.includes(version) && catalog.broken().length === 0) throw unknownPath();
  return resourceList(`${group}/${version}`, describeResources(catalog, version));
}

export function describeResources(catalog: Catalog, version: string): Values[] {
  return servedKinds(catalog, version).map(({ definition: { plural, singular, kind } }) => {
    return { name: plural, singularName: singular, namespaced: true, kind, verbs: VERBS };
  });
}

export function groupList(groups: Values[]): Values {
  return { kind: "APIGroupList", apiVersion: "v1", groups };
}

export function describeGroup(name: string, versionNames: string[]): Values {
  const versions = versionNames.map((version) => ({ groupVersion: `${name}/${version}`, version }));
  return { name, versions, preferredVersion: versions[0] ?? null };
}

export function resourceList(groupVersion: string, resources: Values[]): Values {
  return { kind: "APIResourceList", apiVersion: "v1", groupVersion, resources };
}
