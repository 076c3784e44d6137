import { hasStatus } from "../../kube/errors.js";
import { mapAt, stringAt } from "../../values/path.js";
import type { Values } from "../../values/value.js";
import { conflict, detailsOf } from "../failures.js";
import type { NamespacedScope, Reply } from "../types.js";
import { assertAdmissible } from "./commit.js";
import { deleteOptions } from "./delete-options.js";
import { ListBody } from "./list.js";
import { checkListOptions } from "./options.js";
import { present, presentItemOrShell } from "./present.js";
import { getRelease, nameOf, storeFailure } from "./releases.js";
import { isLostRace, retryOnConflict } from "./retry.js";
import { releaseSelectors } from "./selection.js";
import { ReleaseWalk } from "./walk.js";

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
        object: present(scope, remaining, presentItemOrShell),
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
  const body = new ListBody();
  for await (const release of walk) {
    try {
      await removeRelease(scope, release, options);
    } catch (error) {
      // The release that was listed is gone already, or another has taken its name.
      if (!hasStatus(error, 404) && !(isLostRace(error) && options.preconditions === undefined)) throw error;
    }
    body.add(presentItemOrShell(scope, release));
  }
  return body.finish(scope, walk.metadata);
}

async function removeRelease(scope: NamespacedScope, release: Values, options: Values): Promise<Values | undefined> {
  const name = nameOf(scope, release);
  assertAdmissible(scope, name, "DELETE");
  for (const [field, label] of [
    ["uid", "UID"],
    ["resourceVersion", "ResourceVersion"],
  ] as const) {
    const [wanted, actual] = [stringAt(options, "preconditions", field), stringAt(release, "metadata", field)];
    if (wanted === undefined || wanted === actual) continue;
    const why = `the ${label} in the precondition (${wanted}) does not match the ${label} in record (${actual})`;
    throw conflict(
      scope,
      name,
      `${why}. The object might have been ${field === "uid" ? "deleted and then recreated" : "modified"}`,
    );
  }
  // The uid makes sure that this very release goes, and not one of another kind that has taken its name since.
  const preconditions = { ...mapAt(options, "preconditions"), uid: stringAt(release, "metadata", "uid") ?? "" };
  const key = { namespace: scope.namespace, name: scope.definition.prefix + name };
  return scope.backend.store.delete(key, { ...options, preconditions }).catch((error: unknown) => {
    throw storeFailure(scope, name, error);
  });
}
