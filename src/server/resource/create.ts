import { randomInt } from "node:crypto";
import { badRequest, KubeError } from "../../kube/errors.js";
import { MAX_RELEASE_NAME_LENGTH, newRelease } from "../../releases/application-release.js";
import { stringAt } from "../../values/path.js";
import type { Values } from "../../values/value.js";
import { alreadyExists } from "../failures.js";
import type { NamespacedScope, Reply } from "../types.js";
import { commit } from "./commit.js";
import { decodeBody } from "./decode.js";
import { type WriteOptions, writeOptions } from "./options.js";
import { present } from "./present.js";
import { holdsKind, typeOf } from "./releases.js";
import { readSubmitted } from "./submitted.js";

/** No vowels, so that a generated name spells no word. */
const SUFFIX_CHARACTERS = "bcdfghjklmnpqrstvwxz2456789";
const SUFFIX_LENGTH = 5;
const MAX_GENERATED_NAMES = 8;

export async function create(scope: NamespacedScope): Promise<Reply> {
  const options = writeOptions(scope.call, "CreateOptions");
  const application = readSubmitted(scope, decodeBody(scope.call, await scope.call.readBody()), options);
  return { kind: "object", code: 201, object: present(scope, await createApplication(scope, application, options)) };
}

async function createApplication(scope: NamespacedScope, application: Values, options: WriteOptions): Promise<Values> {
  const { backend, definition, namespace } = scope;
  if (stringAt(application, "metadata", "resourceVersion")) {
    throw badRequest("resourceVersion should not be set on objects to be created");
  }
  const given = stringAt(application, "metadata", "name");
  const generateName = stringAt(application, "metadata", "generateName") || undefined;
  for (let attempts = 1; ; attempts++) {
    const name = given || (generateName === undefined ? "" : generatedName(generateName, definition.prefix));
    const release = newRelease(typeOf(scope), { namespace, name, generateName }, backend.releaseSettings);
    try {
      return await commit(scope, { release, previous: undefined, application, options });
    } catch (error) {
      if (!(error instanceof KubeError) || error.reason !== "AlreadyExists") throw error;
      if (given || attempts === MAX_GENERATED_NAMES) throw await nameTaken(scope, name);
    }
  }
}

function generatedName(start: string, prefix: string): string {
  const suffix = Array.from({ length: SUFFIX_LENGTH }, () => SUFFIX_CHARACTERS[randomInt(SUFFIX_CHARACTERS.length)]);
  return start.slice(0, MAX_RELEASE_NAME_LENGTH - prefix.length - SUFFIX_LENGTH) + suffix.join("");
}

/** The tenant cannot see a release of another kind, and would be puzzled by a name that is taken and not found. */
export async function nameTaken(scope: NamespacedScope, name: string): Promise<KubeError> {
  const key = { namespace: scope.namespace, name: scope.definition.prefix + name };
  const holder = await scope.backend.store.get(key).catch(() => undefined);
  const isForeign = holder !== undefined && !holdsKind(scope, holder);
  return alreadyExists(scope, name, isForeign ? `: its release name, ${key.name}, is in use for something else` : "");
}
