import type { IncomingMessage } from "node:http";
import { unescape } from "node:querystring";
import { parseJson } from "../../values/json.js";
import { listAt, stringAt } from "../../values/path.js";
import { getOwn, setOwn, type Values } from "../../values/value.js";
import type { User } from "../types.js";

/** How kube-apiserver proves that it is the one who passes a request on, and where it names the user. */
export interface FrontProxy {
  authority: string | undefined;
  /** Empty for any name. */
  allowedNames: string[];
  userHeaders: string[];
  uidHeaders: string[];
  groupHeaders: string[];
  extraPrefixes: string[];
}

/** Reads the ConfigMap `kube-system/extension-apiserver-authentication`. */
export function readFrontProxy(configMap: Values): FrontProxy {
  const list = (key: string): string[] => {
    const items = listAt(parseJson(stringAt(configMap, "data", `requestheader-${key}`) || "[]"));
    return items.filter((item) => typeof item === "string");
  };
  const headers = (key: string): string[] => list(key).map((name) => name.toLowerCase());
  return {
    authority: stringAt(configMap, "data", "requestheader-client-ca-file") || undefined,
    allowedNames: list("allowed-names"),
    userHeaders: headers("username-headers"),
    uidHeaders: headers("uid-headers"),
    groupHeaders: headers("group-headers"),
    extraPrefixes: headers("extra-headers-prefix"),
  };
}

/** The user that the headers name, if the client's verified certificate is the front proxy's. */
export function forwardedUser(proxy: FrontProxy, request: IncomingMessage, clientName: string): User | undefined {
  if (proxy.allowedNames.length > 0 && !proxy.allowedNames.includes(clientName)) return undefined;
  // A group's name may hold a comma, so repeated headers must not be joined.
  const headers = request.headersDistinct;
  const valuesOf = (name: string): string[] =>
    (getOwn(headers, name) ?? []).map((value) => Buffer.from(value, "latin1").toString());
  const name = proxy.userHeaders.flatMap(valuesOf).find(Boolean);
  if (name === undefined) return undefined;

  const extra: Record<string, string[]> = {};
  for (const header of Object.keys(headers)) {
    const prefix = proxy.extraPrefixes.find((start) => header.startsWith(start));
    if (prefix !== undefined) setOwn(extra, unescape(header.slice(prefix.length)), valuesOf(header));
  }
  return { name, uid: proxy.uidHeaders.flatMap(valuesOf)[0], groups: proxy.groupHeaders.flatMap(valuesOf), extra };
}
