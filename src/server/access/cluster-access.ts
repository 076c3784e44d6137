import { startInformer } from "../../kube/informer.js";
import { clusterSource } from "../../kube/source.js";
import type { KubeClient } from "../../kube/types.js";
import { bearerToken } from "./bearer.js";
import { forwardedUser, type FrontProxy, readFrontProxy } from "./front-proxy.js";
import { createReviews } from "./reviews.js";
import { unavailable } from "../failures.js";
import type { Listener } from "../http/listener.js";
import type { Access, Attributes, User } from "../types.js";

const CONFIG_MAP = { namespace: "kube-system", name: "extension-apiserver-authentication" };

interface ClusterAccessOptions {
  client: KubeClient;
  listener: Listener;
  onError: (error: unknown) => void;
  signal: AbortSignal;
}

/** Access as the cluster grants it: to users whom kube-apiserver forwards, and to the holders of its tokens. */
export function startClusterAccess({
  client,
  listener,
  onError,
  signal,
}: ClusterAccessOptions): Access & { isSynced: () => boolean; synced: Promise<unknown> } {
  const reviews = createReviews(client);
  const forwardedUsers = new WeakSet<User>();
  let proxy: FrontProxy | undefined;
  const informer = startInformer({
    source: clusterSource(client, { group: "", version: "v1", plural: "configmaps", namespace: CONFIG_MAP.namespace }),
    query: { fieldSelector: `metadata.name=${CONFIG_MAP.name}` },
    keep: readFrontProxy,
    onChange(_key, current) {
      proxy = current;
      listener.trustClients(current?.authority);
    },
    onError,
    signal,
  });

  /**
   * A right to a whole namespace is remembered once for all its objects, which spares most requests a review. That is
   * asked only for a forwarded request: if an authorizer refuses this one name, kube-apiserver has heard so already.
   */
  async function isAllowed(user: User, attributes: Attributes): Promise<boolean> {
    const isNamed = "name" in attributes && attributes.name !== undefined;
    const mayAskForAll = isNamed && forwardedUsers.has(user);
    if (mayAskForAll && (await reviews.isAllowed(user, { ...attributes, name: undefined }))) return true;
    return reviews.isAllowed(user, attributes);
  }

  return {
    isSynced: () => informer.isSynced,
    synced: informer.synced,
    isAllowed,
    async authenticate(request) {
      if (!informer.isSynced) throw unavailable("the cluster's authentication settings have not been read yet");
      const clientName = listener.verifiedClientName(request);
      const forwarded = proxy && clientName !== undefined ? forwardedUser(proxy, request, clientName) : undefined;
      if (forwarded !== undefined) forwardedUsers.add(forwarded);
      const token = bearerToken(request);
      return forwarded ?? (token === undefined ? undefined : reviews.userOf(token));
    },
  };
}
