import { badRequest, STALE_OBJECT } from "../../kube/errors.js";
import { platformOwners } from "../../releases/application-owners.js";
import { mapAt, stringAt } from "../../values/path.js";
import type { Values } from "../../values/value.js";
import { conflict, invalid } from "../failures.js";
import type { NamespacedScope, Reply } from "../types.js";
import { commit } from "./commit.js";
import { decodeBody } from "./decode.js";
import { writeOptions } from "./options.js";
import { present } from "./present.js";
import { applicationOf, getRelease } from "./releases.js";
import { readSubmitted } from "./submitted.js";

export async function replace(scope: NamespacedScope, name: string): Promise<Reply> {
  const options = writeOptions(scope.call, "UpdateOptions");
  const submitted = readSubmitted(scope, decodeBody(scope.call, await scope.call.readBody()), options);
  assertSameName(submitted, name);
  const release = await getRelease(scope, name);
  const application = withPlatformOwners(submitted, release);
  const [wanted, actual] = [stringAt(application, "metadata", "uid"), stringAt(release, "metadata", "uid")];
  if (wanted && wanted !== actual) {
    throw conflict(scope, name, `Precondition failed: UID in precondition: ${wanted}, UID in object meta: ${actual}`);
  }
  if (!stringAt(application, "metadata", "resourceVersion")) {
    const message = "Invalid value: 0: must be specified for an update";
    const subject = { group: scope.backend.group, kind: scope.definition.plural, name };
    throw invalid(subject, [{ field: "metadata.resourceVersion", reason: "FieldValueInvalid", message }]);
  }
  assertFresh(scope, application, release);
  const written = await commit(scope, { release, previous: applicationOf(scope, release), application, options });
  return { kind: "object", code: 200, object: present(scope, written) };
}

/** A manifest, unlike an object that was read, has no uid. Its author has not seen these owners, and so keeps them. */
function withPlatformOwners(application: Values, release: Values): Values {
  const metadata = mapAt(application, "metadata") ?? {};
  if (metadata.uid || metadata.ownerReferences !== undefined) return application;
  const ownerReferences = platformOwners(release);
  return ownerReferences.length === 0 ? application : { ...application, metadata: { ...metadata, ownerReferences } };
}

export function assertSameName(application: Values, name: string): void {
  const given = stringAt(application, "metadata", "name") ?? "";
  if (given !== name)
    throw badRequest(`the name of the object (${given}) does not match the name on the URL (${name})`);
}

/** Fails with 409 if the application names a resourceVersion that is no longer the release's. */
export function assertFresh(scope: NamespacedScope, application: Values, release: Values): void {
  const wanted = stringAt(application, "metadata", "resourceVersion");
  if (wanted && wanted !== stringAt(release, "metadata", "resourceVersion")) {
    throw conflict(scope, stringAt(application, "metadata", "name") ?? "", STALE_OBJECT);
  }
}
