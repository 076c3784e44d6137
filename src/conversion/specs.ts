import { copyIds } from "../values/item-ids.js";
import type { Path } from "../values/path.js";
import { clone, isEqual, type Values } from "../values/value.js";
import { applyPatch } from "./edits/apply-patch.js";
import type { Edit } from "./edits/edit.js";
import { makePatch } from "./edits/make-patch.js";
import { madeUpTest } from "./edits/numbered-names.js";
import { digest } from "./edits/patch.js";
import { mapKeysIn, withoutReservedKeys } from "./fields.js";
import { followEdit, type AmbiguousList } from "./identity/follow-edit.js";
import { hasOwnIds, identifyItems } from "./identity/identify.js";
import { keyFieldsOf } from "./identity/key-fields.js";
import { editedPlaces, editInward, editOutward, type Link, reconcile } from "./link.js";
import type { Overlay, Overlays } from "./preserved.js";
import { unlessConversionFails } from "./step.js";
import type { Version } from "./types.js";
import { moveUnknownKeys, withUnknownKeysOf, normalizeKeepingUnknown, type VersionValues } from "./unknown-keys.js";
import type { VersionTree } from "./version-tree.js";

/** An application as it is stored: values in the shape of one version, and what those cannot express. */
export interface StoredSpec {
  version: Version;
  values: Values;
  overlays: Overlays;
}

/**
 * One application's spec in each version. A version's spec is the projection of its neighbour's on the way to the
 * stored version, with its own overlay on top. A write changes the specs and a migration changes which one is stored,
 * and either way the overlays are then worked out anew as the differences. That is why a read gives what was written.
 *
 * Say v1 is stored and lacks v1alpha1's `users.*.password`. The spec of v1alpha1 is then the v1 values converted back,
 * which have no passwords, and an overlay that adds them.
 */
export class Specs {
  /** The lists in which something was kept aside for an item that can no longer be told from the others. */
  readonly unplaced: { version: Version; path: Path }[] = [];
  readonly #tree: VersionTree;
  readonly #storedVersion: Version;
  readonly #overlays: Overlays;
  readonly #byVersion: Map<Version, VersionValues>;
  /** The versions that may differ from their projections. */
  readonly #distinct: Set<Version>;
  readonly #projections: Projections;

  private constructor(origin: Origin, byVersion: Map<Version, VersionValues>, overlays: Overlays = new Map()) {
    this.#tree = origin.tree;
    this.#storedVersion = origin.storedVersion;
    this.#projections = origin.projections;
    this.#byVersion = byVersion;
    this.#overlays = overlays;
    // The overlay of a version that has been retired goes here.
    const isDistinct = (version: Version): boolean => byVersion.has(version) || overlays.has(version.name);
    this.#distinct = new Set(this.#tree.versions.filter(isDistinct));
  }

  /** Specs can be edited only if they track their items, which a read has no need to pay for. */
  static open(tree: VersionTree, { version, values, overlays }: StoredSpec, { tracksItems = false } = {}): Specs {
    const stored = withoutReservedKeys(values);
    // kube-apiserver has pruned and defaulted nearly every object of a CRD, and then no copy is needed.
    const isUsableAsIs = !tree.isChart && !tracksItems && version.compiled.isNormalized(stored);
    const spec = isUsableAsIs
      ? withUnknownKeysOf(undefined, version, stored)
      : normalizeKeepingUnknown(version, stored);
    if (tracksItems) copyIds(identifyItems(spec.known, version.compiled.root), spec.whole);
    return new Specs(
      { tree, storedVersion: version, projections: new WeakMap() },
      new Map([[version, spec]]),
      overlays,
    );
  }

  /** A new application, from what `completeSpec` gave. */
  static create(tree: VersionTree, version: Version, spec: Values): Specs {
    const identified = withUnknownKeysOf(undefined, version, identifyItems(spec, version.compiled.root));
    return new Specs({ tree, storedVersion: version, projections: new WeakMap() }, new Map([[version, identified]]));
  }

  /** The spec that a version's clients see. */
  get(version: Version): Values {
    return this.#valuesOf(version).known;
  }

  getIfConvertible(version: Version): Values | undefined {
    return unlessConversionFails(() => this.get(version));
  }

  /** The spec with the stored keys that its schema lacks. */
  whole(version: Version): Values {
    return this.#valuesOf(version).whole;
  }

  /** The application after a client of `version` has written what `completeSpec` gave. */
  edit(version: Version, after: Values): { specs: Specs; ambiguousLists: AmbiguousList[] } {
    if (isEqual(after, this.get(version))) return { specs: this, ambiguousLists: [] };
    const before = this.#identified(version);
    const ambiguousLists = followEdit(before, after, version.compiled.root, keyFieldsOf(this.#tree, version));
    return { specs: this.#edit(version, { before, after }), ambiguousLists };
  }

  /** The application after an edit that changes no value, but only which item is which. */
  withItemsRenamed(version: Version, rename: (spec: Values) => void): Specs {
    const before = this.#identified(version);
    const after = copyWithIds(before);
    rename(after);
    return this.#edit(version, { before, after });
  }

  /** A spec in which each item has an id of its own, also one that an overlay or a template has added. */
  #identified(version: Version): Values {
    const spec = this.get(version);
    const { root } = version.compiled;
    return hasOwnIds(spec, root) ? spec : identifyItems(copyWithIds(spec), root);
  }

  #edit(version: Version, written: Edit<Values>): Specs {
    const byVersion = new Map([[version, withUnknownKeysOf(this.#valuesOf(version), version, written.after)]]);
    // Inwards: each version on the way to the stored one takes the edit of the one before it.
    let edit = written;
    for (const link of this.#links(version, this.#storedVersion)) {
      const before = this.get(link.inner);
      edit = { before, after: editInward(link, before, edit) };
      byVersion.set(link.inner, withUnknownKeysOf(this.#valuesOf(link.inner), link.inner, edit.after));
    }

    // Outwards: the other versions that hold something of their own take it from there.
    const others = [...this.#distinct].filter((other) => !byVersion.has(other));
    const edited = others.length > 0 ? editedPlaces(version, written) : new Set<string>();
    for (const link of others.flatMap((other) => this.#links(other, this.#storedVersion).reverse())) {
      const after = byVersion.get(link.inner)?.known;
      if (byVersion.has(link.outer) || after === undefined) continue;
      const before = link.inner === version ? written.before : this.get(link.inner);
      const outer = editOutward(link, this.get(link.outer), { before, after }, edited);
      byVersion.set(link.outer, withUnknownKeysOf(this.#valuesOf(link.outer), link.outer, outer));
    }
    return new Specs(
      { tree: this.#tree, storedVersion: this.#storedVersion, projections: this.#projections },
      byVersion,
    );
  }

  /** What to store, if the values are to be in `version`. They are the whole spec, not yet a chart's overrides. */
  storeAs(version: Version): StoredSpec {
    const wholes = new Map<Version, Values>();
    if (version !== this.#storedVersion) {
      const moved = moveUnknownKeys(this.#valuesOf(this.#storedVersion), this.#valuesOf(version));
      wholes.set(this.#storedVersion, moved.source).set(version, moved.target);
    }
    const whole = (of: Version): Values => wholes.get(of) ?? this.whole(of);

    const differing = new Set([...this.#distinct, ...this.#tree.route(this.#storedVersion, version)]);
    const overlays = new Map<string, Overlay>();
    for (const other of this.#tree.versions.filter((each) => each !== version && differing.has(each))) {
      const link = this.#link(other, version);
      const inner = this.get(link.inner);
      const projection = link.outward(inner);
      if (isEqual(projection, whole(other))) continue;
      let keys: Set<string> | undefined;
      const isKey = (text: string): boolean => {
        keys ??= mapKeysIn(inner, link.inner.compiled.root);
        return keys.has(text);
      };
      const patch = makePatch(projection, whole(other), other.compiled.root, { isKey, isMadeUp: madeUpTest([inner]) });
      overlays.set(other.name, { of: digest(projection), keys: patch.keys });
    }
    return { version, values: whole(version), overlays };
  }

  #valuesOf(version: Version): VersionValues {
    const values = this.#byVersion.get(version) ?? this.#derive(version);
    this.#byVersion.set(version, values);
    return values;
  }

  #derive(version: Version): VersionValues {
    const link = this.#link(version, this.#storedVersion);
    const inner = this.get(link.inner);
    const projection = link.outward(inner);
    const overlay = this.#overlays.get(version.name);
    if (overlay === undefined) return withUnknownKeysOf(undefined, version, projection);

    const onUnplaced = (path: Path): void => void this.unplaced.push({ version, path });
    const patched = applyPatch(projection, overlay, version.compiled.root, { onUnplaced });
    const spec = normalizeKeepingUnknown(version, withoutReservedKeys(patched));
    if (overlay.of === digest(projection)) return spec;
    // Another digest means that someone has written the values without us.
    return withUnknownKeysOf(spec, version, reconcile(link, spec.known, inner).values);
  }

  #links(from: Version, to: Version): Link[] {
    return this.#tree.route(from, to).map((outer) => this.#link(outer, to));
  }

  #link(outer: Version, storedVersion: Version): Link {
    const inner = this.#tree.toward(outer, storedVersion);
    return {
      outer,
      inner,
      inward: (values) => this.#project(values, outer, inner),
      outward: (values) => this.#project(values, inner, outer),
      indexedLists: this.#tree.step(outer, inner).indexedLists,
    };
  }

  #project(values: Values, from: Version, to: Version): Values {
    const known = this.#projections.get(values) ?? new Map<Version, Values>();
    const projection = known.get(to) ?? this.#tree.projectSpec(values, from, to);
    this.#projections.set(values, known.set(to, projection));
    return projection;
  }
}

function copyWithIds(values: Values): Values {
  const copy = clone(values);
  copyIds(values, copy);
  return copy;
}

/** One read or write asks for the same projection several times. Nothing is kept beyond it. */
type Projections = WeakMap<Values, Map<Version, Values>>;

interface Origin {
  tree: VersionTree;
  storedVersion: Version;
  projections: Projections;
}
