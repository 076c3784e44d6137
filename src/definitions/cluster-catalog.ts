import type { Logger } from "pino";
import { hasStatus } from "../kube/errors.js";
import { emitEvent } from "../kube/events.js";
import { startInformer } from "../kube/informer.js";
import { loggable } from "../kube/loggable.js";
import { clusterSource } from "../kube/source.js";
import { sleep } from "../kube/time.js";
import type { KubeClient } from "../kube/types.js";
import { stringAt } from "../values/path.js";
import type { Values } from "../values/value.js";
import { CatalogState } from "./catalog-state.js";
import { fingerprintOf, occupiedVersions } from "./compile.js";
import { DEFINITIONS } from "./crds/definition.js";
import { REVISIONS } from "./crds/revision.js";
import { ROLLOUTS } from "./crds/rollout.js";
import { APPLICATION_VERSIONS } from "./crds/versions.js";
import { offeredVersions } from "./definition.js";
import { definitionsInService, type LoadedDefinition, loadDefinitions, type LoadOptions } from "./load.js";
import { rolloutOf, writeRolloutStatus } from "./rollout.js";
import type { Catalog } from "./types.js";

const RETRY_MS = 1000;
/** A CRD or a permission can mend the `OUTSIDE_PROBLEMS` without any change that we watch. */
const RECHECK_MS = 5000;
const IDLE_MS = 10 * 60_000;
const OUTSIDE_PROBLEMS = ["VersionsPruned", "RevisionNotKept"];

export interface DefinitionWatchOptions extends Pick<LoadOptions, "check"> {
  client: KubeClient;
  log: Logger;
  signal: AbortSignal;
  /** Whether the definitions are Cozystack's own, with our objects beside them. */
  isCozystack?: boolean | undefined;
}

/** The definitions of a cluster, kept up to date until `signal` aborts. Each gets an `Accepted` condition. */
export function watchDefinitions({ client, log, signal, check, isCozystack = false }: DefinitionWatchOptions): Catalog {
  const catalog = new CatalogState();
  let changed = new AbortController();
  signal.addEventListener("abort", () => changed.abort());

  // The watches only say when to look. A load reads afresh, so it sees definitions and revisions that agree.
  const trigger = {
    signal,
    isOptional: true,
    onChange: (_: string, current?: string, previous?: string) => current !== previous && changed.abort(),
    onError: (error: unknown) => log.warn({ error: loggable(error) }, "cannot watch definitions"),
  };
  const digest = (object: Values): string => fingerprintOf(object) + occupiedVersions(object).join();
  for (const resource of isCozystack ? [DEFINITIONS, APPLICATION_VERSIONS, ROLLOUTS] : [DEFINITIONS]) {
    startInformer({ ...trigger, source: clusterSource(client, resource), keep: digest });
  }
  const keep = (object: Values): string | undefined => stringAt(object, "metadata", "resourceVersion");
  startInformer({ ...trigger, source: clusterSource(client, REVISIONS, { metadataOnly: true }), keep });

  const report = createReporter(client, log);
  let loaded: LoadedDefinition[] = [];
  let lastFailure: string | undefined;

  /** Gives the time after which to load again even if nothing changes. */
  async function refresh(): Promise<number> {
    try {
      loaded = await loadDefinitions(client, { keepsRevisions: true, isCozystack, check, previous: loaded });
      if (signal.aborted) return 0;
      publish(catalog, loaded);
      for (const entry of loaded) await report(entry);
      lastFailure = undefined;
      const hasOutsideProblem = loaded.some(({ problem }) => OUTSIDE_PROBLEMS.includes(problem?.reason ?? ""));
      return hasOutsideProblem ? RECHECK_MS : IDLE_MS;
    } catch (error) {
      const failure = loggable(error);
      if (!signal.aborted && failure !== lastFailure) log.warn({ error: failure }, "cannot load definitions");
      lastFailure = failure;
      return RETRY_MS;
    }
  }

  async function refreshUntilAborted(): Promise<void> {
    while (!signal.aborted) {
      // A change during the load aborts this, and so cuts the sleep short.
      changed = new AbortController();
      const waitMs = await refresh();
      await sleep(waitMs, changed.signal);
    }
  }

  void refreshUntilAborted();
  return catalog;
}

function publish(catalog: CatalogState, loaded: readonly LoadedDefinition[]): void {
  const definitions = definitionsInService(loaded);
  const broken = loaded
    .filter(({ compiled, plural }) => !compiled && definitions.every((served) => served.plural !== plural))
    .map(({ name, kind, plural, object, problem }) => ({
      name,
      kind,
      plural,
      versions: offeredVersions(object),
      reason: problem?.message ?? "",
    }));
  catalog.replace(definitions, broken);
}

/**
 * Tells what came of a definition: in its `Accepted` condition, and a problem also in an Event and the log. Once each.
 */
function createReporter(client: KubeClient, log: Logger): (entry: LoadedDefinition) => Promise<void> {
  const reported = new Map<string, string>();
  return async (entry) => {
    const { name, compiled, problem } = entry;
    const object = rolloutOf(entry);
    const unserved = entry.rollout ? "cozyschema does not serve the kind." : "The kind is not served.";
    const service = compiled ? "Its last good form is in service." : unserved;
    const message = problem ? `${problem.message}. ${service}` : "The definition is in service.";
    const forms = [entry.object, object].map(({ metadata = {} }) => fingerprintOf({ metadata }));
    const outcome = forms.join() + message;
    if (reported.get(name) === outcome) return;

    if (problem) log.warn({ definition: name, reason: problem.reason }, message);
    const condition = { type: "Accepted", isTrue: !problem, reason: problem?.reason ?? "Accepted", message };
    try {
      await writeRolloutStatus(client, entry, { condition });
      if (problem)
        await emitEvent(client, { object, type: "Warning", reason: problem.reason, message, occasion: outcome });
    } catch (error) {
      if (!hasStatus(error, 403, 422)) throw error;
      log.warn({ definition: name, error: error.message }, "cannot report on a definition");
    }
    reported.set(name, outcome);
  };
}
