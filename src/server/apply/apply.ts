import { hasStatus } from "../../kube/errors.js";
import { mapAt } from "../../values/path.js";
import type { Values } from "../../values/value.js";
import type { WriteOptions } from "../resource/options.js";
import { applicationOf, shellOf } from "../resource/releases.js";
import { assertFresh, assertSameName } from "../resource/submitted.js";
import type { WorkScope } from "../types.js";
import type { ProposedWrite, WriteTarget } from "../write/change.js";
import { KUBECTL, withLastApplied } from "./last-applied.js";
import { applier, planApply, type ApplyRequest } from "./plan.js";
import { readManagedFields } from "./managed-fields.js";
import { unownedMetadata } from "./snapshot.js";

interface Apply {
  /** The configuration as the client sent it. */
  body: Values;
  configuration: Values;
  target: WriteTarget;
  options: WriteOptions;
}

/** What a server-side apply makes of an application, and who then owns what. */
export function proposeApply(scope: WorkScope, { body, configuration, target, options }: Apply): ProposedWrite {
  const { name, release } = target;
  const request: ApplyRequest = { configuration, manager: options.manager, force: options.force };
  if (target.isNew) {
    return { release, previous: undefined, application: configuration, options, managers: [applier(scope, request)] };
  }
  const previous = liveApplication(scope, request, release);
  const { result, managers } = planApply(scope, request, { release, previous });
  const metadata = { ...unownedMetadata(previous), ...unownedMetadata(configuration), ...mapAt(result, "metadata") };
  const merged = { ...result, metadata };
  assertSameName(merged, name);
  assertFresh(scope, merged, release);
  const application = request.manager === KUBECTL ? withLastApplied(merged, body) : merged;
  return { release, previous, application, options, managers };
}

/** A manager that has only ever applied metadata, such as a finalizer, can go on whatever the state of the values. */
function liveApplication(scope: WorkScope, { manager, configuration }: ApplyRequest, release: Values): Values {
  try {
    return applicationOf(scope, release);
  } catch (error) {
    const own = readManagedFields(release).filter((entry) => entry.manager === manager && entry.operation === "Apply");
    const isAboutSpec = configuration.spec !== undefined || own.some(({ fields }) => "f:spec" in fields);
    if (isAboutSpec || !hasStatus(error, 410, 500)) throw error;
    return shellOf(scope, release);
  }
}
