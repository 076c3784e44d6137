import type { Logger } from "pino";
import type { Registry } from "prom-client";
import type { Catalog } from "../../definitions/types.js";
import { startInformer } from "../../kube/informer.js";
import { loggable } from "../../kube/loggable.js";
import { clusterSource } from "../../kube/source.js";
import type { KubeClient } from "../../kube/types.js";
import { startUpkeep } from "../../kube/upkeep.js";
import type { ReleaseSettings } from "../../releases/application-release.js";
import type { ChartVersions } from "../../releases/chart-version.js";
import { withMirror } from "../../releases/mirrored-store.js";
import type { ReleaseStore } from "../../releases/store.js";
import { watchAdmission } from "../access/admission.js";
import { startClusterAccess } from "../access/cluster-access.js";
import { createApi, type Limits } from "../api.js";
import { createListener, type Listener } from "../http/listener.js";
import { readOwner, syncApiServices } from "./api-services.js";
import { secretAddress, syncCertificates } from "./certificate-secret.js";
import { ensureExternalService, type ServiceAddress, serviceHost, type ServiceName } from "./service.js";

interface ClusterServerOptions {
  client: KubeClient;
  catalog: Catalog;
  store: ReleaseStore;
  charts: ChartVersions;
  group: string;
  releaseSettings: ReleaseSettings;
  limits: Limits;
  /** Absent for every interface. */
  host: string | undefined;
  port: number;
  /** Without a port, the Service has the one that we listen on. */
  service: ServiceName & { port: number | undefined };
  /** Set when the server runs outside the cluster: the host by which kube-apiserver reaches it. */
  externalName: string | undefined;
  takeOver: boolean;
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
  /** The authorities, as PEM, that a client of the Service must trust now. */
  caBundle(): string;
  /** A rotation publishes its authority ten minutes before using it, which is the time that listeners have. */
  onCaBundleChange(listener: () => void): void;
}

/** Serves the application API in a cluster, and keeps its certificate, its Service and its APIServices in order. */
export async function startClusterServer(options: ClusterServerOptions): Promise<ClusterServer> {
  const { client, catalog, group, externalName, takeOver, log, signal } = options;
  const complain = (task: string) => (error: unknown) => log.warn({ error: loggable(error) }, `cannot ${task}`);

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

  const access = startClusterAccess({
    client,
    listener,
    onError: complain("read the authentication settings"),
    signal,
  });
  const admission = watchAdmission({ ...options, onError: complain("read the admission rules") });
  const backend = { ...options, store: withMirror(options.store, options), admissionObstacle: admission.obstacle };
  listener.mount("/", createApi({ ...options, backend, access, closing: listener.closing }));
  listener.addReadinessCheck("definitions", () => catalog.isLoaded);
  listener.addReadinessCheck("authentication", access.isSynced);
  listener.addReadinessCheck("admission", admission.isSynced);

  const port = await listener.listen(options);
  const service = { ...options.service, port: options.service.port ?? port };
  const exposeService = async (): Promise<void> => {
    if (externalName !== undefined) await ensureExternalService(client, service, externalName);
  };
  await exposeService().catch(async (error: unknown) => {
    await listener.close();
    throw error;
  });

  async function register(): Promise<void> {
    await Promise.all([access.synced, admission.synced]);
    if (!catalog.isLoaded || signal.aborted) return;
    await exposeService();
    const owner = options.ownerRole === undefined ? undefined : await readOwner(client, options.ownerRole);
    await syncApiServices({ client, catalog, group, service, takeOver, owner }, caBundle);
  }
  const registration = startUpkeep(register, complain("register the APIServices"), signal);
  catalog.onChange(registration.request);
  bundleListeners.push(registration.request);

  const rotation = startUpkeep(refreshCertificates, complain("renew the certificate"), signal);
  startInformer({
    source: clusterSource(client, { ...secret, name: undefined }, { metadataOnly: true }),
    query: { fieldSelector: `metadata.name=${secret.name}` },
    keep: () => true,
    onChange: rotation.request,
    onError: complain("watch the certificate"),
    signal,
  });

  return {
    listener,
    port,
    service,
    caBundle: () => caBundle,
    onCaBundleChange: (notify) => void bundleListeners.push(notify),
  };
}
