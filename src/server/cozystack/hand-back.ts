import { FIRST_VERSION } from "../../definitions/definition.js";
import { objectKey } from "../../kube/informer.js";
import { listPages } from "../../kube/source.js";
import type { KubeClient } from "../../kube/types.js";
import { createClusterStore } from "../../releases/cluster-store.js";
import { PRESERVED_ANNOTATION } from "../../releases/stored.js";
import { CozyschemaError } from "../../errors/errors.js";
import { mapAt } from "../../values/path.js";
import { filterKeys, type Values } from "../../values/value.js";
import { API_SERVICES, FINGERPRINT_ANNOTATION, isInjectionAnnotation } from "../cluster/api-service.js";
import { ensureObject, withoutOwnMarks } from "../cluster/objects.js";
import { APPS_API_SERVICE, readCoreApiService } from "./api-service.js";
import { APPLICATION_RELEASES, hasLaterStamp, hasPreservedData } from "./stored-releases.js";

const MAX_NAMED = 5;

/** Refuses while any release is stored in a version that Cozystack's server cannot read. Gives warnings. */
export async function assertCozystackCanRead(client: KubeClient): Promise<string[]> {
  const later: string[] = [];
  const preserving: string[] = [];
  for await (const { items } of listPages(createClusterStore(client), { query: APPLICATION_RELEASES })) {
    later.push(...items.filter(hasLaterStamp).map(objectKey));
    preserving.push(...items.filter(hasPreservedData).map(objectKey));
  }
  if (later.length > 0) {
    throw new CozyschemaError(
      "cluster",
      `Cozystack's server cannot read the version in which these releases are stored: ${someOf(later)}; ` +
        `roll their kinds back, or run "cozyschema migrate --to ${FIRST_VERSION}", and uninstall then`,
    );
  }
  if (preserving.length === 0) return [];
  const consequence = "which nothing that runs depends on, and which Cozystack's server drops at their next edit";
  return [`${someOf(preserving)} keep fields of later versions in ${PRESERVED_ANNOTATION}, ${consequence}`];
}

function someOf(names: string[]): string {
  const rest = names.length > MAX_NAMED ? ` and ${names.length - MAX_NAMED} more` : "";
  return names.slice(0, MAX_NAMED).join(", ") + rest;
}

/** Makes the APIService of the applications what Cozystack's chart and cert-manager would, after its other one. */
export async function handBack(client: KubeClient): Promise<void> {
  const core = await readCoreApiService(client);
  const isAboutServer = (key: string): boolean => ["service", "caBundle", "insecureSkipTLSVerify"].includes(key);
  await ensureObject(client, { ...API_SERVICES, name: APPS_API_SERVICE }, (current = {}): Values => {
    const annotations = {
      ...filterKeys(mapAt(current, "metadata", "annotations"), (key) => key !== FINGERPRINT_ANNOTATION),
      ...filterKeys(mapAt(core, "metadata", "annotations"), isInjectionAnnotation),
    };
    const spec = {
      ...filterKeys(mapAt(current, "spec"), (key) => !isAboutServer(key)),
      ...filterKeys(mapAt(core, "spec"), isAboutServer),
    };
    return { ...current, metadata: { ...withoutOwnMarks(current, core), annotations }, spec };
  });
}
