import { isEqual, type Values } from "../values/value.js";
import { applyPatch } from "./edits/apply-patch.js";
import { makePatch } from "./edits/make-patch.js";
import { digest } from "./edits/patch.js";
import { withReplacedItems } from "./edits/replaced-items.js";
import { mapKeysIn, withoutReservedKeys } from "./fields.js";
import { editedPlaces, editInward, editOutward, type Link, reconcile } from "./link.js";
import type { Overlay, Overlays } from "./preserved.js";
import { unlessTemplateFails } from "./step.js";
import type { Version } from "./types.js";
import { moveUnknownKeys, reshape, shape, type Shaped } from "./unknown-keys.js";
import type { VersionTree } from "./version-tree.js";

/** An application as it is stored: values in the shape of one version, its home, and what those cannot express. */
export interface Home {
  version: Version;
  values: Values;
  overlays: Overlays;
}

/**
 * One application as each version sees it. A version's view is the projection of its neighbour's view on the way to
 * home, with its own overlay on top. A write changes the views and a migration changes the home, and either way the
 * overlays are then worked out anew as the differences. That is why a read gives what was written.
 */
export class Views {
  readonly #tree: VersionTree;
  readonly #home: Version;
  readonly #overlays: Overlays;
  readonly #views: Map<Version, Shaped>;
  /** The versions that may differ from their projections. */
  readonly #distinct: Set<Version>;
  readonly #projections: Projections;

  private constructor(origin: Origin, views: Map<Version, Shaped>, overlays: Overlays = new Map()) {
    this.#tree = origin.tree;
    this.#home = origin.home;
    this.#projections = origin.projections;
    this.#views = views;
    this.#overlays = overlays;
    // The overlay of a version that has been retired goes here.
    this.#distinct = new Set(this.#tree.versions.filter((version) => views.has(version) || overlays.has(version.name)));
  }

  static open(tree: VersionTree, { version, values, overlays }: Home): Views {
    const views = new Map([[version, shape(version, withoutReservedKeys(values))]]);
    return new Views({ tree, home: version, projections: new WeakMap() }, views, overlays);
  }

  /** A new application, from a normalized spec. */
  static create(tree: VersionTree, version: Version, spec: Values): Views {
    const views = new Map([[version, reshape(undefined, version, spec)]]);
    return new Views({ tree, home: version, projections: new WeakMap() }, views);
  }

  /** The spec that a version's clients see. */
  spec(version: Version): Values {
    return this.#view(version).known;
  }

  /** The application after a client of `version` has written a normalized spec. */
  edit(version: Version, spec: Values): Views {
    const before = this.spec(version);
    if (isEqual(spec, before)) return this;
    // Another version may not know the keys, and would take an item that replaces another for the same one, edited.
    const overlap = withReplacedItems({ before, after: spec }, version.compiled.root);
    const inTwoSteps = overlap && unlessTemplateFails(() => this.#edit(version, overlap).#edit(version, spec));
    return inTwoSteps ?? this.#edit(version, spec);
  }

  #edit(version: Version, spec: Values): Views {
    const views = new Map([[version, reshape(this.#view(version), version, spec)]]);
    let after = spec;
    for (const link of this.#links(version, this.#home)) {
      after = editInward(link, this.spec(link.inner), { before: this.spec(link.outer), after });
      views.set(link.inner, reshape(this.#view(link.inner), link.inner, after));
    }

    const others = [...this.#distinct].filter((other) => !views.has(other));
    const edited =
      others.length > 0 ? editedPlaces(version, { before: this.spec(version), after: spec }) : new Set<string>();
    for (const link of others.flatMap((other) => this.#links(other, this.#home).reverse())) {
      const inner = views.get(link.inner)?.known;
      if (views.has(link.outer) || inner === undefined) continue;
      const outer = editOutward(link, this.spec(link.outer), { before: this.spec(link.inner), after: inner }, edited);
      views.set(link.outer, reshape(this.#view(link.outer), link.outer, outer));
    }
    return new Views({ tree: this.#tree, home: this.#home, projections: this.#projections }, views);
  }

  /** What to store, with `version` as the home. */
  storeAs(version: Version): Home {
    const wholes = new Map<Version, Values>();
    if (version !== this.#home) {
      const moved = moveUnknownKeys(this.#view(this.#home), this.#view(version));
      wholes.set(this.#home, moved.source).set(version, moved.target);
    }
    const whole = (of: Version): Values => wholes.get(of) ?? this.#view(of).whole;

    const differing = new Set([...this.#distinct, ...this.#tree.route(this.#home, version)]);
    const overlays = new Map<string, Overlay>();
    for (const other of this.#tree.versions.filter((each) => each !== version && differing.has(each))) {
      const link = this.#link(other, version);
      const projection = link.outward(this.spec(link.inner));
      if (isEqual(projection, whole(other))) continue;
      let keys: Set<string> | undefined;
      const isKey = (text: string): boolean =>
        (keys ??= mapKeysIn(this.spec(link.inner), link.inner.compiled.root)).has(text);
      const patch = makePatch(projection, whole(other), other.compiled.root, isKey);
      overlays.set(other.name, { of: digest(projection), ...patch });
    }
    return { version, values: whole(version), overlays };
  }

  #view(version: Version): Shaped {
    let view = this.#views.get(version);
    if (view === undefined) this.#views.set(version, (view = this.#derive(version)));
    return view;
  }

  #derive(version: Version): Shaped {
    const link = this.#link(version, this.#home);
    const inner = this.spec(link.inner);
    const projection = link.outward(inner);
    const overlay = this.#overlays.get(version.name);
    if (overlay === undefined) return reshape(undefined, version, projection);

    const view = shape(version, withoutReservedKeys(applyPatch(projection, overlay, version.compiled.root)));
    // Another digest means that someone has written the values without us.
    return overlay.of === digest(projection) ? view : reshape(view, version, reconcile(link, view.known, inner).values);
  }

  #links(from: Version, to: Version): Link[] {
    return this.#tree.route(from, to).map((outer) => this.#link(outer, to));
  }

  #link(outer: Version, home: Version): Link {
    const inner = this.#tree.toward(outer, home);
    return {
      outer,
      inner,
      inward: (values) => this.#project(values, outer, inner),
      outward: (values) => this.#project(values, inner, outer),
    };
  }

  #project(values: Values, from: Version, to: Version): Values {
    const known = this.#projections.get(values) ?? new Map<Version, Values>();
    const projection = known.get(to) ?? this.#tree.project(values, from, to);
    this.#projections.set(values, known.set(to, projection));
    return projection;
  }
}

/** One read or write asks for the same projection several times. Nothing is kept beyond it. */
type Projections = WeakMap<Values, Map<Version, Values>>;

interface Origin {
  tree: VersionTree;
  home: Version;
  projections: Projections;
}
