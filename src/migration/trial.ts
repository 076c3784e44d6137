import { compileDefinition } from "../definitions/compile.js";
import { definitionsInService, loadDefinitions } from "../definitions/load.js";
import { listRevisions } from "../definitions/revisions.js";
import type { Definition } from "../definitions/types.js";
import { hasStatus } from "../kube/errors.js";
import type { KubeClient } from "../kube/types.js";
import { type ChartVersions, createChartVersions } from "../releases/chart-version.js";
import { CozyschemaError } from "../errors/errors.js";
import { mapAt } from "../values/path.js";

/** A definition from disk, as it would be if it were installed in a cluster. */
export interface Trial {
  /** With the package's own versions. */
  definition: Definition;
  /** The definition that it would replace. */
  live: Definition | undefined;
  installed: Definition[];
}

/** The definitions that are in service. A package can be tried before anything of ours is installed. */
export async function loadInstalled(client: KubeClient): Promise<Definition[]> {
  const loaded = await loadDefinitions(client, { keepsRevisions: false }).catch((error: unknown) => {
    if (error instanceof CozyschemaError && hasStatus(error.cause, 404)) return [];
    throw error;
  });
  return definitionsInService(loaded);
}

export function openTrial(own: Definition, installed: Definition[]): Trial {
  const live = installed.find(({ name }) => name === own.name) ?? installed.find(({ kind }) => kind === own.kind);
  if (live === undefined) return { definition: own, live, installed };

  // The releases that exist have the installed definition's kind, prefix and chart source.
  const application = { ...mapAt(own.object, "spec", "application"), kind: live.kind };
  const spec = { application, release: mapAt(live.object, "spec", "release") ?? {} };
  const object = { metadata: { name: live.name }, spec };
  // A pause or a pin would hide what the package does.
  return { definition: { ...live, object, rollout: undefined, converter: own.converter }, live, installed };
}

/** What migration would work with: the definition, with any versions that it rolls back, and the package's chart. */
export async function dryRunInputsOf(
  client: KubeClient,
  { definition }: Pick<Trial, "definition">,
): Promise<{ definition: Definition; charts: ChartVersions }> {
  const { versions, storageVersion } = definition.converter;
  const withKept = compileDefinition(definition.object, await listRevisions(client)).definition;
  const expects = versions.length > 1 ? storageVersion : undefined;
  return {
    definition: withKept.converter.versions.length > versions.length ? withKept : definition,
    charts: createChartVersions(() => Promise.resolve({ kind: "read", digest: "", expects })),
  };
}
