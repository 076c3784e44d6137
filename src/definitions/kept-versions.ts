import type { VersionSource } from "../conversion/types.js";
import { definitionVersions } from "./definition.js";
import { restoreRevision, type Revision } from "./revisions.js";

export interface KeptVersions {
  /** One tree, whose root is the newest version of all. */
  sources: VersionSource[];
  /** The names of the revisions that they come from. Empty unless the kind has been rolled back. */
  revisions: string[];
}

/**
 * Adds to a definition's versions the later ones that a rollback took away. If a definition with v1 and v2 is rolled
 * back to one with v1 alone, releases that are stored as v2 must still be read, so v2 comes back from the revision that
 * had it, with the conversion from v1.
 *
 * A version that a definition dropped on its way forward is retired, and stays out. An added version is served only
 * while it is `occupied`, which is while releases are stored in it: the tenant of a release that cannot go back needs
 * it to change the fields that keep the release there.
 */
export function withKeptVersions(
  declared: readonly VersionSource[],
  revisions: readonly Revision[],
  occupied: readonly string[] = [],
): KeptVersions {
  let sources = withExplicitTargets(declared).map((source) => ({
    ...source,
    legacyDefault: source.legacyDefault || declared.length === 1,
  }));
  const used: string[] = [];
  const candidates = revisions.map((revision) => ({ name: revision.name, versions: versionsOf(revision) }));
  for (;;) {
    const next = candidates.find(({ versions }) => hasLaterVersions(versions, sources));
    if (next === undefined) return { sources, revisions: used };
    sources = addLaterVersions(sources, next.versions, occupied);
    used.push(next.name);
  }
}

function versionsOf(revision: Revision): VersionSource[] {
  if (revision.application.versions === undefined) return [];
  return withExplicitTargets(definitionVersions(restoreRevision({ metadata: { name: revision.name } }, revision)));
}

/** Writes out each version's default target, the storage version, since adding later versions changes which that is. */
function withExplicitTargets(sources: readonly VersionSource[]): VersionSource[] {
  const root = sources.find(({ storage }) => storage)?.name;
  return sources.map((source) => {
    if (source.storage) return source;
    return { ...source, conversion: { ...source.conversion, target: source.conversion.target ?? root } };
  });
}

/** Whether `kept` converts the root of `sources` onward, through nothing but versions that `sources` lacks. */
function hasLaterVersions(kept: readonly VersionSource[], sources: readonly VersionSource[]): boolean {
  const targetOf = (name?: string): string | undefined => findVersion(kept, name)?.conversion.target;
  const root = sources.find(({ storage }) => storage);
  const chain = new Set<string>();
  for (let name = targetOf(root?.name); name !== undefined; name = targetOf(name)) {
    const isCycle = chain.has(name);
    if (isCycle) return false;
    chain.add(name);
  }
  return chain.size > 0 && sources.every((source) => !chain.has(source.name));
}

/** Adds the versions that only `kept` has, and gives the storage version of `sources` its conversion to them. */
function addLaterVersions(
  sources: readonly VersionSource[],
  kept: readonly VersionSource[],
  occupied: readonly string[],
): VersionSource[] {
  const linked = sources.map((source) => {
    const link = source.storage ? findVersion(kept, source.name) : undefined;
    if (link === undefined) return source;
    // A definition with one version has only a schema. What else its values.yaml said is known from the revision.
    const chartDefaults = source.chartDefaults ?? link.chartDefaults;
    return { ...source, storage: false, chartDefaults, conversion: link.conversion, locate: link.locate };
  });
  const added = kept
    .filter(({ name }) => findVersion(sources, name) === undefined)
    .map((source) => ({ ...source, served: source.served && occupied.includes(source.name), legacyDefault: false }));
  return [...linked, ...added];
}

function findVersion(sources: readonly VersionSource[], name: string | undefined): VersionSource | undefined {
  return sources.find((source) => source.name === name);
}
