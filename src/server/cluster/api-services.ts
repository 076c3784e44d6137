import type { Catalog } from "../../definitions/types.js";
import { unlessNotFound } from "../../kube/errors.js";
import { resourcePath } from "../../kube/paths.js";
import { clusterSource, listAll } from "../../kube/source.js";
import type { KubeClient } from "../../kube/types.js";
import { finishAll } from "../../kube/upkeep.js";
import { CozyschemaError } from "../../values/errors.js";
import { mapAt, stringAt, stringMapAt } from "../../values/path.js";
import type { Values } from "../../values/value.js";
import { fingerprint } from "../discovery/openapi.js";
import { servedVersions } from "../discovery/served.js";
import { ensureObject, isOwn, OWN_LABELS } from "./objects.js";
import type { ServiceAddress, ServiceName } from "./service.js";

const API_SERVICES = { group: "apiregistration.k8s.io", version: "v1", plural: "apiservices" };
const CLUSTER_ROLES = { group: "rbac.authorization.k8s.io", version: "v1", plural: "clusterroles" };
/** The aggregator polls discovery once a minute, and at once when the APIService changes. */
const FINGERPRINT_ANNOTATION = "cozystack.io/served-kinds";
/** cert-manager would go on writing the last owner's authority into an APIService that we have taken over. */
const INJECTION_ANNOTATION = /^cert-manager\.io\/inject-/;

interface Registration {
  client: KubeClient;
  catalog: Catalog;
  group: string;
  service: ServiceAddress;
  takeOver: boolean;
  /** The APIServices get it as their owner reference. */
  owner?: Values | undefined;
}

/** A server that shares our group reads the same releases, and would damage those that we migrate. */
export async function assertGroupIsFree(
  registration: Omit<Registration, "catalog" | "service"> & { service: ServiceName },
): Promise<void> {
  if (registration.takeOver) return;
  const foreign = (await listApiServices(registration)).find((object) => !leadsTo(object, registration.service));
  if (foreign !== undefined) throw notOurs(foreign);
}

/** Registers each version that is served, and removes the APIServices that we made for others. */
export async function syncApiServices(registration: Registration, caBundle: string): Promise<void> {
  const { catalog } = registration;
  // Without an APIService, kube-apiserver itself would answer 404 for the applications of a broken definition.
  const versions = new Set([...servedVersions(catalog), ...catalog.broken().flatMap((kind) => kind.versions)]);
  try {
    await finishAll([...versions].map((version) => register(registration, version, caBundle)));
  } finally {
    await removeRetired(registration, caBundle);
  }
}

async function removeRetired(registration: Registration, caBundle: string): Promise<void> {
  const { client, catalog, group, service } = registration;
  for (const object of await listApiServices(registration)) {
    const version = stringAt(object, "spec", "version") ?? "";
    if (!isOwn(object) || !leadsTo(object, service) || servedVersions(catalog).includes(version)) continue;
    // It may be the version of a definition that is broken, whose applications must not start to answer 404.
    if (catalog.broken().length > 0) {
      await register(registration, version, caBundle);
      continue;
    }
    const path = resourcePath({ ...API_SERVICES, name: `${version}.${group}` });
    await unlessNotFound(client.request({ method: "DELETE", path }));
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
  const { client, group, service, takeOver, owner } = registration;
  const name = `${version}.${group}`;
  await ensureObject(client, { ...API_SERVICES, name }, (current) => {
    if (current !== undefined && !leadsTo(current, service) && !takeOver) throw notOurs(current);
    const kept = Object.entries(stringMapAt(current, "metadata", "annotations")).filter(
      ([key]) => !INJECTION_ANNOTATION.test(key),
    );
    const metadata = {
      ...mapAt(current, "metadata"),
      name,
      labels: { ...stringMapAt(current, "metadata", "labels"), ...OWN_LABELS },
      annotations: { ...Object.fromEntries(kept), [FINGERPRINT_ANNOTATION]: fingerprint(registration, version) },
      ...(owner && { ownerReferences: [owner] }),
    };
    // With equal priorities, clients prefer versions in Kubernetes's usual order.
    const spec = {
      group,
      version,
      service,
      caBundle: Buffer.from(caBundle).toString("base64"),
      groupPriorityMinimum: 1000,
      versionPriority: 15,
    };
    return { ...current, apiVersion: "apiregistration.k8s.io/v1", kind: "APIService", metadata, spec };
  });
}

async function listApiServices({ client, group }: Pick<Registration, "client" | "group">): Promise<Values[]> {
  const all = await listAll(clusterSource(client, API_SERVICES));
  return all.filter((object) => stringAt(object, "spec", "group") === group);
}

function leadsTo(apiService: Values, { namespace, name }: ServiceName): boolean {
  const target = mapAt(apiService, "spec", "service");
  return target?.namespace === namespace && target.name === name;
}

function notOurs(apiService: Values): CozyschemaError {
  const target = mapAt(apiService, "spec", "service");
  const owner =
    target === undefined
      ? "kube-apiserver itself"
      : `the Service ${stringAt(target, "namespace")}/${stringAt(target, "name")}`;
  const name = stringAt(apiService, "metadata", "name");
  return new CozyschemaError(
    "cluster",
    `the APIService ${name} belongs to ${owner}; pass --take-over to replace that server, or --group to serve another group`,
  );
}
