import type { VersionSource } from "../conversion/types.js";
import { CozyschemaError } from "../errors/errors.js";
import { mapAt, stringAt } from "../values/path.js";
import { filterKeys, type Values } from "../values/value.js";
import { APPLICATION_VERSIONS } from "./crds/versions.js";
import { FIRST_VERSION, VERSIONED_FIELDS } from "./definition.js";

/** Cozystack's server checks a Tenant's name and quotas in code of its own, and reads its values directly. */
const UNVERSIONED_KIND = "Tenant";

const isVersioned = (key: string): boolean => VERSIONED_FIELDS.includes(key);

/**
 * A definition in two parts: what Cozystack's CRD can hold, and an ApplicationVersions with the rest. A definition
 * with nothing more to say has none.
 */
export function splitDefinition(whole: Values): { definition: Values; versions: Values | undefined } {
  const application = mapAt(whole, "spec", "application");
  const spec = filterKeys(application, isVersioned);
  const versions = {
    apiVersion: `${APPLICATION_VERSIONS.group}/${APPLICATION_VERSIONS.version}`,
    kind: "ApplicationVersions",
    metadata: { name: stringAt(whole, "metadata", "name") ?? "" },
    spec,
  };
  const plain = filterKeys(application, (key) => !isVersioned(key));
  return {
    definition: { ...whole, spec: { ...mapAt(whole, "spec"), application: plain } },
    versions: Object.keys(spec).length > 0 ? versions : undefined,
  };
}

/**
 * The reverse: a definition with the fields of its ApplicationVersions inside. The result is never written anywhere.
 * Its uid and generation stand for both objects, so that a change to either is a new form of the definition.
 */
export function joinDefinition(definition: Values, versions: Values): Values {
  const own = mapAt(definition, "metadata") ?? {};
  const other = mapAt(versions, "metadata") ?? {};
  const metadata = {
    ...own,
    uid: `${stringAt(own, "uid")}+${stringAt(other, "uid")}`,
    generation: Number(own.generation ?? 0) + Number(other.generation ?? 0),
  };
  const application = {
    ...filterKeys(mapAt(definition, "spec", "application"), (key) => !isVersioned(key)),
    ...filterKeys(mapAt(versions, "spec"), isVersioned),
  };
  return { ...definition, metadata, spec: { ...mapAt(definition, "spec"), application } };
}

/** Whether a uid is one that `joinDefinition` made. */
export function isJoinedUid(uid: string): boolean {
  return uid.includes("+");
}

/** Refuses versions that would break a live Cozystack. */
export function assertFitsCozystack(kind: string, versions: readonly VersionSource[]): void {
  const refuse = (version: VersionSource | undefined, field: string, detail: string): never => {
    throw new CozyschemaError("invalid-package", detail, { location: version?.locate([field]) ?? {} });
  };
  const first = versions.find(({ name }) => name === FIRST_VERSION);
  const later = versions.find(({ name }) => name !== FIRST_VERSION);
  if (kind === UNVERSIONED_KIND && later !== undefined) {
    const why = "Cozystack's own server must go on serving it, since it alone checks a tenant's name and quotas";
    refuse(later, "version", `${kind} cannot have versions: ${why}`);
  }
  if (!first?.served) {
    const why =
      "its dashboard, backups and lineage webhook ask for that version, and without it no tenant sees a new Secret";
    refuse(first ?? later, first ? "served" : "version", `${FIRST_VERSION} must stay served on Cozystack: ${why}`);
  }
  const legacy = versions.find(({ legacyDefault }) => legacyDefault);
  if (legacy !== undefined && legacy !== first) {
    const why = "its server and its parent charts write that version with no _version";
    refuse(legacy, "legacyDefault", `${FIRST_VERSION} must stay legacyDefault on Cozystack: ${why}`);
  }
}
