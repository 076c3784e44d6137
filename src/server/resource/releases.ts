import type { Converter, OpenRelease } from "../../conversion/types.js";
import { KubeError, kubeError, STALE_OBJECT } from "../../kube/errors.js";
import { loggable } from "../../kube/loggable.js";
import { TENANT_PREFIX } from "../../releases/application-metadata.js";
import { readApplicationShell, withSpec } from "../../releases/application.js";
import { belongsTo } from "../../releases/identity.js";
import { storedOf } from "../../releases/stored.js";
import { CozyschemaError, type FieldError, unlessRefused } from "../../errors/errors.js";
import { listAt, mapAt, stringAt } from "../../values/path.js";
import { isEqual, type Value, type Values } from "../../values/value.js";
import { withManagedFields } from "../apply/managed-fields.js";
import {
  conflict,
  describeObject,
  detailsOf,
  forbidden,
  invalidApplication,
  notFound,
  unavailable,
} from "../failures.js";
import { tooLarge } from "../http/body.js";
import type { NamespacedScope, Scope, WorkScope } from "../types.js";
import { isOutOfTime } from "../work/main-thread.js";

/** The drafts that are open, by the values that they were opened on. Each request reads its own copy of a release. */
const drafts = new WeakMap<Values, { converter: Converter; release: Values; draft: OpenRelease }>();

export function holdsKind({ backend, definition }: Scope, release: Values): boolean {
  return belongsTo(release, definition, backend.group);
}

export function applicationName({ definition }: WorkScope, release: Values): string {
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

/**
 * The one handle on a release's values. The jobs of a request that run on one thread share it, so they convert the
 * values to each version only once.
 */
export function draftOf({ definition: { converter } }: WorkScope, release: Values): OpenRelease {
  const values = mapAt(release, "spec", "values") ?? {};
  const open = drafts.get(values);
  if (open?.converter === converter && haveSameValues(open.release, release)) return open.draft;
  const draft = converter.draft(storedOf(release));
  drafts.set(values, { converter, release, draft });
  return draft;
}

/** A write has worked out every spec already, so its answer and its field owners need not convert again. */
export function keepDraft({ definition: { converter } }: WorkScope, release: Values, draft: OpenRelease): void {
  drafts.set(mapAt(release, "spec", "values") ?? {}, { converter, release, draft });
}

/** Whether two releases hold the same application, metadata aside. */
export function haveSameValues(left: Values, right: Values): boolean {
  if (left === right) return true;
  const contentOf = (release: Values): Value => {
    const { values, preserved = null, valuesFrom } = storedOf(release);
    return [values, preserved, valuesFrom ? (valuesFrom.checkedFor ?? "") : null];
  };
  return unlessRefused(() => isEqual(contentOf(left), contentOf(right))) ?? false;
}

/** The spec in the caller's version. A release that cannot be converted fails with 410 or 500. */
export function readSpec(scope: WorkScope, release: Values): Values {
  try {
    return draftOf(scope, release).spec(scope.version.name);
  } catch (error) {
    throw conversionFailure(scope, release, error);
  }
}

/** As `readSpec`, for a request that only reads. It does not pay for a draft, which tracks every item. */
export function readSpecOnly(scope: WorkScope, release: Values): Values {
  try {
    return scope.definition.converter.read(storedOf(release), scope.version.name);
  } catch (error) {
    throw conversionFailure(scope, release, error);
  }
}

/** The whole application, for use inside a job. It fails as `readSpec` does. */
export function applicationOf(scope: WorkScope, release: Values): Values {
  return withSpec(shellOf(scope, release), readSpec(scope, release));
}

/** The application without its spec, which needs no conversion and never fails. */
export function shellOf(scope: WorkScope, release: Values): Values {
  const type = { group: scope.backend.group, definition: scope.definition, version: scope.version.name };
  return withManagedFields(scope, readApplicationShell(release, type), release);
}

/** Whatever went wrong, a bug included, becomes the failure of this one release. */
export function conversionFailure(scope: WorkScope, release: Values, error: unknown): unknown {
  if (isOutOfTime(error)) return error;
  const name = applicationName(scope, release);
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
  // kube-apiserver passes etcd's refusal on as an internal error.
  if (error.statusCode === 500 && /request is too large|message larger than max/.test(error.message)) {
    return tooLarge("the application's HelmRelease is larger than the cluster's etcd accepts");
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
