import { hasStatus, repeatOnConflict } from "../kube/errors.js";
import { clusterSource, listAll } from "../kube/source.js";
import type { KubeClient } from "../kube/types.js";
import { CozyschemaError } from "../values/errors.js";
import { listAt, mapAt, stringAt } from "../values/path.js";
import { compareStrings, filterKeys, type Values } from "../values/value.js";
import { clashOf, type Names } from "./catalog-state.js";
import { attempt, compileDefinition, type Compiled } from "./compile.js";
import { DEFINITIONS } from "./crds/definition.js";
import { restorePrunedVersions } from "./pruned-versions.js";
import { keepRevision, listRevisions, restoreRevision, type Revision } from "./revisions.js";
import type { Definition } from "./types.js";

const APPLY_CRDS = 'apply the output of "cozyschema crds"';

export interface Problem {
  reason: "Invalid" | "NameTaken" | "VersionsPruned" | "RevisionNotKept" | "RevisionUnusable";
  message: string;
}

/** One ApplicationDefinition of a cluster, and what came of it. */
export interface Loaded extends Names {
  object: Values;
  /** What is in service. With a problem it is the last good form, if there has been one. */
  compiled: Compiled | undefined;
  problem: Problem | undefined;
}

export interface LoadOptions {
  /** Keeps a revision of each definition first. Whoever is going to stamp releases must ask for this. */
  keepsRevisions: boolean;
  /** May refuse a definition, by throwing a `CozyschemaError`. */
  check?: ((definition: Definition) => void) | undefined;
  previous?: readonly Loaded[];
}

/**
 * Reads every definition of a cluster, the oldest first. One that is broken harms only itself. Without their CRD it
 * fails, with the 404 as the error's `cause`.
 */
export async function loadDefinitions(client: KubeClient, options: LoadOptions): Promise<Loaded[]> {
  // Another process may keep the same revision first.
  return repeatOnConflict(() => loadOnce(client, options));
}

export function definitionsInService(loaded: readonly Loaded[]): Definition[] {
  return loaded.flatMap(({ compiled }) => compiled?.definition ?? []);
}

async function loadOnce(client: KubeClient, options: LoadOptions): Promise<Loaded[]> {
  const objects = await listDefinitions(client);
  const revisions = await listRevisions(client);
  const latestOf = (name: string): Revision | undefined => revisions.find((kept) => kept.definition === name);

  // A kind stays with the definition that has been serving it, so that a mistake in another cannot take it away.
  const owners: Names[] = [];
  const clashWithOwners = (names: Names): string | undefined =>
    owners.flatMap((owner) => (owner.name === names.name ? [] : (clashOf(names, owner) ?? [])))[0];
  for (const object of objects) {
    const latest = latestOf(namesOf(object).name);
    const names = latest && namesOf(restoreRevision(object, latest));
    if (names && clashWithOwners(names) === undefined) owners.push(names);
  }

  async function load(object: Values): Promise<Loaded> {
    const names = namesOf(object);
    const latest = latestOf(names.name);
    const previous = options.previous?.find(({ name }) => name === names.name)?.compiled;
    const compile = (form: Values): Compiled | Problem => {
      const compiled = attempt(() => {
        const result = compileDefinition(form, revisions, previous);
        options.check?.(result.definition);
        return result;
      });
      if (typeof compiled === "string") return { reason: "Invalid", message: compiled };
      const clash = clashWithOwners(compiled.definition);
      return clash === undefined ? compiled : { reason: "NameTaken", message: clash };
    };

    const outcome = await admit(client, object, { latest, compile, revisions: options.keepsRevisions && revisions });
    if (outcome.compiled) return { ...names, object, compiled: outcome.compiled, problem: outcome.problem };
    // The fault may be in an annotation, which a revision does not hold.
    const restored = latest
      ? [object, withoutReleaseSettings(object)].map((form) => restoreRevision(form, latest))
      : [];
    for (const form of [...restored, ...(previous ? [previous.definition.object] : [])]) {
      const compiled = compile(form);
      if ("definition" in compiled) return { ...names, object, compiled, problem: outcome.problem };
    }
    return { ...names, object, compiled: undefined, problem: outcome.problem };
  }

  const all: Loaded[] = [];
  for (const object of objects) {
    const loaded = await load(object);
    if (loaded.compiled) owners.push(loaded.compiled.definition);
    all.push(loaded);
  }
  return all;
}

interface Admission {
  latest: Revision | undefined;
  compile: (form: Values) => Compiled | Problem;
  /** False when no revision is to be kept. */
  revisions: readonly Revision[] | false;
}

/** Tries to put the present form of a definition into service. */
async function admit(
  client: KubeClient,
  object: Values,
  { latest, compile, revisions }: Admission,
): Promise<{ compiled?: Compiled; problem?: Problem }> {
  const restored = await restorePrunedVersions(client, object, latest).catch(asRefusal);
  if (typeof restored === "string") {
    return { problem: { reason: "VersionsPruned", message: `cannot tell whether this is a rollback: ${restored}` } };
  }
  const form = restored ?? object;
  const compiled = compile(form);
  if (!("definition" in compiled)) return { problem: compiled };

  const refusal = revisions ? await keepRevision(client, form, revisions).catch(asRefusal) : undefined;
  // With one version nothing is stamped that a rollback could fail to read.
  if (refusal !== undefined && listAt(form, "spec", "application", "versions").length > 0) {
    const message = `cannot keep the revision that a rollback would need (${refusal}); ${APPLY_CRDS}`;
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

function namesOf(object: Values): Names {
  const [kind = "", plural = ""] = ["kind", "plural"].map((key) => stringAt(object, "spec", "application", key));
  return { name: stringAt(object, "metadata", "name") ?? "", kind, plural };
}

function withoutReleaseSettings(object: Values): Values {
  const metadata = mapAt(object, "metadata");
  const annotations = filterKeys(mapAt(metadata, "annotations"), (key) => !key.startsWith("release.cozystack.io/"));
  return { ...object, metadata: { ...metadata, annotations } };
}
