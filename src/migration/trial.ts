import { compileDefinition } from "../definitions/compile.js";
import { definitionOf } from "../definitions/definition-file.js";
import { definitionsInService, loadDefinitions } from "../definitions/load.js";
import type { OpenPackage } from "../definitions/package.js";
import { listRevisions } from "../definitions/revisions.js";
import type { Definition } from "../definitions/types.js";
import { hasStatus } from "../kube/errors.js";
import type { KubeClient } from "../kube/types.js";
import { type ChartVersions, createChartVersions } from "../releases/chart-version.js";
import { CozyschemaError } from "../values/errors.js";
import { mapAt } from "../values/path.js";

/** A package on disk, as it would be if it were installed in a cluster. */
export interface Trial {
  /** With the package's own versions. */
  definition: Definition;
  /** The definition that it would replace. */
  live: Definition | undefined;
  installed: Definition[];
}

export async function openTrial(client: KubeClient, pkg: OpenPackage): Promise<Trial> {
  const own = await definitionOf(pkg);
  const loaded = await loadDefinitions(client, { keepsRevisions: false }).catch((error: unknown) => {
    // A package can be tried before anything of ours is installed.
    if (error instanceof CozyschemaError && hasStatus(error.cause, 404)) return [];
    throw error;
  });
  const installed = definitionsInService(loaded);
  const live = installed.find(({ name }) => name === own.name) ?? installed.find(({ kind }) => kind === own.kind);
  if (live === undefined) return { definition: own, live, installed };

  // The releases that exist have the installed definition's kind, prefix and chart source.
  const application = { ...mapAt(own.object, "spec", "application"), kind: live.kind };
  const spec = { application, release: mapAt(live.object, "spec", "release") ?? {} };
  const object = { metadata: { name: live.name }, spec };
  return { definition: { ...live, object, converter: own.converter }, live, installed };
}

/** What migration would work with: the definition, with any versions that it rolls back, and the package's chart. */
export async function rehearsalOf(
  client: KubeClient,
  { definition }: Trial,
): Promise<{ definition: Definition; charts: ChartVersions }> {
  const { versions, storageVersion } = definition.converter;
  const withKept = compileDefinition(definition.object, await listRevisions(client)).definition;
  const expects = versions.length > 1 ? storageVersion : undefined;
  return {
    definition: withKept.converter.versions.length > versions.length ? withKept : definition,
    charts: createChartVersions(() => Promise.resolve({ kind: "read", digest: "", expects })),
  };
}
