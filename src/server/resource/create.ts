import { randomInt } from "node:crypto";
import { badRequest, KubeError } from "../../kube/errors.js";
import { MAX_RELEASE_NAME_LENGTH, newRelease } from "../../releases/application-release.js";
import { stringAt } from "../../values/path.js";
import { alreadyExists } from "../failures.js";
import type { NamespacedScope, Reply } from "../types.js";
import type { WriteTarget } from "../write/change.js";
import { readEdit, writeApplication } from "../write/pipeline.js";
import { writeOptions } from "./options.js";
import { holdsKind } from "./releases.js";

/**
 * No vowels, so that a generated name spells no word.
 * https://github.com/kubernetes/apimachinery/blob/v0.35.0/pkg/util/rand/rand.go
 */
const SUFFIX_CHARACTERS = "bcdfghjklmnpqrstvwxz2456789";
const SUFFIX_LENGTH = 5;
const MAX_GENERATED_NAMES = 8;

export async function create(scope: NamespacedScope): Promise<Reply> {
  const options = writeOptions(scope.call, "CreateOptions");
  const edit = await readEdit(scope, { kind: "create", name: undefined, options });
  const metadata = edit.kind === "create" ? edit.application.metadata : undefined;
  if (stringAt(metadata, "resourceVersion")) {
    throw badRequest("resourceVersion should not be set on objects to be created");
  }
  const given = stringAt(metadata, "name");
  const generateName = stringAt(metadata, "generateName") || undefined;
  for (let attempts = 1; ; attempts++) {
    const name = given || (generateName === undefined ? "" : generatedName(generateName, scope.definition.prefix));
    try {
      const object = await writeApplication(scope, { edit, target: newTarget(scope, name, generateName), options });
      return { kind: "object", code: 201, object };
    } catch (error) {
      if (!isNameTaken(error)) throw error;
      if (given || attempts === MAX_GENERATED_NAMES) throw await nameTaken(scope, name);
    }
  }
}

export function newTarget(scope: NamespacedScope, name: string, generateName: string | undefined): WriteTarget {
  const { backend, definition, version, namespace } = scope;
  const type = { group: backend.group, definition, version: version.name };
  return { name, isNew: true, release: newRelease(type, { namespace, name, generateName }, backend.releaseSettings) };
}

function generatedName(start: string, prefix: string): string {
  const suffix = Array.from({ length: SUFFIX_LENGTH }, () => SUFFIX_CHARACTERS[randomInt(SUFFIX_CHARACTERS.length)]);
  return start.slice(0, MAX_RELEASE_NAME_LENGTH - prefix.length - SUFFIX_LENGTH) + suffix.join("");
}

export function isNameTaken(error: unknown): error is KubeError {
  return error instanceof KubeError && error.reason === "AlreadyExists";
}

/** The tenant cannot see a release of another kind, and would be puzzled by a name that is taken and not found. */
export async function nameTaken(scope: NamespacedScope, name: string): Promise<KubeError> {
  const key = { namespace: scope.namespace, name: scope.definition.prefix + name };
  const holder = await scope.backend.store.get(key).catch(() => undefined);
  const isForeign = holder !== undefined && !holdsKind(scope, holder);
  return alreadyExists(scope, name, isForeign ? `: its release name, ${key.name}, is in use for something else` : "");
}
