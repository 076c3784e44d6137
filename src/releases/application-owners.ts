import { OWN_MANAGER } from "../kube/transport.js";
import { withAnnotation } from "../apimachinery/annotations.js";
import { unlessRefused } from "../errors/errors.js";
import { parseJson, stringifyJson } from "../values/json.js";
import { listAt, mapAt, stringAt, valueAt } from "../values/path.js";
import { filterKeys, isMap, type Value, type Values } from "../values/value.js";

const OWNERS_ANNOTATION = "cozystack.io/owner-references";
const FORMAT = 1;

/** The owner references of the application that a release holds. */
export function ownersOf(release: Values): Value[] {
  return [...listAt(release, "metadata", "ownerReferences"), ...keptOwners(release)];
}

/** The owners that are kept in the annotation. One that cannot be read holds none. */
export function keptOwners(release: Values): Value[] {
  const text = stringAt(release, "metadata", "annotations", OWNERS_ANNOTATION);
  const record = text === undefined ? undefined : unlessRefused(() => parseJson(text));
  return valueAt(record, "format") === FORMAT ? listAt(record, "owners").filter(isMap) : [];
}

/**
 * A copy of the release whose application has these owners.
 *
 * With one uid, application and release are one object to the garbage collector, so the owners belong on the release.
 * But Cozystack's lineage webhook follows a release's owners instead of finding its application, and the tenant then
 * cannot see the application's Secrets and Services. Where that webhook runs, new owners go into an annotation.
 * https://github.com/cozystack/cozystack/blob/3c780acd4/pkg/lineage/lineage.go
 */
export function withOwners(release: Values, owners: Value[], { keepsOwnersAside = false } = {}): Values {
  const uidsOf = (references: Value[]): Set<unknown> => new Set(references.map((owner) => stringAt(owner, "uid")));
  const onRelease = uidsOf(listAt(release, "metadata", "ownerReferences"));
  const alreadyAside = uidsOf(keptOwners(release));
  const goesAside = (owner: Value): boolean => {
    const uid = stringAt(owner, "uid");
    return !onRelease.has(uid) && (keepsOwnersAside || alreadyAside.has(uid));
  };
  const aside = owners.filter(goesAside);
  const ownerReferences = owners.filter((owner) => !goesAside(owner));

  const metadata = filterKeys(mapAt(release, "metadata"), (key) => key !== "ownerReferences");
  if (ownerReferences.length > 0) metadata.ownerReferences = ownerReferences;
  const record = aside.length === 0 ? undefined : stringifyJson({ format: FORMAT, owners: aside });
  return withAnnotation({ ...release, metadata }, OWNERS_ANNOTATION, record);
}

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
