import { listAt, mapAt, stringAt, stringMapAt } from "../values/path.js";
import { copyMap, isEqual, setOwn, type Value, type Values } from "../values/value.js";
import { ownersOf, withOwners } from "./application-owners.js";

/** What a tenant's labels, annotations and finalizers start with on the release, which keeps them from all others. */
export const TENANT_PREFIX = "apps.cozystack.io-";

/** The garbage collector finds these by name, on an application as on its release. */
const COLLECTOR_FINALIZERS: readonly string[] = ["orphan", "foregroundDeletion"];

const SHARED_FIELDS = [
  "namespace",
  "uid",
  "resourceVersion",
  "generation",
  "creationTimestamp",
  "deletionTimestamp",
  "deletionGracePeriodSeconds",
];

/** The metadata of the application that a release holds. */
export function applicationMetadata(release: Values, prefix: string): Values {
  const stored = mapAt(release, "metadata") ?? {};
  const metadata: Values = { name: (stringAt(stored, "name") ?? "").slice(prefix.length) };
  setOrRemove(metadata, "generateName", stringAt(stored, "generateName")?.slice(prefix.length));
  for (const field of SHARED_FIELDS) setOrRemove(metadata, field, stored[field]);
  setOrRemove(metadata, "ownerReferences", ownersOf(release));
  for (const field of ["labels", "annotations"]) {
    const shown: Values = {};
    for (const [key, value] of Object.entries(mapAt(stored, field) ?? {})) {
      if (key.startsWith(TENANT_PREFIX)) setOwn(shown, key.slice(TENANT_PREFIX.length), value);
    }
    setOrRemove(metadata, field, shown);
  }
  const shown = finalizersOf(stored).filter(isTenantsFinalizer);
  setOrRemove(
    metadata,
    "finalizers",
    shown.map((name) => (name.startsWith(TENANT_PREFIX) ? name.slice(TENANT_PREFIX.length) : name)),
  );
  return metadata;
}

/** A copy of the release with the application's labels, annotations, finalizers and owners. The rest is kept. */
export function withApplicationMetadata(
  release: Values,
  wanted: Values,
  options: { keepsOwnersAside: boolean },
): Values {
  const metadata = copyMap(mapAt(release, "metadata"));
  for (const field of ["labels", "annotations"]) {
    const others = Object.entries(stringMapAt(metadata, field)).filter(([key]) => !key.startsWith(TENANT_PREFIX));
    const own = Object.entries(stringMapAt(wanted, field)).map(([key, value]) => [TENANT_PREFIX + key, value] as const);
    setOrRemove(metadata, field, Object.fromEntries([...others, ...own]));
  }
  const finalizers = finalizersOf(metadata);
  const own = finalizersOf(wanted).map(storedFinalizer);
  if (!isEqual(own, finalizers.filter(isTenantsFinalizer))) {
    setOrRemove(metadata, "finalizers", [...finalizers.filter((name) => !isTenantsFinalizer(name)), ...own]);
  }
  return withOwners({ ...release, metadata }, listAt(wanted, "ownerReferences"), options);
}

export function finalizersOf(metadata: Values | undefined): string[] {
  return listAt(metadata, "finalizers").filter((name) => typeof name === "string");
}

function storedFinalizer(name: string): string {
  return COLLECTOR_FINALIZERS.includes(name) ? name : TENANT_PREFIX + name;
}

function isTenantsFinalizer(storedName: string): boolean {
  return storedName.startsWith(TENANT_PREFIX) || COLLECTOR_FINALIZERS.includes(storedName);
}

/** Kubernetes leaves out metadata that is empty. */
function setOrRemove(metadata: Values, field: string, value: Value | undefined): void {
  const isEmpty = typeof value === "object" && Object.keys(value ?? {}).length === 0;
  if (value !== undefined && value !== "" && !isEmpty) metadata[field] = value;
  else if (field in metadata) delete metadata[field];
}
