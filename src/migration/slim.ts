import { listAt, mapAt, valueAt } from "../values/path.js";
import { isMap, type Values } from "../values/value.js";

const OWNS_VALUES = { "f:spec": { "f:values": {} } };

/**
 * A release without the bulk of its status and managed fields, which are most of its size. What is left tells how its
 * upgrade went and who wrote its values. No update sends either.
 */
export function slim(release: Values): Values {
  const managedFields = listAt(release, "metadata", "managedFields")
    .filter(isMap)
    .filter((entry) => valueAt(entry, "fieldsV1", "f:spec", "f:values") !== undefined)
    .map((entry) => ({ ...entry, fieldsV1: OWNS_VALUES }));
  const { conditions = [], observedGeneration = null } = mapAt(release, "status") ?? {};
  const metadata = { ...mapAt(release, "metadata"), managedFields };
  return { ...release, metadata, status: { conditions, observedGeneration } };
}
