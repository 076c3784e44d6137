import { unlessNotFound } from "../../kube/errors.js";
import { mapAt, stringAt } from "../../values/path.js";
import { filterKeys, type Values } from "../../values/value.js";
import { admitDeletion } from "../admission/admit.js";
import { conflict, detailsOf } from "../failures.js";
import type { NamespacedScope, Reply } from "../types.js";
import { deleteOptions } from "./delete-options.js";
import { ListBody } from "./list.js";
import { checkListOptions } from "./options.js";
import { present, presentItemOrShell } from "./present.js";
import { getRelease, applicationName, storeFailure } from "./releases.js";
import { retryOnConflict } from "./retry.js";
import { releaseSelectors } from "./selection.js";
import { ReleaseWalk } from "./walk.js";

const PRECONDITIONS = [
  { field: "uid", label: "UID", event: "deleted and then recreated" },
  { field: "resourceVersion", label: "ResourceVersion", event: "modified" },
];
const NO_ORPHANS =
  'the propagation policy Orphan has no effect on an application; to keep its dependents, first give it the finalizer "orphan"';

/** Nothing here needs a conversion, so a release that cannot be read can still be deleted. */
export async function remove(scope: NamespacedScope, name: string): Promise<Reply> {
  const options = await deleteOptions(scope.call);
  return retryOnConflict(scope, name, async () => {
    const release = await getRelease(scope, name);
    const remaining = await removeRelease(scope, release, options);
    if (remaining !== undefined) {
      return {
        kind: "object",
        code: options.orphanDependents === false ? 202 : 200,
        object: await present(scope, remaining, presentItemOrShell),
      };
    }
    const details = { ...detailsOf(scope, name), uid: stringAt(release, "metadata", "uid") ?? "" };
    return {
      kind: "object",
      code: 200,
      object: { kind: "Status", apiVersion: "v1", metadata: {}, status: "Success", details },
    };
  });
}

export async function removeCollection(scope: NamespacedScope): Promise<Reply> {
  const { query } = scope.call;
  checkListOptions(query, false);
  const options = await deleteOptions(scope.call);
  const walk = new ReleaseWalk(scope, { ...releaseSelectors(scope), limit: query.limit, continue: query.continue });
  const body = new ListBody(scope);
  for await (const release of walk) {
    await removeListed(scope, release, options);
    await body.add(await presentItemOrShell(scope, release));
  }
  return body.finish(walk.metadata);
}

/** The release may be gone by now, or changed, or another may have taken its name. */
async function removeListed(scope: NamespacedScope, listed: Values, options: Values): Promise<void> {
  const name = applicationName(scope, listed);
  let isFirstAttempt = true;
  const removing = retryOnConflict(scope, name, async () => {
    const release = isFirstAttempt ? listed : await getRelease(scope, name);
    isFirstAttempt = false;
    const isSame = stringAt(release, "metadata", "uid") === stringAt(listed, "metadata", "uid");
    if (isSame) await removeRelease(scope, release, options);
  });
  await unlessNotFound(removing);
}

async function removeRelease(scope: NamespacedScope, release: Values, options: Values): Promise<Values | undefined> {
  const name = applicationName(scope, release);
  assertPreconditions(scope, release, options);
  const matchesAdmissionRule = await admitDeletion(scope, { name, release, options });
  const preconditions = {
    ...mapAt(options, "preconditions"),
    // This very release must go, and not one of another kind that has taken its name since.
    uid: stringAt(release, "metadata", "uid") ?? "",
    // A label that protects it may have been added since the rules saw it.
    ...(matchesAdmissionRule && { resourceVersion: stringAt(release, "metadata", "resourceVersion") ?? "" }),
  };
  if (options.propagationPolicy === "Orphan" || options.orphanDependents === true) scope.call.warnings.add(NO_ORPHANS);
  const key = { namespace: scope.namespace, name: scope.definition.prefix + name };
  return scope.backend.store.delete(key, { ...withoutPropagation(options), preconditions }).catch((error: unknown) => {
    throw storeFailure(scope, name, error);
  });
}

function assertPreconditions(scope: NamespacedScope, release: Values, options: Values): void {
  for (const { field, label, event } of PRECONDITIONS) {
    const wanted = stringAt(options, "preconditions", field);
    const actual = stringAt(release, "metadata", field);
    if (wanted === undefined || wanted === actual) continue;
    const why = `the ${label} in the precondition (${wanted}) does not match the ${label} in record (${actual})`;
    throw conflict(scope, applicationName(scope, release), `${why}. The object might have been ${event}`);
  }
}

/**
 * `Foreground` and `Orphan` would put a finalizer on the HelmRelease that only the garbage collector removes. Cozystack's
 * server ignores them too. `Background` passes, since it only takes such finalizers away.
 */
function withoutPropagation(options: Values): Values {
  const isBackground = options.propagationPolicy === "Background";
  return filterKeys(options, (key) => key !== "orphanDependents" && (key !== "propagationPolicy" || isBackground));
}
