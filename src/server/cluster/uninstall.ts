import { setTimeout as delay } from "node:timers/promises";
import { discover } from "../../kube/discovery.js";
import { unlessNotFound } from "../../kube/errors.js";
import { objectKey } from "../../kube/informer.js";
import { resourcePath } from "../../kube/paths.js";
import type { ServiceName } from "../../kube/services.js";
import type { KubeClient } from "../../kube/types.js";
import { DEFAULT_GROUP } from "../../releases/identity.js";
import { CozyschemaError } from "../../errors/errors.js";
import { stringAt } from "../../values/path.js";
import type { Values } from "../../values/value.js";
import { APPS_API_SERVICE, findCoreApiService } from "../cozystack/api-service.js";
import { WEBHOOK_CONFIGURATION } from "../cozystack/api-service-webhook.js";
import { FENCE, removeFence } from "../cozystack/fence.js";
import { assertCozystackCanRead, handBack } from "../cozystack/hand-back.js";
import { API_SERVICES, FINGERPRINT_ANNOTATION, leadsTo, listApiServices, serviceOf } from "./api-service.js";
import { removeObject } from "./objects.js";
import { markWithdrawn } from "./withdrawal.js";

/**
 * The garbage collector reads discovery every 30 s, and until it has, takes our 404 to mean that an owner is gone. See
 * `restMapper.Reset` in https://github.com/kubernetes/kubernetes/blob/v1.34.0/cmd/kube-controller-manager/app/controllermanager.go.
 */
export const SETTLE_SECONDS = 35;
const DISCOVERY_POLL_MS = 500;
const DISCOVERY_TIMEOUT_MS = 90_000;

export interface UninstallOptions {
  client: KubeClient;
  group: string;
  service: ServiceName;
  settleSeconds: number;
  /** Only says what would be done, or why it cannot be. */
  isDryRun: boolean;
  report: (step: string) => void;
  warn: (message: string) => void;
}

/**
 * Takes our API out of a cluster so that nothing else is lost, and on Cozystack gives it back to the platform. It works
 * with the replicas running or gone, and can be run again after an interruption.
 */
export async function uninstall(options: UninstallOptions): Promise<void> {
  const { client, group, service, isDryRun, report } = options;
  const all = await listApiServices(client, group);
  const held = all.filter((object) => leadsTo(object, service)).map(objectKey);
  const core = group === DEFAULT_GROUP ? await findCoreApiService(client) : undefined;
  assertNoOtherInstallation(all, options);

  const removed = held.filter((name) => core === undefined || name !== APPS_API_SERVICE);
  const versions = removed.map((name) => name.slice(0, -group.length - 1));
  if (core !== undefined) {
    const warnings = await assertCozystackCanRead(client);
    for (const warning of warnings) options.warn(warning);
  }
  if (isDryRun) {
    if (core && held.includes(APPS_API_SERVICE)) report(`would give ${APPS_API_SERVICE} back to Cozystack's server`);
    for (const name of removed) report(`would remove the APIService ${name}`);
    return;
  }

  await markWithdrawn(client, service, versions);
  try {
    await withdraw(versions, options);
    // A write that was under way may have stored a later version since the first look.
    if (core !== undefined) await assertCozystackCanRead(client);
  } catch (error) {
    await markWithdrawn(client, service, null);
    throw error;
  }

  if (core !== undefined) await removeObject(client, WEBHOOK_CONFIGURATION);
  if (core !== undefined && held.includes(APPS_API_SERVICE)) {
    await handBack(client);
    report(`gave ${APPS_API_SERVICE} back to Cozystack's server`);
  }
  for (const name of removed) {
    await removeObject(client, { ...API_SERVICES, name });
    report(`removed the APIService ${name}`);
  }
  if (core !== undefined && (await removeFence(client))) report(`removed the admission policy ${FENCE}`);
}

/** With a wrong name, we would report success and remove the fence of an installation that goes on running. */
function assertNoOtherInstallation(apiServices: Values[], { service }: UninstallOptions): void {
  const other = apiServices.find((object) => {
    const isCozyschemas = stringAt(object, "metadata", "annotations", FINGERPRINT_ANNOTATION) !== undefined;
    return isCozyschemas && !leadsTo(object, service);
  });
  const found = serviceOf(other);
  if (other === undefined || found === undefined || apiServices.some((object) => leadsTo(object, service))) return;
  const detail = `the APIService ${objectKey(other)} leads to the Service ${found.namespace}/${found.name}, not to ${service.namespace}/${service.name}; pass -n and --service-name for the installation that you mean`;
  throw new CozyschemaError("cluster", detail);
}

/** Resolves once the garbage collector has forgotten the versions. */
async function withdraw(versions: string[], { client, group, settleSeconds, report }: UninstallOptions): Promise<void> {
  if (versions.length === 0) return;
  const deadline = performance.now() + DISCOVERY_TIMEOUT_MS;
  for (;;) {
    const { resources } = await discover(client);
    const offered = versions.filter((version) =>
      resources.some((one) => one.group === group && one.version === version),
    );
    if (offered.length === 0) break;
    if (performance.now() > deadline) {
      const detail = `the server still offers ${group}/${offered.join(", ")}; it must be able to watch its own Service`;
      throw new CozyschemaError("cluster", detail);
    }
    for (const version of offered) await refreshDiscovery(client, `${version}.${group}`);
    await delay(DISCOVERY_POLL_MS);
  }
  report(`withdrew ${versions.join(", ")} from discovery; waiting ${settleSeconds} s for the garbage collector`);
  await delay(1000 * settleSeconds);
}

async function refreshDiscovery(client: KubeClient, name: string): Promise<void> {
  const body = { metadata: { annotations: { [FINGERPRINT_ANNOTATION]: `withdrawn ${new Date().toISOString()}` } } };
  await unlessNotFound(client.request({ method: "PATCH", path: resourcePath({ ...API_SERVICES, name }), body }));
}
