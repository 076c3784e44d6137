import type { Catalog } from "../../definitions/types.js";
import type { ServiceName } from "../../kube/services.js";
import { clusterSource } from "../../kube/source.js";
import type { Connection, KubeClient } from "../../kube/types.js";
import type { ReleaseStore } from "../../releases/store.js";
import { CozyschemaError } from "../../errors/errors.js";
import { listAt, valueAt } from "../../values/path.js";
import type { SharedApiService } from "../cluster/registration.js";
import type { Withdrawal } from "../cluster/withdrawal.js";
import type { Listener } from "../http/listener.js";
import { apiServiceWebhook, API_SERVICE_WEBHOOK_PATH } from "./api-service-webhook.js";
import { fencedStore } from "./fenced-store.js";
import { Gateway } from "./gateway.js";
import { startSafeguards } from "./safeguards.js";

const ENDPOINT_SLICES = { group: "discovery.k8s.io", version: "v1", plural: "endpointslices" };

/** What `serve --cozystack` needs besides the usual. */
export interface CozystackAccess {
  /** How we reach kube-apiserver. Cozystack's server accepts the same credentials. */
  connection: Connection;
  /** The Service of Cozystack's server. */
  service: ServiceName;
}

interface BesideCozystackOptions {
  client: KubeClient;
  cozystack: CozystackAccess;
  catalog: Catalog;
  store: ReleaseStore;
  service: ServiceName;
  externalName: string | undefined;
  withdrawal: Withdrawal;
  listener: Listener;
  logFailure: (task: string) => (error: unknown) => void;
  signal: AbortSignal;
}

export interface BesideCozystack {
  gateway: Gateway;
  /** Every write to a release must go through this. */
  store: ReleaseStore;
  sharedApiService: () => SharedApiService;
}

/** Starts the parts that let us share an API with Cozystack's server. */
export function startBesideCozystack(options: BesideCozystackOptions): BesideCozystack {
  const { client, cozystack, service, externalName, withdrawal, listener } = options;
  const gateway = new Gateway({ ...options, connection: cozystack.connection, ownService: service });

  listener.mount(
    API_SERVICE_WEBHOOK_PATH,
    apiServiceWebhook({ own: service, cozystackService: cozystack.service, withdrawal }),
  );

  // From the moment that we take the APIService, every kind of the platform depends on us.
  async function assertReady(): Promise<void> {
    const refuse = (why: string): never => {
      throw new CozyschemaError("cluster", `the API stays with Cozystack's server for now, because ${why}`);
    };
    if (!gateway.shouldHoldApi) refuse("that server has not answered us yet");
    if (externalName === undefined && !(await hasReadyPod(client, service))) refuse("none of our pods is ready");
  }

  return {
    gateway,
    store: fencedStore(options.store, startSafeguards(options)),
    sharedApiService: () => ({
      cozystackService: cozystack.service,
      fingerprint: gateway.documents.fingerprint(),
      assertReady,
    }),
  };
}

async function hasReadyPod(client: KubeClient, { namespace, name }: ServiceName): Promise<boolean> {
  const query = { labelSelector: `kubernetes.io/service-name=${name}` };
  const { items } = await clusterSource(client, { ...ENDPOINT_SLICES, namespace }).list({ query });
  const endpoints = items.flatMap((slice) => listAt(slice, "endpoints"));
  return endpoints.some((endpoint) => valueAt(endpoint, "conditions", "ready") !== false);
}
