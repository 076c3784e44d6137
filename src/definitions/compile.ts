import { createConverter } from "../conversion/converter.js";
import { CozyschemaError } from "../values/errors.js";
import { canonicalJson } from "../values/json.js";
import { mapAt, stringAt } from "../values/path.js";
import type { Values } from "../values/value.js";
import { definitionVersions, parseDefinition } from "./definition.js";
import { withKeptVersions } from "./kept-versions.js";
import type { Revision } from "./revisions.js";
import type { Definition } from "./types.js";

export interface Compiled {
  definition: Definition;
  /** Equal for two forms that are served in the same way. */
  fingerprint: string;
  /** Why the versions that a rollback took away could not be added. */
  keptProblem?: string;
}

/** What of a definition matters to those who serve it. Its status does not. */
export function fingerprintOf(object: Values): string {
  const { uid = null, generation = null, annotations = null } = mapAt(object, "metadata") ?? {};
  return canonicalJson({ uid, generation, annotations, spec: object.spec ?? null });
}

/** Compiles a definition together with its kept versions. Gives `previous` itself if that is still right. */
export function compileDefinition(object: Values, revisions: readonly Revision[], previous?: Compiled): Compiled {
  const kind = stringAt(object, "spec", "application", "kind");
  const declared = definitionVersions(object);
  const kept = attempt(() =>
    withKeptVersions(
      declared,
      revisions.filter((revision) => revision.kind === kind),
    ),
  );
  const fingerprint = fingerprintOf(object) + (typeof kept === "string" ? kept : kept.revisions.join());
  if (fingerprint === previous?.fingerprint) return previous;

  const definition = parseDefinition(object);
  if (typeof kept === "string") return { definition, fingerprint, keptProblem: kept };
  if (kept.revisions.length === 0) return { definition, fingerprint };
  const converter = attempt(() =>
    createConverter(kept.sources, { storageVersion: definition.converter.storageVersion }),
  );
  if (typeof converter === "string") return { definition, fingerprint, keptProblem: converter };
  return { definition: { ...definition, converter }, fingerprint };
}

/** The result, or why there is none. */
export function attempt<T extends object>(action: () => T): T | string {
  try {
    return action();
  } catch (error) {
    if (error instanceof CozyschemaError) return error.message;
    throw error;
  }
}
