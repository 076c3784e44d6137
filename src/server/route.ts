import { badRequest } from "../kube/errors.js";
import { parseFieldSelector } from "../kube/selectors.js";
import type { Query } from "../kube/types.js";
import { setOwn } from "../values/value.js";
import type { Attributes, Call, ResourceRoute } from "./types.js";

const VERBS = new Map([
  ["POST", "create"],
  ["PUT", "update"],
  ["PATCH", "patch"],
]);

/**
 * To Kubernetes `?watch=` means true. An empty dryRun must be refused, or a client's mistake would make the write real.
 */
const KEPT_WHEN_EMPTY = ["watch", "allowWatchBookmarks", "sendInitialEvents", "force", "orphanDependents", "dryRun"];

/** As in Go, the first of a repeated parameter counts. For most parameters, empty is the same as absent. */
export function parseRequestUrl(url: string): { segments: string[]; query: Query } {
  const [, path = "", search = ""] = /^([^?]*)\??(.*)$/s.exec(url) ?? [];
  const query: Record<string, string | undefined> = {};
  for (const [key, value] of new URLSearchParams(search)) {
    if (!Object.hasOwn(query, key))
      setOwn(query, key, value === "" && !KEPT_WHEN_EMPTY.includes(key) ? undefined : value);
  }
  try {
    return {
      segments: decodeURIComponent(path)
        .replace(/^\/|\/$/g, "")
        .split("/"),
      query,
    };
  } catch {
    throw badRequest("the path is not properly escaped");
  }
}

/**
 * Anything but `0` and `false` is true. See `Convert_Slice_string_To_bool` in
 * https://github.com/kubernetes/apimachinery/blob/v0.35.0/pkg/runtime/conversion.go
 */
export function isTrueParameter(parameter: string | undefined): boolean {
  return parameter !== undefined && !["0", "false"].includes(parameter.toLowerCase());
}

/**
 * The resource that a request addresses, if it addresses one. The grammar of paths and verbs is that of
 * https://github.com/kubernetes/apiserver/blob/v0.35.0/pkg/endpoints/request/requestinfo.go
 */
export function routeOf({
  method,
  segments,
  query,
}: Pick<Call, "method" | "segments" | "query">): ResourceRoute | undefined {
  const [root, group, version, ...rest] = segments;
  if (root !== "apis" || group === undefined || version === undefined) return undefined;
  const isWatchPath = rest[0] === "watch" && rest.length > 1 && method === "GET";
  if (isWatchPath) rest.shift();
  const namespace = rest[0] === "namespaces" && rest.length > 2 ? rest.splice(0, 2)[1] : undefined;
  const [resource, name, ...beyond] = rest;
  if (resource === undefined) return undefined;

  let verb = VERBS.get(method) ?? method.toLowerCase();
  if (verb === "get" && name === undefined) verb = isTrueParameter(query.watch) ? "watch" : "list";
  if (verb === "delete" && name === undefined) verb = "deletecollection";
  if (isWatchPath) verb = "watch";
  const subresource = beyond.length === 0 ? undefined : beyond.join("/");
  return { verb, group, version, resource, subresource, namespace, name };
}

/** A list or a watch of one name is authorized for that name, so that RBAC's `resourceNames` can allow it. */
export function attributesOf(route: ResourceRoute, query: Query): Attributes {
  if (route.name !== undefined || (route.verb !== "list" && route.verb !== "watch")) return route;
  const selector = parseFieldSelector(query.fieldSelector);
  return {
    ...route,
    name: selector.find(({ field, operator }) => field === "metadata.name" && operator === "=")?.value,
  };
}
