import { FIRST_VERSION } from "../../definitions/definition.js";
import type { Catalog } from "../../definitions/types.js";
import type { ServiceName } from "../../kube/services.js";
import type { Connection, KubeClient } from "../../kube/types.js";
import { DEFAULT_GROUP } from "../../releases/identity.js";
import type { ReleaseStore } from "../../releases/store.js";
import type { Forwarded, Forwarder, ResourceRoute } from "../types.js";
import { CozystackServer } from "./cozystack-server.js";
import { Documents } from "./documents.js";
import { forward } from "./forward.js";
import { OwnKinds } from "./own-kinds.js";

interface GatewayOptions {
  client: KubeClient;
  connection: Connection;
  /** Every definition of the cluster. */
  catalog: Catalog;
  store: ReleaseStore;
  ownService: ServiceName;
  logFailure: (task: string) => (error: unknown) => void;
  signal: AbortSignal;
}

/** Stands in front of Cozystack's server: it decides which kinds are ours, and passes the others on. */
export class Gateway implements Forwarder {
  readonly ownKinds: OwnKinds;
  readonly documents: Documents;
  readonly server: CozystackServer;
  /** The resource of each watch that is being forwarded, by what ends it. */
  readonly #watches = new Map<AbortController, string>();

  constructor({ logFailure, ...options }: GatewayOptions) {
    this.server = new CozystackServer({ ...options, onError: logFailure("reach Cozystack's API server") });
    this.ownKinds = new OwnKinds({ ...options, onError: logFailure("watch releases") });
    this.documents = new Documents(this.server, { own: this.ownKinds, all: options.catalog });
    // Cozystack's server would go on to show the kind's migrated releases in the wrong shape.
    this.ownKinds.onChange(() => {
      for (const [watch, resource] of this.#watches) if (this.ownKinds.includes(resource)) watch.abort();
    });
  }

  /**
   * Taking the API while Cozystack's server is out of reach would cut off every other kind. We do so only if a release
   * is stored that its server would damage.
   */
  get shouldHoldApi(): boolean {
    return this.server.resources !== undefined || this.ownKinds.hasOwnReleases;
  }

  takes(route: ResourceRoute, segments: readonly string[]): boolean {
    if (route.group !== DEFAULT_GROUP || route.version !== FIRST_VERSION || !this.ownKinds.isLoaded) return false;
    // A server that tidies such a path would arrive at another resource than the one that we decided on.
    const isPlainPath = segments.every((segment) => segment !== "" && segment !== "." && segment !== "..");
    return isPlainPath && !this.ownKinds.includes(route.resource);
  }

  offers(resource: string): boolean {
    return this.server.resources?.some(({ name }) => name === resource) ?? false;
  }

  async forward(route: ResourceRoute, forwarded: Forwarded): Promise<void> {
    if (forwarded.watchSignal === undefined) return forward(this.server, forwarded);
    const watch = new AbortController();
    this.#watches.set(watch, route.resource);
    if (forwarded.watchSignal.aborted) watch.abort();
    forwarded.watchSignal.addEventListener("abort", () => watch.abort());
    try {
      await forward(this.server, { ...forwarded, watchSignal: watch.signal });
    } finally {
      this.#watches.delete(watch);
    }
  }
}
