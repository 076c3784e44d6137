// Which revision a definition is, and how its earlier ones converted. Both are worked out once for each object.

import type { Converter } from "../conversion/types.js";
import { unlessRefused } from "../errors/errors.js";
import { parseDefinition } from "./definition.js";
import { restoreRevision, type Revision, revisionNameOf } from "./revisions.js";
import type { Definition } from "./types.js";

const names = new WeakMap<Definition["object"], string>();
const converters = new WeakMap<Revision, Converter | undefined>();

/** The name of the revision that is in service. */
export function revisionOf({ object }: Definition): string {
  const name = names.get(object) ?? revisionNameOf(object);
  names.set(object, name);
  return name;
}

/** How an earlier revision of the kind converted. Nothing if it has been deleted, or no longer compiles. */
export function converterOfRevision(definition: Definition, name: string): Converter | undefined {
  const revision = definition.revisions?.find((kept) => kept.name === name);
  if (revision === undefined) return undefined;
  if (!converters.has(revision)) {
    const object = restoreRevision({ metadata: { name: revision.definition } }, revision);
    converters.set(revision, unlessRefused(() => parseDefinition(object))?.converter);
  }
  return converters.get(revision);
}
