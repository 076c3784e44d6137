import type { Logger } from "pino";
import type { Registry } from "prom-client";
import type { Catalog } from "../../definitions/types.js";
import { startInformer } from "../../kube/informer.js";
import { type ServiceAddress, serviceHost, type ServiceName } from "../../kube/services.js";
import { clusterSource } from "../../kube/source.js";
import type { KubeClient } from "../../kube/types.js";
import { startSyncLoop } from "../../kube/sync-loop.js";
import type { ReleaseSettings } from "../../releases/application-release.js";
import type { ChartVersions } from "../../releases/chart-version.js";
import { type WatchedReleases, withMirror } from "../../releases/mirrored-store.js";
import type { RolloutHooks } from "../../releases/rollout-hooks.js";
import type { ReleaseStore } from "../../releases/store.js";
import { startClusterAccess } from "../access/cluster-access.js";
import { watchAdmission } from "../admission/cluster.js";
import { createApi, type RequestLimits } from "../api.js";
import { syncApiServiceWebhook } from "../cozystack/api-service-webhook.js";
import { type CozystackAccess, startBesideCozystack } from "../cozystack/beside-cozystack.js";
import { createListener, type Listener } from "../http/listener.js";
import { createFailureLogger } from "../log.js";
import type { Backend, Call, Reply } from "../types.js";
import { WorkerPool } from "../work/pool.js";
import { watchWorkloads } from "../workloads.js";
import { secretAddress, syncCertificates } from "./certificate-secret.js";
import { readOwner, syncApiServices, watchApiServices } from "./registration.js";
import { ensureExternalService, reopenExternalService } from "./service.js";
import { Withdrawal } from "./withdrawal.js";

/** Until a registration succeeds, another server may be answering for our kinds. */
const REGISTRATION_RETRY_MS = 1000;

interface ClusterServerOptions {
  client: KubeClient;
  catalog: Catalog;
  store: ReleaseStore;
  charts: ChartVersions;
  rollout?: RolloutHooks;
  group: string;
  releaseSettings: ReleaseSettings;
  limits: RequestLimits;
  /** Absent for every interface. */
  host: string | undefined;
  port: number;
  /** Without a port, the Service has the one that we listen on. */
  service: ServiceName & { port: number | undefined };
  /** Set when the server runs outside the cluster: the host by which kube-apiserver reaches it. */
  externalName: string | undefined;
  takeOver: boolean;
  /** Set to run in front of Cozystack's server. */
  cozystack?: CozystackAccess | undefined;
  /** The ClusterRole that owns the APIServices. */
  ownerRole?: string | undefined;
  waived: readonly string[];
  log: Logger;
  registry: Registry;
  /** Stops the work in the background. Close the listener first, since requests rely on that work. */
  signal: AbortSignal;
}

export interface ClusterServer {
  listener: Listener;
  port: number;
  service: ServiceAddress;
  /** What anyone else in this process must write releases through. */
  store: ReleaseStore;
  /** Shared with the webhook, so that the two together keep to one number of threads. */
  workers: WorkerPool;
  /** Lets requests use the releases that the controller holds in memory. */
  useWatchesOf: (controller: WatchedReleases) => void;
  /** The authorities, as PEM, that a client of the Service must trust now. */
  caBundle(): string;
  /** A rotation publishes its authority ten minutes before using it, which is the time that listeners have. */
  onCaBundleChange(listener: () => void): void;
}

/** Serves the application API in a cluster, and keeps its certificate, its Service and its APIServices in order. */
export async function startClusterServer(options: ClusterServerOptions): Promise<ClusterServer> {
  const { client, group, externalName, takeOver, cozystack, log, signal } = options;
  const logFailure = createFailureLogger(log);

  const listener = createListener(log);
  const secret = secretAddress(options.service);
  const hosts = [serviceHost(options.service), ...new Set([externalName ?? "localhost", "localhost", "127.0.0.1"])];
  const bundleListeners: (() => void)[] = [];
  let caBundle = "";
  async function refreshCertificates(): Promise<void> {
    const certificates = await syncCertificates(client, secret, hosts);
    listener.setCertificate(certificates.serving);
    if (certificates.caBundle === caBundle) return;
    caBundle = certificates.caBundle;
    for (const notify of bundleListeners) notify();
  }
  await refreshCertificates();

  const withdrawal = new Withdrawal({ ...options, onError: logFailure("watch our Service") });
  const beside = cozystack && startBesideCozystack({ ...options, cozystack, withdrawal, listener, logFailure });
  const catalog: Catalog = beside?.gateway.ownKinds ?? options.catalog;
  const store = beside?.store ?? options.store;

  const access = startClusterAccess({
    client,
    listener,
    onError: logFailure("read the authentication settings"),
    signal,
  });
  const admission = watchAdmission({ ...options, onError: logFailure("read the admission rules") });
  const mirrored = withMirror(store, options);
  const backend: Backend = {
    ...options,
    catalog,
    store: mirrored,
    workers: new WorkerPool({ signal }),
    admission,
    workloads: watchWorkloads({ ...options, onError: logFailure("read the WorkloadMonitors") }),
    keepsOwnersAside: () => cozystack !== undefined || admission.rules().hasLineageWebhook,
  };
  async function intercept({ method, segments }: Call): Promise<Reply | undefined> {
    if (method !== "GET") return undefined;
    const object = withdrawal.discovery(segments) ?? (await beside?.gateway.documents.answer(backend, segments));
    return object && { kind: "object", code: 200, object };
  }
  const forwarder = beside?.gateway;
  listener.mount("/", createApi({ ...options, backend, access, intercept, forwarder, closing: listener.closing }));
  listener.addReadinessCheck("definitions", () => catalog.isLoaded);
  listener.addReadinessCheck("authentication", access.isSynced);
  listener.addReadinessCheck("admission", admission.isSynced);

  const port = await listener.listen(options);
  const service = { ...options.service, port: options.service.port ?? port };
  const exposeService = async (): Promise<void> => {
    if (externalName !== undefined) await ensureExternalService(client, service, externalName);
  };
  try {
    await exposeService();
    if (externalName !== undefined) await reopenExternalService(client, service);
  } catch (error) {
    await listener.close();
    throw error;
  }

  async function register(): Promise<void> {
    await Promise.all([access.synced, admission.synced]);
    if (!catalog.isLoaded || signal.aborted || (await withdrawal.check())) return;
    await exposeService();
    const owner = options.ownerRole === undefined ? undefined : await readOwner(client, options.ownerRole);
    await syncApiServices(
      { client, catalog, group, service, takeOver, owner, sharedApiService: beside?.sharedApiService() },
      caBundle,
    );
    if (beside) await syncApiServiceWebhook(client, { service, caBundle, owner });
  }
  const registration = startSyncLoop(register, logFailure("register the APIServices"), signal, {
    maxRetryMs: REGISTRATION_RETRY_MS,
  });
  catalog.onChange(registration.request);
  beside?.gateway.server.onChange(registration.request);
  bundleListeners.push(registration.request);
  withdrawal.onChange(() => {
    if (withdrawal.isUnderWay) log.warn("cozyschema is being uninstalled, so this replica registers nothing");
    registration.request();
  });
  watchApiServices({
    client,
    group,
    onTaken: registration.request,
    onError: logFailure("watch the APIServices"),
    signal,
  });

  const rotation = startSyncLoop(refreshCertificates, logFailure("renew the certificate"), signal);
  startInformer({
    source: clusterSource(client, { ...secret, name: undefined }, { metadataOnly: true }),
    query: { fieldSelector: `metadata.name=${secret.name}` },
    keep: () => true,
    onChange: rotation.request,
    onError: logFailure("watch the certificate"),
    signal,
  });

  return {
    listener,
    port,
    service,
    store,
    workers: backend.workers,
    useWatchesOf: (controller) => mirrored.useWatchesOf(controller),
    caBundle: () => caBundle,
    onCaBundleChange: (notify) => void bundleListeners.push(notify),
  };
}
