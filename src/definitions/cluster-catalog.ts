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
import { fingerprintOf } from "./compile.js";
import { DEFINITIONS } from "./crds/definition.js";
import { REVISIONS } from "./crds/revision.js";
import { offeredVersions } from "./definition.js";
import { definitionsInService, type Loaded, loadDefinitions, type LoadOptions } from "./load.js";
import { writeStatus } from "./status.js";
import type { Catalog } from "./types.js";

const RETRY_MS = 1000;
/** A CRD or a permission can mend a problem without any change that we watch. */
const RECHECK_MS = 5000;
const IDLE_MS = 10 * 60_000;
const OUTSIDE_PROBLEMS = ["VersionsPruned", "RevisionNotKept"];

export interface WatchOptions extends Pick<LoadOptions, "check"> {
  client: KubeClient;
  log: Logger;
  signal: AbortSignal;
}

/** The definitions of a cluster, kept up to date until `signal` aborts. Each gets an `Accepted` condition. */
export function watchDefinitions({ client, log, signal, check }: WatchOptions): Catalog {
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
  startInformer({ ...trigger, source: clusterSource(client, DEFINITIONS), keep: fingerprintOf });
  const keep = (object: Values): string | undefined => stringAt(object, "metadata", "resourceVersion");
  startInformer({ ...trigger, source: clusterSource(client, REVISIONS, { metadataOnly: true }), keep });

  const report = createReporter(client, log);
  let loaded: Loaded[] = [];
  let lastFailure: string | undefined;

  /** Gives the time after which to load again even if nothing changes. */
  async function refresh(): Promise<number> {
    try {
      loaded = await loadDefinitions(client, { keepsRevisions: true, check, previous: loaded });
      if (signal.aborted) return 0;
      publish(catalog, loaded);
      for (const entry of loaded) await report(entry);
      lastFailure = undefined;
      return loaded.some(({ problem }) => OUTSIDE_PROBLEMS.includes(problem?.reason ?? "")) ? RECHECK_MS : IDLE_MS;
    } catch (error) {
      const failure = loggable(error);
      if (!signal.aborted && failure !== lastFailure) log.warn({ error: failure }, "cannot load definitions");
      lastFailure = failure;
      return RETRY_MS;
    }
  }

  void (async () => {
    while (!signal.aborted) {
      changed = new AbortController();
      await sleep(await refresh(), changed.signal);
    }
  })();
  return catalog;
}

function publish(catalog: CatalogState, loaded: readonly Loaded[]): void {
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

/** Reports each outcome once. */
function createReporter(client: KubeClient, log: Logger): (entry: Loaded) => Promise<void> {
  const reported = new Map<string, string>();
  return async ({ name, object, compiled, problem }) => {
    const service = compiled ? "Its last good form is in service." : "The kind is not served.";
    const message = problem ? `${problem.message}. ${service}` : "The definition is in service.";
    const outcome = fingerprintOf({ metadata: object.metadata ?? {} }) + message;
    if (reported.get(name) === outcome) return;

    if (problem) log.warn({ definition: name, reason: problem.reason }, message);
    const condition = { type: "Accepted", isTrue: !problem, reason: problem?.reason ?? "Accepted", message };
    try {
      await writeStatus(client, object, { condition });
      if (problem)
        await emitEvent(client, { object, type: "Warning", reason: problem.reason, message, occasion: outcome });
    } catch (error) {
      if (!hasStatus(error, 403, 422)) throw error;
      log.warn({ definition: name, error: error.message }, "cannot report on a definition");
    }
    reported.set(name, outcome);
  };
}
