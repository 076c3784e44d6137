import { createConverter } from "../conversion/converter.js";
import type { VersionSource } from "../conversion/types.js";
import { CozyschemaError } from "../errors/errors.js";
import { canonicalJson } from "../values/json.js";
import { mapAt, stringAt } from "../values/path.js";
import type { Values } from "../values/value.js";
import { definitionVersions, parseDefinition } from "./definition.js";
import { withKeptVersions } from "./kept-versions.js";
import type { Revision } from "./revisions.js";
import type { Definition } from "./types.js";

export interface CompiledDefinition {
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
export function compileDefinition(
  object: Values,
  revisions: readonly Revision[],
  { previous, rollout }: { previous?: CompiledDefinition | undefined; rollout?: Values | undefined } = {},
): CompiledDefinition {
  const kind = stringAt(object, "spec", "application", "kind");
  const declared = definitionVersions(object);
  const ownRevisions = revisions.filter((revision) => revision.kind === kind);
  const occupied = occupiedVersions(rollout ?? object);
  const kept = resultOrReason(() => withKeptVersions(declared, ownRevisions, occupied));
  const keptNames = typeof kept === "string" ? kept : `${kept.revisions.join()} ${servedNames(kept.sources)}`;
  const fingerprint = fingerprintOf(object) + fingerprintOf(rollout ?? {}) + keptNames;
  if (fingerprint === previous?.fingerprint) return previous;

  const definition = { ...parseDefinition(object), rollout, revisions: ownRevisions };
  if (typeof kept === "string") return { definition, fingerprint, keptProblem: kept };
  if (kept.revisions.length === 0) return { definition, fingerprint };
  const converter = resultOrReason(() =>
    createConverter(kept.sources, { storageVersion: definition.converter.storageVersion }),
  );
  if (typeof converter === "string") return { definition, fingerprint, keptProblem: converter };
  return { definition: { ...definition, converter }, fingerprint };
}

/** The versions that releases are stored in, by the status that the migrating replica has written on a rollout. */
export function occupiedVersions(rollout: Values): string[] {
  const counts = mapAt(rollout, "status", "releases", "versions") ?? {};
  return Object.keys(counts).filter((name) => Number(counts[name]) > 0);
}

function servedNames(sources: readonly VersionSource[]): string {
  return sources.flatMap(({ name, served }) => (served ? name : [])).join();
}

/** The result, or why there is none. */
export function resultOrReason<T extends object>(action: () => T): T | string {
  try {
    return action();
  } catch (error) {
    if (error instanceof CozyschemaError) return error.message;
    throw error;
  }
}
