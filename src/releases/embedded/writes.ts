import { randomUUID } from "node:crypto";
import { isBeingDeleted } from "../../apimachinery/metadata.js";
import { STALE_OBJECT } from "../../kube/errors.js";
import { objectKey } from "../../kube/informer.js";
import { formatTime } from "../../kube/time.js";
import { listAt, mapAt, stringAt } from "../../values/path.js";
import { clone, isEqual, type Values } from "../../values/value.js";
import { finalizersOf } from "../application-metadata.js";
import { keyOf } from "../identity.js";
import type { ReleaseKey, ReleaseStore } from "../store.js";
import { releaseAlreadyExists, releaseConflict, invalidRelease } from "./failures.js";
import type { Ledger } from "./ledger.js";
import { assertValidMetadata } from "./metadata.js";
import { findRelease, runAtomically } from "./reads.js";

const CLIENT_METADATA = ["generateName", "labels", "annotations", "finalizers", "ownerReferences"];

export function createWrites(ledger: Ledger): Pick<ReleaseStore, "create" | "update" | "delete"> {
  return {
    create: (release, options) => runAtomically(() => clone(create(ledger, release, options))),
    update: (release, options) => runAtomically(() => clone(update(ledger, release, options))),
    delete: (key, options = {}) => runAtomically(() => remove(ledger, key, options)),
  };
}

function create(ledger: Ledger, release: Values, { dryRun = false } = {}): Values {
  assertValidMetadata(release);
  const key = keyOf(release);
  const existing = ledger.get(objectKey(release));
  if (existing !== undefined) throw releaseAlreadyExists(key.name, isBeingDeleted(existing));
  const metadata = { ...key, uid: randomUUID(), creationTimestamp: formatTime(new Date()), generation: 1 };
  const created = merge(release, { metadata, status: { observedGeneration: -1 } });
  return dryRun ? created : ledger.put(created);
}

function update(ledger: Ledger, release: Values, { dryRun = false } = {}): Values {
  const { name } = keyOf(release);
  const current = findRelease(ledger, keyOf(release));
  const { uid, resourceVersion } = mapAt(release, "metadata") ?? {};
  assertPreconditions(current, { uid: uid ?? null });
  if (!resourceVersion) {
    const message = "Invalid value: 0: must be specified for an update";
    throw invalidRelease(name, [{ field: "metadata.resourceVersion", reason: "FieldValueInvalid", message }]);
  }
  if (resourceVersion !== stringAt(current, "metadata", "resourceVersion")) throw releaseConflict(name, STALE_OBJECT);
  assertValidMetadata(release, current);

  let updated = merge(release, current);
  if (!isEqual(updated.spec, current.spec)) updated = nextGeneration(updated);
  if (dryRun || isEqual(updated, current)) return updated;
  if (!isBeingDeleted(updated) || finalizersOf(mapAt(updated, "metadata")).length > 0) return ledger.put(updated);
  ledger.remove(current);
  return updated;
}

function remove(ledger: Ledger, key: ReleaseKey, options: Values): Values | undefined {
  const current = findRelease(ledger, key);
  assertPreconditions(current, mapAt(options, "preconditions") ?? {});
  const dryRun = listAt(options, "dryRun").length > 0;
  if (finalizersOf(mapAt(current, "metadata")).length === 0) {
    if (!dryRun) ledger.remove(current);
    return undefined;
  }
  if (isBeingDeleted(current)) return clone(current);
  const marked = nextGeneration(current, { deletionTimestamp: formatTime(new Date()), deletionGracePeriodSeconds: 0 });
  return clone(dryRun ? marked : ledger.put(marked));
}

function assertPreconditions(current: Values, preconditions: Values): void {
  for (const field of ["uid", "resourceVersion"]) {
    const wanted = stringAt(preconditions, field);
    const actual = stringAt(current, "metadata", field);
    if (!wanted || wanted === actual) continue;
    const cause = `Precondition failed: ${field} in precondition: ${wanted}, ${field} in object meta: ${actual}`;
    throw releaseConflict(keyOf(current).name, cause);
  }
}

/** What a client may set comes from `sent`, and the status and the server's own metadata from `kept`. */
function merge(sent: Values, kept: Values): Values {
  const metadata = { ...mapAt(kept, "metadata") };
  for (const field of CLIENT_METADATA) {
    const value = mapAt(sent, "metadata")?.[field];
    if (value && Object.keys(value).length > 0) metadata[field] = value;
    else delete metadata[field];
  }
  return { ...sent, metadata, status: kept.status ?? {} };
}

function nextGeneration(release: Values, extra: Values = {}): Values {
  const metadata = mapAt(release, "metadata");
  return { ...release, metadata: { ...metadata, ...extra, generation: Number(metadata?.generation) + 1 } };
}
