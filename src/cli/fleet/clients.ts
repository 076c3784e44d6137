import { FIRST_VERSION } from "../../definitions/definition.js";
import type { Definition } from "../../definitions/types.js";
import { type Fleet, releasesOf } from "../../migration/survey.js";
import { applicationMetadata } from "../../releases/application-metadata.js";
import { keyOf } from "../../releases/identity.js";
import { lastApplied } from "../../server/apply/last-applied.js";
import { readManagedFields } from "../../server/apply/managed-fields.js";
import { stringAt } from "../../values/path.js";
import { compareStrings, type Values } from "../../values/value.js";

/** One field manager that has written applications of a kind through one version, in one namespace. */
export type VersionClient = {
  version: string;
  namespace: string;
  manager: string;
  applications: string[];
  /** Absent if none of its entries has a time. */
  lastWrite?: string;
  /** Its applications have no managed fields, so nothing tells whether it has moved on since it made them. */
  isPresumed?: boolean;
};

/** Who uses each version of a kind, by the applications' managed fields. Those who only read leave no trace there. */
export async function findClients(fleet: Fleet, definition: Definition): Promise<VersionClient[]> {
  const clients = new Map<string, VersionClient>();
  for await (const release of releasesOf(fleet, definition)) {
    const { namespace, name } = keyOf(release);
    const application = name.slice(definition.prefix.length);
    for (const { version, manager, time, isPresumed } of writersOf(definition, release)) {
      const id = JSON.stringify([version, namespace, manager]);
      const client = clients.get(id) ?? {
        version,
        namespace,
        manager,
        applications: [],
        ...(isPresumed && { isPresumed }),
      };
      clients.set(id, client);
      if (client.applications.at(-1) !== application) client.applications.push(application);
      if (time !== undefined && time > (client.lastWrite ?? "")) client.lastWrite = time;
    }
  }
  return [...clients].sort(([left], [right]) => compareStrings(left, right)).map(([, client]) => client);
}

/**
 * An application that was made through Cozystack's own server has no managed fields until its first server-side apply.
 * If Helm made it, its manifest had the only version that there was. A client-side `kubectl apply` leaves its manifest
 * in an annotation.
 */
function writersOf(
  { prefix, converter }: Definition,
  release: Values,
): { version: string; manager: string; time?: string; isPresumed?: boolean }[] {
  const entries = readManagedFields(release);
  if (entries.length > 0) return entries;
  const metadata = applicationMetadata(release, prefix);
  const owner = stringAt(metadata, "annotations", "meta.helm.sh/release-name");
  const apiVersion = stringAt(lastApplied({ metadata }), "apiVersion");
  const applied = converter.versions.find(({ name }) => apiVersion?.endsWith(`/${name}`))?.name;
  return [
    ...(owner === undefined ? [] : [{ version: FIRST_VERSION, manager: `Helm release ${owner}`, isPresumed: true }]),
    ...(applied === undefined ? [] : [{ version: applied, manager: "kubectl-client-side-apply", isPresumed: true }]),
  ];
}
