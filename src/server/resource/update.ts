import { STALE_OBJECT, unlessNotFound } from "../../kube/errors.js";
import { stringAt } from "../../values/path.js";
import { conflict } from "../failures.js";
import { APPLY_PATCH, JSON_PATCH, MERGE_PATCH, STRATEGIC_MERGE_PATCH, unsupportedMediaType } from "../http/media.js";
import type { NamespacedScope, Reply } from "../types.js";
import type { RequestedEdit } from "../write/edit.js";
import { readEdit, type ApplicationWrite, writeApplication } from "../write/pipeline.js";
import { watchedTarget } from "../write/watched-target.js";
import { isNameTaken, nameTaken, newTarget } from "./create.js";
import { contentTypeOf } from "./decode.js";
import { type WriteOptions, writeOptions } from "./options.js";
import { getRelease } from "./releases.js";
import { retryOnConflict } from "./retry.js";
import { assertSameName } from "./submitted.js";

const PATCH_KINDS = new Map<string, RequestedEdit["kind"]>([
  [JSON_PATCH, "json-patch"],
  [MERGE_PATCH, "merge-patch"],
  [STRATEGIC_MERGE_PATCH, "strategic-merge-patch"],
  [APPLY_PATCH, "apply"],
]);

export function replace(scope: NamespacedScope, name: string): Promise<Reply> {
  return update(scope, { kind: "replace", name, options: writeOptions(scope.call, "UpdateOptions") });
}

export function patch(scope: NamespacedScope, name: string): Promise<Reply> {
  const kind = PATCH_KINDS.get(contentTypeOf(scope.call));
  if (kind === undefined) throw unsupportedMediaType([...PATCH_KINDS.keys()]);
  const options = writeOptions(scope.call, "PatchOptions", { isApply: kind === "apply" });
  return update(scope, { kind, name, options });
}

async function update(
  scope: NamespacedScope,
  request: { kind: RequestedEdit["kind"]; name: string; options: WriteOptions },
): Promise<Reply> {
  const { name, options } = request;
  const edit = await readEdit(scope, request);
  const { warnings } = scope.call;
  const earlierWarnings = [...warnings];
  let isFirstAttempt = true;
  return retryOnConflict(scope, name, async () => {
    // An attempt that was given up may have warned of a state that the release is no longer in.
    warnings.clear();
    for (const warning of earlierWarnings) warnings.add(warning);

    let target = isFirstAttempt ? watchedTarget(scope, name) : undefined;
    isFirstAttempt = false;
    if (target === undefined) {
      const reading = getRelease(scope, name);
      if (edit.kind === "apply" && (await unlessNotFound(reading)) === undefined) {
        return createByApply(scope, name, { edit, options });
      }
      target = { name, release: await reading, isNew: false };
    }
    return { kind: "object", code: 200, object: await writeApplication(scope, { edit, target, options }) };
  });
}

async function createByApply(
  scope: NamespacedScope,
  name: string,
  { edit, options }: Omit<ApplicationWrite, "target"> & { edit: { kind: "apply" } },
): Promise<Reply> {
  const { backend, call, definition, namespace, version } = scope;
  const uid = stringAt(edit.configuration, "metadata", "uid");
  if (uid) {
    const why = `uid mismatch: the provided object specified uid ${uid}, and no existing object was found`;
    throw conflict(scope, name, why);
  }
  assertSameName(edit.configuration, name);
  // The request was let in as a patch.
  const resource = { group: backend.group, version: version.name, resource: definition.plural, subresource: undefined };
  await call.authorize({ verb: "create", ...resource, namespace, name });

  const target = newTarget(scope, name, stringAt(edit.configuration, "metadata", "generateName"));
  try {
    return { kind: "object", code: 201, object: await writeApplication(scope, { edit, target, options }) };
  } catch (error) {
    if (!isNameTaken(error)) throw error;
    const isLostRace = (await unlessNotFound(getRelease(scope, name))) !== undefined;
    throw isLostRace ? conflict(scope, name, STALE_OBJECT, error) : await nameTaken(scope, name);
  }
}
