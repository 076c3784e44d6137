import { hasStatus, KubeError, STALE_OBJECT, unlessNotFound } from "../../kube/errors.js";
import { newRelease } from "../../releases/application-release.js";
import { mapAt, stringAt } from "../../values/path.js";
import type { Values } from "../../values/value.js";
import { conflict } from "../failures.js";
import { commit } from "../resource/commit.js";
import { nameTaken } from "../resource/create.js";
import { type WriteOptions, writeOptions } from "../resource/options.js";
import { present, presentItemOrShell } from "../resource/present.js";
import { applicationOf, getRelease, shellOf, typeOf } from "../resource/releases.js";
import { retryOnConflict } from "../resource/retry.js";
import { assertFresh, assertSameName } from "../resource/update.js";
import { isTrue } from "../route.js";
import type { NamespacedScope, Reply } from "../types.js";
import { readConfiguration } from "./configuration.js";
import { KUBECTL, withLastApplied } from "./last-applied.js";
import { applier, planApply, type Request } from "./plan.js";
import { readRecord } from "./record.js";
import { unownedMetadata } from "./snapshot.js";

interface Apply extends Request {
  name: string;
  /** The configuration as the client sent it. */
  body: Values;
  options: WriteOptions;
}

/** Server-side apply, which creates the application if there is none. */
export async function apply(scope: NamespacedScope, name: string): Promise<Reply> {
  const { call } = scope;
  const options = writeOptions(call, "PatchOptions", { isApply: true });
  const submitted = readConfiguration(scope, await call.readBody(), options);
  const request = { ...submitted, name, options, manager: options.manager, force: isTrue(call.query.force) };
  const { code, release } = await retryOnConflict(scope, name, async () => {
    const stored = await unlessNotFound(getRelease(scope, name));
    return stored === undefined
      ? { code: 201, release: await create(scope, request) }
      : { code: 200, release: await update(scope, request, stored) };
  });
  return { kind: "object", code, object: present(scope, release, presentItemOrShell) };
}

async function create(scope: NamespacedScope, request: Apply): Promise<Values> {
  const { backend, call, definition, namespace, version } = scope;
  const { name, configuration, options } = request;
  const uid = stringAt(configuration, "metadata", "uid");
  if (uid) {
    const why = `uid mismatch: the provided object specified uid ${uid}, and no existing object was found`;
    throw conflict(scope, name, why);
  }
  assertSameName(configuration, name);
  // The request was let in as a patch.
  const resource = { group: backend.group, version: version.name, resource: definition.plural, subresource: undefined };
  await call.authorize({ verb: "create", ...resource, namespace, name });

  const generateName = stringAt(configuration, "metadata", "generateName");
  const release = newRelease(typeOf(scope), { namespace, name, generateName }, backend.releaseSettings);
  const managers = [applier(scope, request)];
  try {
    return await commit(scope, { release, previous: undefined, application: configuration, options, managers });
  } catch (error) {
    if (!(error instanceof KubeError) || error.reason !== "AlreadyExists") throw error;
    const isLostRace = (await unlessNotFound(getRelease(scope, name))) !== undefined;
    throw isLostRace ? conflict(scope, name, STALE_OBJECT, error) : await nameTaken(scope, name);
  }
}

async function update(scope: NamespacedScope, request: Apply, release: Values): Promise<Values> {
  const { name, body, configuration, options } = request;
  const previous = liveApplication(scope, request, release);
  const { result, managers } = planApply(scope, request, { release, previous });
  const metadata = { ...unownedMetadata(previous), ...unownedMetadata(configuration), ...mapAt(result, "metadata") };
  const merged = { ...result, metadata };
  assertSameName(merged, name);
  assertFresh(scope, merged, release);
  const application = request.manager === KUBECTL ? withLastApplied(merged, body) : merged;
  return commit(scope, { release, previous, application, options, managers });
}

/** A manager that has only ever applied metadata, such as a finalizer, can go on whatever the state of the values. */
function liveApplication(scope: NamespacedScope, { manager, configuration }: Request, release: Values): Values {
  try {
    return applicationOf(scope, release);
  } catch (error) {
    const own = readRecord(release).filter((entry) => entry.manager === manager && entry.operation === "Apply");
    const isAboutSpec = configuration.spec !== undefined || own.some(({ fields }) => "f:spec" in fields);
    if (isAboutSpec || !hasStatus(error, 410, 500)) throw error;
    return shellOf(scope, release);
  }
}
