import { hasStatus, repeatOnConflict } from "../kube/errors.js";
import { clusterSource, listAll } from "../kube/source.js";
import type { KubeClient } from "../kube/types.js";
import { CozyschemaError } from "../errors/errors.js";
import { listAt, mapAt, stringAt } from "../values/path.js";
import { compareStrings, filterKeys, type Values } from "../values/value.js";
import { assertFitsCozystack, joinDefinition } from "./application-versions.js";
import { clashOf, type KindNames } from "./catalog-state.js";
import { APPLY_OWN_CRDS, isBesideCozystack, listCompanions } from "./companions.js";
import { resultOrReason, compileDefinition, type CompiledDefinition } from "./compile.js";
import { DEFINITIONS } from "./crds/definition.js";
import { definitionVersions } from "./definition.js";
import { restorePrunedVersions } from "./pruned-versions.js";
import { keepRevision, listRevisions, restoreRevision, type Revision } from "./revisions.js";
import { createRollout, newRollout } from "./rollout.js";
import type { Definition } from "./types.js";

const APPLY_CRDS = 'apply the output of "cozyschema crds"';

export interface DefinitionProblem {
  reason: "Invalid" | "NameTaken" | "VersionsPruned" | "RevisionNotKept" | "RevisionUnusable";
  message: string;
}

/** One ApplicationDefinition of a cluster, and what came of it. */
export interface LoadedDefinition extends KindNames {
  /** With the fields of its ApplicationVersions inside. */
  object: Values;
  /** Beside Cozystack, its ApplicationRollout. */
  rollout: Values | undefined;
  /** What is in service. With a problem it is the last good form, if there has been one. */
  compiled: CompiledDefinition | undefined;
  problem: DefinitionProblem | undefined;
}

export interface LoadOptions {
  /**
   * Keeps a revision of each definition first. Whoever is going to write a `_version` to releases must ask for this.
   */
  keepsRevisions: boolean;
  /** Whether the definitions are Cozystack's own, with our objects beside them. By default the cluster tells. */
  isCozystack?: boolean | undefined;
  /** May refuse a definition, by throwing a `CozyschemaError`. */
  check?: ((definition: Definition) => void) | undefined;
  previous?: readonly LoadedDefinition[];
}

/**
 * Reads every definition of a cluster, the oldest first. One that is broken harms only itself. Without their CRD it
 * fails, with the 404 as the error's `cause`.
 */
export async function loadDefinitions(client: KubeClient, options: LoadOptions): Promise<LoadedDefinition[]> {
  const isCozystack = options.isCozystack ?? (await isBesideCozystack(client));
  // Another process may keep the same revision first.
  return repeatOnConflict(() => loadOnce(client, { ...options, isCozystack }));
}

export function definitionsInService(loaded: readonly LoadedDefinition[]): Definition[] {
  return loaded.flatMap(({ compiled }) => compiled?.definition ?? []);
}

async function loadOnce(client: KubeClient, options: LoadOptions): Promise<LoadedDefinition[]> {
  const objects = await listDefinitions(client);
  const companions = options.isCozystack ? await listCompanions(client) : undefined;
  const revisions = await listRevisions(client);
  const latestOf = (name: string): Revision | undefined => revisions.find((kept) => kept.definition === name);

  // A kind stays with the definition that has been serving it, so that a mistake in another cannot take it away.
  const owners: KindNames[] = [];
  const clashWithOwners = (names: KindNames): string | undefined => {
    const others = owners.filter((owner) => owner.name !== names.name);
    return others.map((owner) => clashOf(names, owner)).find((clash) => clash !== undefined);
  };
  for (const object of objects) {
    const latest = latestOf(namesOf(object).name);
    const names = latest && namesOf(restoreRevision(object, latest));
    if (names && clashWithOwners(names) === undefined) owners.push(names);
  }

  async function rolloutFor(name: string): Promise<Values | undefined> {
    if (companions === undefined) return undefined;
    return companions.rollouts.get(name) ?? (options.keepsRevisions ? createRollout(client, name) : newRollout(name));
  }

  async function load(stored: Values): Promise<LoadedDefinition> {
    const names = namesOf(stored);
    const versions = companions?.versions.get(names.name);
    const object = versions ? joinDefinition(stored, versions) : stored;
    const rollout = await rolloutFor(names.name);
    const entry = { ...names, object, rollout };
    const latest = latestOf(names.name);
    const previous = options.previous?.find(({ name }) => name === names.name)?.compiled;
    const compile = (form: Values): CompiledDefinition | DefinitionProblem => {
      const compiled = resultOrReason(() => {
        const result = compileDefinition(form, revisions, { previous, rollout });
        if (companions) assertFitsCozystack(result.definition.kind, definitionVersions(form));
        options.check?.(result.definition);
        return result;
      });
      if (typeof compiled === "string") return { reason: "Invalid", message: compiled };
      const clash = clashWithOwners(compiled.definition);
      return clash === undefined ? compiled : { reason: "NameTaken", message: clash };
    };

    const outcome = await putIntoService(client, object, {
      latest,
      compile,
      revisions: options.keepsRevisions && revisions,
      applyCrds: companions ? APPLY_OWN_CRDS : APPLY_CRDS,
    });
    if (outcome.compiled) return { ...entry, compiled: outcome.compiled, problem: outcome.problem };
    // The present form cannot be served, so the last good one is: that of the latest revision, or the one that was
    // served before. The fault may be in an annotation, which a revision does not hold, so it is tried without those
    // too.
    const restored = latest
      ? [object, withoutReleaseSettings(object)].map((form) => restoreRevision(form, latest))
      : [];
    const lastServed = previous ? [previous.definition.object] : [];
    // Faulty versions must not take away a kind that Cozystack serves without them.
    const unversioned = versions ? [stored] : [];
    for (const form of [...restored, ...lastServed, ...unversioned]) {
      const compiled = compile(form);
      if ("definition" in compiled) return { ...entry, compiled, problem: outcome.problem };
    }
    return { ...entry, compiled: undefined, problem: outcome.problem };
  }

  const all: LoadedDefinition[] = [];
  for (const object of objects) {
    const loaded = await load(object);
    if (loaded.compiled) owners.push(loaded.compiled.definition);
    all.push(loaded);
  }
  return all;
}

interface ServiceOptions {
  latest: Revision | undefined;
  compile: (form: Values) => CompiledDefinition | DefinitionProblem;
  /** False when no revision is to be kept. */
  revisions: readonly Revision[] | false;
  /** What to tell an operator whose cluster lacks a CRD of ours. */
  applyCrds: string;
}

/** Tries to put the present form of a definition into service. */
async function putIntoService(
  client: KubeClient,
  object: Values,
  { latest, compile, revisions, applyCrds }: ServiceOptions,
): Promise<{ compiled?: CompiledDefinition; problem?: DefinitionProblem }> {
  const restored = await restorePrunedVersions(client, object, latest).catch(asRefusal);
  if (typeof restored === "string") {
    return { problem: { reason: "VersionsPruned", message: `cannot tell whether this is a rollback: ${restored}` } };
  }
  const form = restored ?? object;
  const compiled = compile(form);
  if (!("definition" in compiled)) return { problem: compiled };

  const refusal = revisions ? await keepRevision(client, form, revisions).catch(asRefusal) : undefined;
  // A kind with one version puts no `_version` in its releases, so it can be rolled back without a revision.
  if (refusal !== undefined && listAt(form, "spec", "application", "versions").length > 0) {
    const message = `cannot keep the revision that a rollback would need (${refusal}); ${applyCrds}`;
    return { problem: { reason: "RevisionNotKept", message } };
  }
  if (restored !== undefined) {
    const message = `an older CRD removed spec.application.versions; ${APPLY_CRDS}, then this definition again`;
    return { compiled, problem: { reason: "VersionsPruned", message } };
  }
  if (compiled.keptProblem === undefined) return { compiled };
  const message = `releases of later versions cannot be read: ${compiled.keptProblem}`;
  return { compiled, problem: { reason: "RevisionUnusable", message } };
}

/** The message of a failure that trying again will not mend. Any other fails the whole load. */
function asRefusal(error: unknown): string {
  if (hasStatus(error, 400, 403, 404, 413, 422)) return error.message;
  throw error;
}

async function listDefinitions(client: KubeClient): Promise<Values[]> {
  const objects = await listAll(clusterSource(client, DEFINITIONS)).catch((cause: unknown) => {
    if (!hasStatus(cause, 404)) throw cause;
    throw new CozyschemaError("cluster", `the cluster has no ApplicationDefinition CRD; ${APPLY_CRDS}`, { cause });
  });
  const created = (object: Values): string => stringAt(object, "metadata", "creationTimestamp") ?? "";
  return objects.sort((left, right) => compareStrings(created(left), created(right)));
}

function namesOf(object: Values): KindNames {
  return {
    name: stringAt(object, "metadata", "name") ?? "",
    kind: stringAt(object, "spec", "application", "kind") ?? "",
    plural: stringAt(object, "spec", "application", "plural") ?? "",
  };
}

function withoutReleaseSettings(object: Values): Values {
  const metadata = mapAt(object, "metadata");
  const annotations = filterKeys(mapAt(metadata, "annotations"), (key) => !key.startsWith("release.cozystack.io/"));
  return { ...object, metadata: { ...metadata, annotations } };
}
