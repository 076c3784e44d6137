import type { VersionSource } from "../conversion/types.js";
import { definitionVersions } from "./definition.js";
import { restoreRevision, type Revision } from "./revisions.js";

export interface KeptVersions {
  /** One tree, whose root is the newest version of all. The versions that were added are not served. */
  sources: VersionSource[];
  /** The names of the revisions that they come from. Empty unless the kind has been rolled back. */
  revisions: string[];
}

/**
 * Adds to a definition's versions the later ones that a rollback took away. A version that a definition dropped on
 * its way forward is retired, and stays out.
 */
export function withKeptVersions(declared: readonly VersionSource[], revisions: readonly Revision[]): KeptVersions {
  let sources = withExplicitTargets(declared).map((source) => ({
    ...source,
    legacyDefault: source.legacyDefault || declared.length === 1,
  }));
  const used: string[] = [];
  const candidates = revisions.map((revision) => ({ name: revision.name, versions: versionsOf(revision) }));
  for (;;) {
    const next = candidates.find(({ versions }) => leadsBeyond(versions, sources));
    if (next === undefined) return { sources, revisions: used };
    sources = graft(sources, next.versions);
    used.push(next.name);
  }
}

function versionsOf(revision: Revision): VersionSource[] {
  if (revision.application.versions === undefined) return [];
  return withExplicitTargets(definitionVersions(restoreRevision({ metadata: { name: revision.name } }, revision)));
}

/** The default target is the storage version, which is about to be another. */
function withExplicitTargets(sources: readonly VersionSource[]): VersionSource[] {
  const root = sources.find(({ storage }) => storage)?.name;
  return sources.map((source) => {
    if (source.storage) return source;
    return { ...source, conversion: { ...source.conversion, target: source.conversion.target ?? root } };
  });
}

/** Whether `kept` converts the root of `sources` onward, through nothing but versions that `sources` lacks. */
function leadsBeyond(kept: readonly VersionSource[], sources: readonly VersionSource[]): boolean {
  const chain = new Set<string>();
  const targetOf = (name?: string): string | undefined => findVersion(kept, name)?.conversion.target;
  let name = targetOf(sources.find(({ storage }) => storage)?.name);
  for (; name !== undefined && !chain.has(name); name = targetOf(name)) chain.add(name);
  return chain.size > 0 && name === undefined && sources.every((source) => !chain.has(source.name));
}

function graft(sources: readonly VersionSource[], kept: readonly VersionSource[]): VersionSource[] {
  const linked = sources.map((source) => {
    const link = source.storage ? findVersion(kept, source.name) : undefined;
    return link ? { ...source, storage: false, conversion: link.conversion, locate: link.locate } : source;
  });
  const added = kept.filter(({ name }) => findVersion(sources, name) === undefined);
  return [...linked, ...added.map((source) => ({ ...source, served: false, legacyDefault: false }))];
}

function findVersion(sources: readonly VersionSource[], name: string | undefined): VersionSource | undefined {
  return sources.find((source) => source.name === name);
}
