import type { Definition } from "../definitions/types.js";
import { listAt, stringAt } from "../values/path.js";
import { isMap, type Values } from "../values/value.js";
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
  return assemble(release, type, { spec: type.definition.converter.read(storedOf(release), type.version) });
}

/** Everything but the spec, which even a release that cannot be converted has. */
export function readApplicationShell(release: Values, type: ApplicationType): Values {
  return assemble(release, type, {});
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
    .map((condition) =>
      Object.fromEntries(Object.entries(condition).filter(([key]) => CONDITION_FIELDS.includes(key))),
    );
  if (!version && conditions.length === 0) return {};
  return { status: { ...(version && { version }), ...(conditions.length > 0 && { conditions }) } };
}
