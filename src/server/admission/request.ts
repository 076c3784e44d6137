import { withSpec } from "../../releases/application.js";
import { listAt, mapAt } from "../../values/path.js";
import type { Values } from "../../values/value.js";
import { inVersion, readWholeOrShell } from "../resource/read.js";
import { shellOf } from "../resource/releases.js";
import type { NamespacedScope } from "../types.js";
import type { Operation } from "./types.js";

/** An application that is converted only if a rule looks at it. */
export interface LazyObject {
  metadata(): Values;
  inVersion(version: string): Promise<Values>;
}

export interface AdmissionRequest {
  scope: NamespacedScope;
  operation: Operation;
  name: string;
  /** The fields of the CreateOptions, UpdateOptions or DeleteOptions. */
  options: Values;
  /** Absent on delete. */
  object: LazyObject | undefined;
  /** Absent on create. */
  oldObject: LazyObject | undefined;
  /** Set when all that an update does is to remove finalizers from an application that is being deleted. */
  finishesDeletion?: boolean;
}

const OPTIONS_KINDS = { CREATE: "CreateOptions", UPDATE: "UpdateOptions", DELETE: "DeleteOptions" };

/**
 * The application of a release. `spec` is its spec in the caller's version, if that is known already. A release that
 * cannot be converted is shown without one, or it could never be deleted.
 */
export function storedObject(scope: NamespacedScope, release: Values, spec?: Values): LazyObject {
  const objects = new Map<string, Promise<Values>>();
  const read = async (version: string): Promise<Values> =>
    spec !== undefined && version === scope.version.name
      ? withSpec(shellOf(scope, release), spec)
      : readWholeOrShell(inVersion(scope, version), release);
  return {
    metadata: () => mapAt(shellOf(scope, release), "metadata") ?? {},
    inVersion(version) {
      const object = objects.get(version) ?? read(version);
      objects.set(version, object);
      return object;
    },
  };
}

export function isDryRun({ options }: Pick<AdmissionRequest, "options">): boolean {
  return listAt(options, "dryRun").length > 0;
}

/** What a rule for one version is shown: the `request` of an AdmissionReview without its objects, and those. */
export interface Shown {
  request: Values;
  object: Values | null;
  oldObject: Values | null;
}

export async function showRequest(admission: AdmissionRequest, version: string): Promise<Shown> {
  const { scope, operation, name, options } = admission;
  const { group } = scope.backend;
  const { kind, plural: resource } = scope.definition;
  const { name: username, uid, groups, extra } = scope.call.user;
  const request = {
    kind: { group, version, kind },
    resource: { group, version, resource },
    requestKind: { group, version: scope.version.name, kind },
    requestResource: { group, version: scope.version.name, resource },
    name,
    namespace: scope.namespace,
    operation,
    userInfo: {
      username,
      ...(uid && { uid }),
      ...(groups.length > 0 && { groups }),
      ...(Object.keys(extra).length > 0 && { extra }),
    },
    dryRun: isDryRun(admission),
    options: { ...options, apiVersion: "meta.k8s.io/v1", kind: OPTIONS_KINDS[operation] },
  };
  return {
    request,
    object: (await admission.object?.inVersion(version)) ?? null,
    oldObject: (await admission.oldObject?.inVersion(version)) ?? null,
  };
}
