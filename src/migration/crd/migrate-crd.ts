import { createHash } from "node:crypto";
import { setTimeout as delay } from "node:timers/promises";
import { parseCrdConversion, usesOurWebhook } from "../../definitions/crd-conversion.js";
import { CRD_CONVERSIONS } from "../../definitions/crds/conversion.js";
import { hasStatus, repeatOnConflict, unlessNotFound } from "../../kube/errors.js";
import { objectKey } from "../../kube/informer.js";
import { loggable } from "../../kube/loggable.js";
import { CRDS, groupVersionPath, type ResourceAddress, resourcePath } from "../../kube/paths.js";
import { clusterSource, listPages } from "../../kube/source.js";
import type { KubeClient } from "../../kube/types.js";
import { CozyschemaError } from "../../errors/errors.js";
import { listAt, mapAt, stringAt, valueAt } from "../../values/path.js";
import { isEqual, type Value, type Values } from "../../values/value.js";
import { createPace, type MigrationLimits } from "../limits.js";
import { describeRefusal } from "../write.js";
import { managersOfOtherVersions, movedManagers, type Translate, translateWith } from "./managers.js";

const STORAGE_CHECKS = 50;
const STORAGE_CHECK_MS = 200;

export interface CrdMigration {
  client: KubeClient;
  name: string;
  limits: Pick<MigrationLimits, "concurrency" | "rate">;
  dryRun: boolean;
  onProgress: (progress: { done: number; total: number }) => void;
}

export type CrdReport = {
  crd: string;
  storageVersion: string;
  rewritten: number;
  failures: { object: string; reason: string }[];
  /** As the CRD's status has them afterwards. */
  storedVersions: string[];
  /** Why `storedVersions` was left as it was, if it should have been trimmed. */
  problem: string | null;
  /** The objects that each client wrote through another version, which their `managedFields` then no longer show. */
  oldClients: { client: string; objects: string[] }[];
  /** The storage version of the CRDConversion, if it is not the CRD's: one of the two has not been applied. */
  conversionStores: string | null;
};

/** Rewrites every object of a CRD in its storage version, and only then takes the others out of `storedVersions`. */
export async function migrateCrd(options: CrdMigration): Promise<CrdReport> {
  const { client, name, limits, dryRun, onProgress } = options;
  const crd = await client.request({ method: "GET", path: resourcePath({ ...CRDS, name }) });
  const collection = await storageCollection(client, crd);
  const conversion = await conversionOf(client, crd);
  const translate = translationOf(crd, conversion);
  const conversionStores = stringAt(storageVersionOf(conversion), "name") ?? collection.version;
  const keys = await listKeys(client, collection);

  const failures: CrdReport["failures"] = [];
  const objectsByClient = new Map<string, string[]>();
  const pace = createPace(limits.rate);
  const waiting = keys.values();
  let done = 0;
  const work = async (): Promise<void> => {
    for (const metadata of waiting) {
      await pace(new AbortController().signal);
      const path = resourcePath({
        ...collection,
        name: stringAt(metadata, "name"),
        namespace: stringAt(metadata, "namespace"),
      });
      const object = objectKey({ metadata });
      try {
        for (const manager of await rewrite(options, path, translate)) {
          const objects = objectsByClient.get(manager) ?? [];
          objects.push(object);
          objectsByClient.set(manager, objects);
        }
      } catch (error) {
        failures.push({ object, reason: describeRefusal(error) ?? loggable(error) });
      }
      onProgress({ done: ++done, total: keys.length });
    }
  };
  await Promise.all(Array.from({ length: limits.concurrency }, work));

  const report = {
    crd: name,
    storageVersion: collection.version,
    rewritten: keys.length - failures.length,
    failures,
    oldClients: [...objectsByClient].map(([manager, objects]) => ({ client: manager, objects: objects.sort() })),
    conversionStores: conversionStores === collection.version ? null : conversionStores,
  };
  const storedVersions = listAt(crd, "status", "storedVersions").filter((version) => typeof version === "string");
  if (failures.length > 0) return { ...report, storedVersions, problem: "not every object could be rewritten" };
  if (dryRun) return { ...report, storedVersions, problem: null };
  if (await trimStoredVersions(client, crd, collection.version))
    return { ...report, storedVersions: [collection.version], problem: null };
  return { ...report, storedVersions, problem: "the CRD changed meanwhile; run this again" };
}

/** The name and namespace of every object. All are read first, so that no page of the list expires while we write. */
async function listKeys(client: KubeClient, collection: ResourceAddress): Promise<Values[]> {
  const source = clusterSource(client, collection, { metadataOnly: true });
  const keys: Values[] = [];
  for await (const { items } of listPages(source, { query: {} })) {
    for (const { metadata } of items) {
      keys.push({ name: stringAt(metadata, "name") ?? "", namespace: stringAt(metadata, "namespace") ?? null });
    }
  }
  return keys;
}

/**
 * The objects in the storage version, once kube-apiserver does store that version. It follows a CRD with a delay.
 * Discovery shows what it stores as a hash:
 * https://github.com/kubernetes/apiserver/blob/v0.35.0/pkg/endpoints/discovery/storageversionhash.go
 */
async function storageCollection(client: KubeClient, crd: Values): Promise<ResourceAddress> {
  const storage = storageVersionOf(crd);
  const group = stringAt(crd, "spec", "group") ?? "";
  const version = stringAt(storage, "name") ?? "";
  const plural = stringAt(crd, "spec", "names", "plural") ?? "";
  const kind = stringAt(crd, "spec", "names", "kind");
  if (valueAt(storage, "served") !== true)
    throw new CozyschemaError("cluster", `the storage version ${version} is not served; serve it first`);

  const hash = createHash("sha256").update(`${group}/${version}/${kind}`).digest().toString("base64", 0, 8);
  for (let check = 0; check < STORAGE_CHECKS; check++) {
    const discovery = await unlessNotFound(client.request({ method: "GET", path: groupVersionPath(group, version) }));
    const resource = listAt(discovery, "resources").find((each) => stringAt(each, "name") === plural);
    if (resource && (stringAt(resource, "storageVersionHash") ?? hash) === hash) return { group, version, plural };
    await delay(STORAGE_CHECK_MS);
  }
  throw new CozyschemaError("cluster", `the API server does not store ${plural} as ${version} yet; try again`);
}

/** A CRD and a CRDConversion list their versions in the same way. */
function storageVersionOf(object: Values | undefined): Value | undefined {
  return listAt(object, "spec", "versions").find((version) => valueAt(version, "storage") === true);
}

/** The CRD's CRDConversion. One that does not use our webhook may have none. */
async function conversionOf(client: KubeClient, crd: Values): Promise<Values | undefined> {
  const name = stringAt(crd, "metadata", "name");
  try {
    return await client.request({ method: "GET", path: resourcePath({ ...CRD_CONVERSIONS, name }) });
  } catch (error) {
    // Nor does its operator need the right to read one.
    if (!usesOurWebhook(crd) && hasStatus(error, 403, 404)) return undefined;
    if (!hasStatus(error, 404)) throw error;
    const advice = "install cozyschema's server, then apply the package's conversion.yaml";
    throw new CozyschemaError("cluster", `${name} uses cozyschema's webhook, but has no CRDConversion; ${advice}`);
  }
}

function translationOf(crd: Values, conversion: Values | undefined): Translate {
  if (stringAt(crd, "spec", "conversion", "strategy") !== "Webhook") return (_, fields) => fields;
  if (conversion !== undefined && usesOurWebhook(crd)) return translateWith(parseCrdConversion(conversion).converter);
  return (_, __, apiVersion) => {
    throw new CozyschemaError(
      "blocked",
      `it has managers in ${apiVersion}, and only the CRD's own webhook knows their fields`,
    );
  };
}

/**
 * kube-apiserver encodes whatever it writes in the storage version, even if nothing else has changed. Gives the
 * managers that were moved to that version.
 */
async function rewrite({ client, dryRun }: CrdMigration, path: string, translate: Translate): Promise<string[]> {
  return repeatOnConflict(async () => {
    const object = await unlessNotFound(client.request({ method: "GET", path }));
    if (object === undefined) return [];
    const metadata = { ...mapAt(object, "metadata"), managedFields: movedManagers(object, translate) };
    const query = { dryRun: dryRun ? "All" : undefined };
    await unlessNotFound(client.request({ method: "PUT", path, query, body: { ...object, metadata } }));
    return managersOfOtherVersions(object);
  });
}

/** Tells whether the CRD was still the one that the objects were rewritten for. */
async function trimStoredVersions(client: KubeClient, crd: Values, version: string): Promise<boolean> {
  const address = { ...CRDS, name: stringAt(crd, "metadata", "name") };
  const current = await client.request({ method: "GET", path: resourcePath(address) });
  const isUnchanged = (key: string): boolean =>
    isEqual(valueAt(crd, "metadata", key), valueAt(current, "metadata", key));
  if (!isUnchanged("uid") || !isUnchanged("generation")) return false;
  const body = { ...current, status: { ...mapAt(current, "status"), storedVersions: [version] } };
  try {
    await client.request({ method: "PUT", path: resourcePath({ ...address, subresource: "status" }), body });
    return true;
  } catch (error) {
    if (hasStatus(error, 409)) return trimStoredVersions(client, crd, version);
    throw error;
  }
}
