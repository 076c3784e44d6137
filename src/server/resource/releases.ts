import { KubeError, kubeError, STALE_OBJECT } from "../../kube/errors.js";
import { loggable } from "../../kube/loggable.js";
import { TENANT_PREFIX } from "../../releases/application-metadata.js";
import { type ApplicationType, readApplication, readApplicationShell } from "../../releases/application.js";
import { belongsTo } from "../../releases/identity.js";
import { CozyschemaError, type FieldError } from "../../values/errors.js";
import { listAt, mapAt, stringAt } from "../../values/path.js";
import type { Values } from "../../values/value.js";
import { withManagedFields } from "../apply/record.js";
import {
  conflict,
  describeObject,
  detailsOf,
  forbidden,
  invalidApplication,
  notFound,
  unavailable,
} from "../failures.js";
import type { NamespacedScope, Scope } from "../types.js";

export function typeOf({ backend, definition, version }: Scope): ApplicationType {
  return { group: backend.group, definition, version: version.name };
}

export function holdsKind({ backend, definition }: Scope, release: Values): boolean {
  return belongsTo(release, definition, backend.group);
}

export function nameOf({ definition }: Scope, release: Values): string {
  return (stringAt(release, "metadata", "name") ?? "").slice(definition.prefix.length);
}

/** The release of an application. One that has the name and belongs to another kind, or to none, is not found. */
export async function getRelease(scope: NamespacedScope, name: string, resourceVersion?: string): Promise<Values> {
  if (name === "") throw notFound(scope, name);
  const key = { namespace: scope.namespace, name: scope.definition.prefix + name };
  const release = await scope.backend.store.get(key, { resourceVersion }).catch((error: unknown) => {
    throw storeFailure(scope, name, error);
  });
  if (!holdsKind(scope, release)) throw notFound(scope, name);
  return release;
}

/** The application in the caller's version. A release that cannot be converted fails with 410 or 500. */
export function applicationOf(scope: Scope, release: Values): Values {
  try {
    return withManagedFields(scope, readApplication(release, typeOf(scope)), release);
  } catch (error) {
    throw conversionFailure(scope, release, error);
  }
}

/** The application without its spec, which needs no conversion and never fails. */
export function shellOf(scope: Scope, release: Values): Values {
  return withManagedFields(scope, readApplicationShell(release, typeOf(scope)), release);
}

/** Whatever went wrong, a bug included, becomes the failure of this one release. */
export function conversionFailure(scope: Scope, release: Values, error: unknown): KubeError {
  const name = nameOf(scope, release);
  const place = `${describeObject(scope, name)} in the namespace ${stringAt(release, "metadata", "namespace")}`;
  const known = error instanceof CozyschemaError ? error : undefined;
  if (known === undefined) scope.backend.log.error({ error: loggable(error) }, `${place} cannot be converted`);
  const failure = known?.code === "blocked" ? { code: 410, reason: "Gone" } : { code: 500, reason: "InternalError" };
  const message = `${place} cannot be converted: ${known?.message ?? "see the server's log"}`;
  return kubeError({ ...failure, message, details: detailsOf(scope, name) }, error);
}

/** Restates what the store said about a release, or about a collection when `name` is empty, for our client. */
export function storeFailure(scope: Scope, name: string, error: unknown): unknown {
  if (!(error instanceof KubeError)) return error;
  const details = mapAt(error.status, "details");
  if (error.statusCode === 404) {
    if (details?.kind === "namespaces") return error;
    // Any other 404 says that HelmReleases are not served, which is no proof that this one is gone.
    const isAboutRelease = name !== "" && details?.name === scope.definition.prefix + name;
    return isAboutRelease ? notFound(scope, name) : unavailable("the cluster does not serve HelmReleases", error);
  }
  if (error.statusCode === 401 || (error.statusCode === 403 && /User ".*" cannot /.test(error.message))) {
    return unavailable(`the server lacks the rights that it needs: ${error.message}`, error);
  }
  if (error.statusCode === 403) {
    const why = error.message.replace(/^\S+ "[^"]*" is forbidden: /, "");
    return forbidden(scope, name, why, details?.causes === undefined ? {} : { causes: details.causes });
  }
  const causes = error.reason === "Invalid" && name !== "" ? metadataCauses(details) : [];
  if (causes.length > 0) return invalidApplication(scope, name, causes);
  return error.reason === "Conflict" ? conflict(scope, name, STALE_OBJECT, error) : error;
}

/** An application's metadata is its release's, so what is wrong with one is wrong with the other. */
function metadataCauses(details: Values | undefined): FieldError[] {
  return listAt(details, "causes").flatMap((cause) => {
    const [field = "", reason = "", message = ""] = ["field", "reason", "message"].map((key) => stringAt(cause, key));
    return field.startsWith("metadata.") ? [{ field, reason, message: message.replaceAll(TENANT_PREFIX, "") }] : [];
  });
}
