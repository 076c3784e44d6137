import { compareFields, type Comparison } from "../../conversion/ownership/compare.js";
import type { Draft, Version } from "../../conversion/types.js";
import { LIST_MAP_KEYS, LIST_TYPE, MAP_TYPE } from "../../schema/keywords.js";
import { buildNode } from "../../schema/node.js";
import type { SchemaNode } from "../../schema/types.js";
import { unlessRefused } from "../../errors/errors.js";
import { mapAt } from "../../values/path.js";
import { filterKeys, isMap, type Values } from "../../values/value.js";
import { METADATA_FIELDS } from "../discovery/openapi-schemas.js";
import { draftOf } from "../resource/releases.js";
import type { WorkScope } from "../types.js";

const { generateName, labels, annotations, finalizers, ownerReferences } = METADATA_FIELDS;

/** The part of the metadata that can have an owner. */
const METADATA = {
  generateName,
  labels,
  annotations,
  finalizers: { ...finalizers, [LIST_TYPE]: "set" },
  ownerReferences: {
    ...ownerReferences,
    [LIST_TYPE]: "map",
    [LIST_MAP_KEYS]: ["uid"],
    items: { type: "object", [MAP_TYPE]: "atomic" },
  },
};
const ROOT = buildNode({ type: "object", properties: { metadata: { type: "object", properties: METADATA } } }, "crd");

/** The schema of what `ownable` gives. */
export function applicationNode(version: Version): SchemaNode {
  return { ...ROOT, properties: new Map([...ROOT.properties, ["spec", version.compiled.root]]) };
}

/** An application without what nobody owns: its type, name, status and so on. */
export function ownable({ metadata, spec }: Values): Values {
  const owned = filterKeys(mapAt(metadata), (key) => Object.hasOwn(METADATA, key));
  return { metadata: owned, ...(spec !== undefined && { spec }) };
}

export function unownedMetadata({ metadata }: Values): Values {
  return filterKeys(mapAt(metadata), (key) => !Object.hasOwn(METADATA, key));
}

/**
 * What can be owned of one state of an application, in any version. A version that it cannot be converted to sees no
 * spec: that is for the write to report, if it matters there.
 */
export class Snapshot {
  readonly #scope: WorkScope;
  readonly #metadata: Values;
  readonly #draft: Draft | undefined;

  private constructor(scope: WorkScope, application: Values, draft: Draft | undefined) {
    this.#scope = scope;
    this.#metadata = mapAt(ownable(application), "metadata") ?? {};
    this.#draft = draft;
  }

  /** The application gives the metadata. If it has no spec, the values are left unread. */
  static of(scope: WorkScope, application: Values, release: Values): Snapshot {
    const open = (): Draft => draftOf(scope, release);
    return new Snapshot(scope, application, application.spec === undefined ? undefined : unlessRefused(open));
  }

  node(version: string): SchemaNode {
    return applicationNode(this.#scope.definition.converter.version(version));
  }

  /** The metadata and the spec, as a client of `version` sees them. */
  application(version: string): Values {
    const spec = unlessRefused(() => this.#draft?.spec(version));
    return { metadata: this.#metadata, ...(spec && { spec }) };
  }

  edit(version: string, application: Values): Snapshot {
    const spec = application.spec ?? {};
    const draft = isMap(spec) ? unlessRefused(() => this.#draft?.edit(version, spec)) : undefined;
    return new Snapshot(this.#scope, application, draft);
  }

  changesTo(later: Snapshot, version: string): Comparison {
    const before = this.application(version);
    const after = later.application(version);
    if (before.spec !== undefined && after.spec !== undefined) return compareFields(before, after, this.node(version));
    return compareFields({ metadata: this.#metadata }, { metadata: later.#metadata }, this.node(version));
  }
}
