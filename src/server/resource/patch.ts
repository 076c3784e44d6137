import { badRequest, hasStatus } from "../../kube/errors.js";
import { valueAt } from "../../values/path.js";
import { isMap, type Value, type Values } from "../../values/value.js";
import { apply } from "../apply/apply.js";
import { unsupportedMediaType } from "../http/media.js";
import { applyJsonPatch, parseJsonPatch } from "../patches/json-patch.js";
import { applyMergePatch } from "../patches/merge-patch.js";
import type { NamespacedScope, Reply } from "../types.js";
import { commit } from "./commit.js";
import { contentTypeOf, decodeAs } from "./decode.js";
import { writeOptions } from "./options.js";
import { present, presentItemOrShell } from "./present.js";
import { applicationOf, getRelease, shellOf } from "./releases.js";
import { retryOnConflict } from "./retry.js";
import { readSubmitted } from "./submitted.js";
import { assertFresh, assertSameName } from "./update.js";

const JSON_PATCH = "application/json-patch+json";
const MERGE_PATCH = "application/merge-patch+json";
const APPLY_PATCH = "application/apply-patch+yaml";
export const PATCH_TYPES = [JSON_PATCH, MERGE_PATCH, APPLY_PATCH];

interface Patch {
  applyTo(application: Values): Value;
  isAboutMetadata: boolean;
}

/** A patch works on the application as the caller sees it, so nothing that is hidden is within its reach. */
export async function patch(scope: NamespacedScope, name: string): Promise<Reply> {
  const type = contentTypeOf(scope.call);
  if (!PATCH_TYPES.includes(type)) throw unsupportedMediaType(PATCH_TYPES);
  if (type === APPLY_PATCH) return apply(scope, name);
  const options = writeOptions(scope.call, "PatchOptions");
  const { value, complaints } = decodeAs("json", await scope.call.readBody());
  const edit = type === JSON_PATCH ? jsonPatch(value) : mergePatch(value);

  const written = await retryOnConflict(scope, name, async () => {
    const release = await getRelease(scope, name);
    const previous = edit.isAboutMetadata ? baseForMetadata(scope, release) : applicationOf(scope, release);
    const application = readSubmitted(scope, { value: edit.applyTo(previous), complaints }, options);
    assertSameName(application, name);
    assertFresh(scope, application, release);
    return commit(scope, { release, previous, application, options });
  });
  return { kind: "object", code: 200, object: present(scope, written, presentItemOrShell) };
}

/** The garbage collector's patches, and the removal of a finalizer, must work whatever the state of the values. */
function baseForMetadata(scope: NamespacedScope, release: Values): Values {
  const shell = shellOf(scope, release);
  if (scope.representation.form === "metadata" || valueAt(shell, "metadata", "deletionTimestamp")) return shell;
  try {
    return applicationOf(scope, release);
  } catch (error) {
    if (hasStatus(error, 410, 500)) return shell;
    throw error;
  }
}

function jsonPatch(document: Value): Patch {
  const operations = parseJsonPatch(document);
  return {
    applyTo: (application) => applyJsonPatch(application, operations),
    isAboutMetadata: operations.every(({ path, from = path }) => path[0] === "metadata" && from[0] === "metadata"),
  };
}

function mergePatch(document: Value): Patch {
  if (!isMap(document)) throw badRequest("error decoding patch: a merge patch must be an object");
  return {
    applyTo: (application) => applyMergePatch(application, document),
    isAboutMetadata: !Object.hasOwn(document, "spec"),
  };
}
