import { OWN_MANAGER } from "../kube/transport.js";
import { listAt, stringAt, valueAt } from "../values/path.js";
import type { Value, Values } from "../values/value.js";

/** The owner references that were put on the release itself, and did not come through its application. */
export function platformOwners(release: Values): Value[] {
  const others = listAt(release, "metadata", "managedFields").filter(
    (entry) => stringAt(entry, "manager") !== OWN_MANAGER,
  );
  return listAt(release, "metadata", "ownerReferences").filter((owner) => {
    const key = `k:${JSON.stringify({ uid: stringAt(owner, "uid") })}`;
    return others.some((entry) => valueAt(entry, "fieldsV1", "f:metadata", "f:ownerReferences", key) !== undefined);
  });
}
