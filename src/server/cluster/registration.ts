import { FIRST_VERSION } from "../../definitions/definition.js";
import type { Catalog } from "../../definitions/types.js";
import { objectKey, startInformer } from "../../kube/informer.js";
import { resourcePath } from "../../kube/paths.js";
import type { ServiceAddress, ServiceName } from "../../kube/services.js";
import { clusterSource } from "../../kube/source.js";
import type { KubeClient } from "../../kube/types.js";
import { finishAll } from "../../kube/sync-loop.js";
import { CozyschemaError } from "../../errors/errors.js";
import { canonicalJson } from "../../values/json.js";
import { mapAt, stringAt } from "../../values/path.js";
import { filterKeys, type Values } from "../../values/value.js";
import { fingerprint } from "../discovery/openapi.js";
import { servedVersions } from "../discovery/served.js";
import {
  API_SERVICES,
  FINGERPRINT_ANNOTATION,
  isInjectionAnnotation,
  leadsTo,
  listApiServices,
  serviceOf,
} from "./api-service.js";
import { ensureObject, isOwn, OWN_LABELS, removeObject } from "./objects.js";

const CLUSTER_ROLES = { group: "rbac.authorization.k8s.io", version: "v1", plural: "clusterroles" };
/** That of Cozystack's APIService. Among versions of equal priority, clients prefer the newest. */
const VERSION_PRIORITY = 15;
/** Two servers that both want an APIService must not trade it as fast as they can. */
const TAKE_BACK_DELAY_MS = 100;

/** Beside Cozystack, the APIService of `v1alpha1` stays the platform's object, and we only point it at us. */
export interface SharedApiService {
  /** The Service that it leads to when the platform has set it, from which we may take it. */
  cozystackService: ServiceName;
  /** Stands for everything that is served in that version. */
  fingerprint: string;
  /** Fails if it would do harm to take the APIService now. */
  assertReady: () => Promise<void>;
}

interface Registration {
  client: KubeClient;
  catalog: Catalog;
  group: string;
  service: ServiceAddress;
  takeOver: boolean;
  /** The APIServices get it as their owner reference. */
  owner?: Values | undefined;
  sharedApiService?: SharedApiService | undefined;
}

/** A server that shares our group reads the same releases, and would damage those that we migrate. */
export async function assertGroupIsFree(
  options: Pick<Registration, "client" | "group" | "takeOver"> & {
    service: ServiceName;
    cozystackService?: ServiceName | undefined;
  },
): Promise<void> {
  const { client, group, takeOver, service, cozystackService } = options;
  if (takeOver) return;
  const isAvailable = (object: Values): boolean =>
    leadsTo(object, service) || (!!cozystackService && leadsTo(object, cozystackService));
  const foreign = (await listApiServices(client, group)).find((object) => !isAvailable(object));
  if (foreign !== undefined) throw notOurs(foreign);
}

/** Registers each version that is served, and removes the APIServices that we made for others. */
export async function syncApiServices(registration: Registration, caBundle: string): Promise<void> {
  // Without an APIService, kube-apiserver itself would answer 404 for the applications of a broken definition.
  const ofBroken = registration.catalog.broken().flatMap((kind) => kind.versions);
  const versions = new Set([...wantedVersions(registration), ...ofBroken]);
  try {
    await finishAll([...versions].map((version) => register(registration, version, caBundle)));
  } finally {
    await removeRetired(registration, caBundle);
  }
}

/**
 * Calls `onTaken` when one of the group's APIServices is deleted or routed differently, as every upgrade of Cozystack
 * does. A new one, a fingerprint or a status is no reason: replicas that briefly disagree would undo each other.
 */
export function watchApiServices(options: {
  client: KubeClient;
  group: string;
  onTaken: () => void;
  onError: (error: unknown) => void;
  signal: AbortSignal;
}): void {
  const { client, group, onTaken, onError, signal } = options;
  function routingOf(object: Values): string | undefined {
    if (stringAt(object, "spec", "group") !== group) return undefined;
    return canonicalJson([
      object.spec ?? null,
      filterKeys(mapAt(object, "metadata", "annotations"), isInjectionAnnotation),
    ]);
  }
  startInformer({
    source: clusterSource(client, API_SERVICES),
    keep: routingOf,
    onChange(_, current, previous) {
      if (previous !== undefined && current !== previous) setTimeout(onTaken, TAKE_BACK_DELAY_MS).unref();
    },
    onError,
    signal,
  });
}

function wantedVersions({ catalog, sharedApiService }: Registration): string[] {
  return [...(sharedApiService ? [FIRST_VERSION] : []), ...servedVersions(catalog)];
}

async function removeRetired(registration: Registration, caBundle: string): Promise<void> {
  const { client, catalog, group, service } = registration;
  for (const object of await listApiServices(client, group)) {
    const version = stringAt(object, "spec", "version") ?? "";
    if (!isOwn(object) || !leadsTo(object, service) || wantedVersions(registration).includes(version)) continue;
    // It may be the version of a definition that is broken, whose applications must not start to answer 404.
    if (catalog.broken().length > 0) {
      await register(registration, version, caBundle);
      continue;
    }
    await removeObject(client, { ...API_SERVICES, name: `${version}.${group}` });
  }
}

/**
 * A reference to the ClusterRole that stands for this installation. An APIService that outlived its server would
 * stall the deletion of every namespace; with an owner, the garbage collector removes it.
 */
export async function readOwner(client: KubeClient, name: string): Promise<Values> {
  const role = await client.request({ method: "GET", path: resourcePath({ ...CLUSTER_ROLES, name }) });
  const uid = stringAt(role, "metadata", "uid") ?? "";
  return { apiVersion: `${CLUSTER_ROLES.group}/${CLUSTER_ROLES.version}`, kind: "ClusterRole", name, uid };
}

async function register(registration: Registration, version: string, caBundle: string): Promise<void> {
  const { client, group, service, takeOver } = registration;
  const name = `${version}.${group}`;
  const sharedApiService = version === FIRST_VERSION ? registration.sharedApiService : undefined;
  // Beside Cozystack, v1alpha1 stays preferred: the platform's backups and scripts ask for the preferred version.
  const isSecondChoice = registration.sharedApiService !== undefined && sharedApiService === undefined;
  const spec = {
    group,
    version,
    service,
    caBundle: Buffer.from(caBundle).toString("base64"),
    groupPriorityMinimum: 1000,
    versionPriority: isSecondChoice ? VERSION_PRIORITY - 1 : VERSION_PRIORITY,
  };
  await ensureObject(client, { ...API_SERVICES, name }, async (current) => {
    if (current !== undefined && !leadsTo(current, service)) {
      if (!takeOver && !(sharedApiService && leadsTo(current, sharedApiService.cozystackService)))
        throw notOurs(current);
      await sharedApiService?.assertReady();
    }
    const annotations = {
      ...filterKeys(mapAt(current, "metadata", "annotations"), (key) => !isInjectionAnnotation(key)),
      [FINGERPRINT_ANNOTATION]: sharedApiService?.fingerprint ?? fingerprint(registration, version),
    };
    const metadata = {
      ...(sharedApiService ? unowned(current) : owned(current, registration.owner)),
      name,
      annotations,
    };
    return { ...current, apiVersion: "apiregistration.k8s.io/v1", kind: "APIService", metadata, spec };
  });
}

/** The metadata of an APIService that goes when we do. */
function owned(current: Values | undefined, owner: Values | undefined): Values {
  const metadata = mapAt(current, "metadata");
  const labels = { ...mapAt(metadata, "labels"), ...OWN_LABELS };
  return { ...metadata, labels, ...(owner && { ownerReferences: [owner] }) };
}

/** The metadata of one that must outlive us, also if an earlier `--take-over` made it ours. */
function unowned(current: Values = {}): Values {
  return filterKeys(mapAt(current, "metadata"), (key) => key !== "ownerReferences" || !isOwn(current));
}

function notOurs(apiService: Values): CozyschemaError {
  const target = serviceOf(apiService);
  const owner = target === undefined ? "kube-apiserver itself" : `the Service ${target.namespace}/${target.name}`;
  const remedy =
    "pass --take-over to replace that server, --cozystack to run in front of Cozystack's, or --group to serve another group";
  return new CozyschemaError("cluster", `the APIService ${objectKey(apiService)} belongs to ${owner}; ${remedy}`);
}
