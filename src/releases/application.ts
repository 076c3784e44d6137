import type { Definition } from "../definitions/types.js";
import { listAt, stringAt, valueAt } from "../values/path.js";
import { filterKeys, isMap, type Values } from "../values/value.js";
import { applicationMetadata } from "./application-metadata.js";

const SHOWN_CONDITIONS: readonly unknown[] = ["Ready", "Released"];
const CONDITION_FIELDS = ["type", "status", "reason", "message", "lastTransitionTime", "observedGeneration"];
/** What Flux's CRD gives a release that its controller has not seen yet. */
const NOT_OBSERVED = -1;

/** One kind, as the clients of one version see it. */
export interface ApplicationType<Kind = Definition> {
  group: string;
  definition: Kind;
  version: string;
}

/** An application's shell: everything but the spec, which even a release that cannot be converted has. */
export function readApplicationShell(
  release: Values,
  { group, definition, version }: ApplicationType<Pick<Definition, "kind" | "prefix">>,
): Values {
  const metadata = applicationMetadata(release, definition.prefix);
  return { apiVersion: `${group}/${version}`, kind: definition.kind, metadata, status: statusOf(release) };
}

/** The whole application, with its fields in the usual order. */
export function withSpec(shell: Values, spec: Values): Values {
  const application = filterKeys(shell, (key) => key !== "status");
  application.spec = spec;
  application.status = shell.status ?? {};
  return application;
}

function statusOf(release: Values): Values {
  const version = stringAt(release, "status", "lastAttemptedRevision");
  const conditions = listAt(release, "status", "conditions")
    .filter(isMap)
    .filter(({ type }) => SHOWN_CONDITIONS.includes(type))
    .map((condition) => filterKeys(condition, (key) => CONDITION_FIELDS.includes(key)));
  return {
    observedGeneration: observedGeneration(release),
    ...(version && { version }),
    ...(conditions.length > 0 && { conditions }),
  };
}

/**
 * Helm, Flux and others wait until this equals `metadata.generation`, and take an object without it for ready at once:
 * https://github.com/kubernetes-sigs/cli-utils/blob/master/pkg/kstatus/README.md
 *
 * A reconcile that was under way during a write can report the new generation, though it tried the one before.
 */
function observedGeneration(release: Values): number {
  const observed = valueAt(release, "status", "observedGeneration");
  const attempted = valueAt(release, "status", "lastAttemptedGeneration");
  if (typeof observed !== "number") return NOT_OBSERVED;
  return typeof attempted === "number" ? Math.min(observed, attempted) : observed;
}
