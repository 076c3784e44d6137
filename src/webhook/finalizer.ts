import { isBeingDeleted } from "../apimachinery/metadata.js";
import { CRD_CONVERSIONS } from "../definitions/crds/conversion.js";
import { hasStatus } from "../kube/errors.js";
import { resourcePath } from "../kube/paths.js";
import type { KubeClient } from "../kube/types.js";
import { listAt, stringAt } from "../values/path.js";
import type { Values } from "../values/value.js";

/** Without its CRDConversion, a CRD that points at us could not be read, and no namespace could finish deleting. */
const FINALIZER = "cozystack.io/crd-conversion-in-use";

/** Keeps a finalizer on a CRDConversion for exactly as long as its CRD uses our webhook. */
export async function syncFinalizer(
  client: KubeClient,
  conversion: Values,
  { isInUse }: { isInUse: boolean },
): Promise<void> {
  const present = listAt(conversion, "metadata", "finalizers");
  if (present.includes(FINALIZER) === isInUse) return;
  // kube-apiserver lets no finalizer be added once deletion has begun.
  if (isInUse && isBeingDeleted(conversion)) return;
  const metadata = {
    resourceVersion: stringAt(conversion, "metadata", "resourceVersion") ?? "",
    finalizers: isInUse ? [...present, FINALIZER] : present.filter((name) => name !== FINALIZER),
  };
  const path = resourcePath({ ...CRD_CONVERSIONS, name: stringAt(conversion, "metadata", "name") });
  try {
    await client.request({ method: "PATCH", path, body: { metadata } });
  } catch (error) {
    // The watch brings whatever came between, and with it another run.
    if (!hasStatus(error, 404, 409)) throw error;
  }
}
