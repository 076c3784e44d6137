import type { Definition } from "../definitions/types.js";
import { CozyschemaError } from "../values/errors.js";
import { MAX_NESTING } from "../values/json.js";
import { listAt, stringAt } from "../values/path.js";
import { filterKeys, isMap, type Value, type Values } from "../values/value.js";
import { applicationMetadata } from "./application-metadata.js";
import { storedOf } from "./stored.js";

const SHOWN_CONDITIONS: readonly unknown[] = ["Ready", "Released"];
const CONDITION_FIELDS = ["type", "status", "reason", "message", "lastTransitionTime", "observedGeneration"];

/** One kind, as the clients of one version see it. */
export interface ApplicationType {
  group: string;
  definition: Definition;
  version: string;
}

/** The application that a release holds. Throws if its values cannot be converted. */
export function readApplication(release: Values, type: ApplicationType): Values {
  const stored = storedOf(release);
  // The cluster stores values that are deep enough to overflow the stack of whatever walks them.
  if (nestsDeeperThan(MAX_NESTING, stored.values)) {
    throw new CozyschemaError("limit-exceeded", `its values nest more than ${MAX_NESTING} deep`);
  }
  return assemble(release, type, { spec: type.definition.converter.read(stored, type.version) });
}

/** Everything but the spec, which even a release that cannot be converted has. */
export function readApplicationShell(release: Values, type: ApplicationType): Values {
  return assemble(release, type, {});
}

function nestsDeeperThan(levels: number, value: Value): boolean {
  if (typeof value !== "object" || value === null) return false;
  return levels === 0 || Object.values(value).some((item) => nestsDeeperThan(levels - 1, item));
}

function assemble(release: Values, { group, definition, version }: ApplicationType, content: Values): Values {
  const metadata = applicationMetadata(release, definition.prefix);
  return { apiVersion: `${group}/${version}`, kind: definition.kind, metadata, ...content, ...statusOf(release) };
}

function statusOf(release: Values): Values {
  const version = stringAt(release, "status", "lastAttemptedRevision");
  const conditions = listAt(release, "status", "conditions")
    .filter(isMap)
    .filter(({ type }) => SHOWN_CONDITIONS.includes(type))
    .map((condition) => filterKeys(condition, (key) => CONDITION_FIELDS.includes(key)));
  if (!version && conditions.length === 0) return {};
  return { status: { ...(version && { version }), ...(conditions.length > 0 && { conditions }) } };
}
