import { CRDS, resourcePath } from "../kube/paths.js";
import type { KubeClient } from "../kube/types.js";
import { listAt, mapAt, stringAt, valueAt } from "../values/path.js";
import type { Values } from "../values/value.js";
import { isJoinedUid } from "./application-versions.js";
import { DEFINITIONS } from "./crds/definition.js";
import type { Revision } from "./revisions.js";

const CRD_PATH = resourcePath({ ...CRDS, name: `${DEFINITIONS.plural}.${DEFINITIONS.group}` });

/**
 * The definition with its `versions` put back, if it lost them to a CRD that lacks the field and not to a rollback.
 * kube-apiserver prunes such a field on every read, and for good on the next write.
 */
export async function restorePrunedVersions(
  client: KubeClient,
  object: Values,
  latest: Revision | undefined,
): Promise<Values | undefined> {
  const application = mapAt(object, "spec", "application");
  const { versions, legacyDefault } = latest?.application ?? {};
  if (latest === undefined || versions === undefined || application?.versions !== undefined) return undefined;
  // Versions that came from an ApplicationVersions were never in the definition.
  if (application?.kind !== latest.kind || isJoinedUid(latest.uid)) return undefined;

  // Removing the field is an edit, which counts as a generation. Pruning does not.
  const { uid, generation } = mapAt(object, "metadata") ?? {};
  const isUnedited = uid === latest.uid && generation === latest.generation;
  if (!isUnedited && (await crdKeepsVersions(client))) return undefined;
  const restored = { ...application, versions, ...(legacyDefault !== undefined && { legacyDefault }) };
  return { ...object, spec: { ...mapAt(object, "spec"), application: restored } };
}

async function crdKeepsVersions(client: KubeClient): Promise<boolean> {
  const crd = await client.request({ method: "GET", path: CRD_PATH });
  const version = listAt(crd, "spec", "versions").find((item) => stringAt(item, "name") === DEFINITIONS.version);
  let schema = mapAt(version, "schema", "openAPIV3Schema");
  for (const field of ["spec", "application", "versions"]) {
    const child = mapAt(schema, "properties", field);
    if (child === undefined) return valueAt(schema, "x-kubernetes-preserve-unknown-fields") === true;
    schema = child;
  }
  return true;
}
