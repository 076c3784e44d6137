import { badRequest } from "./errors.js";

export interface ResourceAddress {
  /** Empty for the built-in group. */
  group: string;
  version: string;
  plural: string;
  /** Absent for a cluster-scoped kind, or for all namespaces. */
  namespace?: string | undefined;
  name?: string | undefined;
  subresource?: string | undefined;
}

export const CRDS = { group: "apiextensions.k8s.io", version: "v1", plural: "customresourcedefinitions" };

/** The URL path of a collection or an object. A part that could lead to another object is refused with 400. */
export function resourcePath({ group, version, plural, namespace, name, subresource }: ResourceAddress): string {
  let path = groupVersionPath(group, version);
  if (namespace !== undefined) path += `/namespaces/${segment("namespace", namespace)}`;
  path += `/${segment("resource", plural)}`;
  if (name !== undefined) path += `/${segment("name", name)}`;
  if (subresource !== undefined) path += `/${segment("subresource", subresource)}`;
  return path;
}

export function groupVersionPath(group: string, version: string): string {
  return `${group === "" ? "/api" : `/apis/${segment("group", group)}`}/${segment("version", version)}`;
}

/** kube-apiserver unescapes a path before it routes it, so escaping cannot make a slash safe. */
function segment(what: string, text: string): string {
  if (text === "" || text === "." || text === ".." || /[/%\p{Surrogate}]/u.test(text)) {
    throw badRequest(
      `invalid ${what} ${JSON.stringify(text)}: it may not be empty, "." or "..", or contain "/" or "%"`,
    );
  }
  return encodeURIComponent(text);
}
