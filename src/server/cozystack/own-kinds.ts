import { CatalogState } from "../../definitions/catalog-state.js";
import type { Catalog, Definition } from "../../definitions/types.js";
import { type Informer, startInformer } from "../../kube/informer.js";
import { KIND_LABEL } from "../../releases/identity.js";
import type { ReleaseStore } from "../../releases/store.js";
import { listAt, stringAt } from "../../values/path.js";
import type { Values } from "../../values/value.js";
import { APPLICATION_RELEASES, hasLaterStamp, hasPreservedData } from "./stored-releases.js";

/**
 * How long a kind stays ours after the last reason has gone. Cozystack's server reads from a cache, so just after
 * a rollback it may still see a release's later version, and the fence would not stop an update built on that.
 */
const HAND_BACK_DELAY_MS = 3000;

interface OwnKindsOptions {
  /** Every definition of the cluster. */
  catalog: Catalog;
  store: ReleaseStore;
  onError: (error: unknown) => void;
  signal: AbortSignal;
}

/**
 * The kinds that we serve ourselves beside Cozystack: those that declare several versions, and those with a release
 * that its server would misread or damage, as after a rollback. It is not loaded until the releases have been listed.
 */
export class OwnKinds extends CatalogState {
  readonly #all: Catalog;
  /** The kind of each release that only we can serve. */
  readonly #releases: Informer<string>;
  /** How many of those each kind has. */
  readonly #counts = new Map<string, number>();
  /** The kinds that are ours now. One that is about to be handed back has a timer. */
  readonly #kinds = new Map<string, NodeJS.Timeout | undefined>();

  constructor({ catalog, store, onError, signal }: OwnKindsOptions) {
    super();
    this.#all = catalog;
    this.#releases = startInformer({
      source: store,
      query: APPLICATION_RELEASES,
      keep: kindIfOnlyOurs,
      onChange: (_, current, previous) => this.#count(current, previous),
      onError,
      signal,
    });
    catalog.onChange(() => this.#update());
    void this.#releases.synced.then(() => this.#update());
  }

  /** Whether any release needs us, so that Cozystack's server must not have the API. */
  get hasOwnReleases(): boolean {
    return this.#releases.items.size > 0;
  }

  /** Whether the resource of this name, such as `postgreses`, is ours. */
  includes(plural: string): boolean {
    const isNamed = (kind: { plural: string }): boolean => kind.plural === plural;
    return this.definitions().some(isNamed) || this.broken().some(isNamed);
  }

  #count(current: string | undefined, previous: string | undefined): void {
    if (current === previous) return;
    if (current !== undefined) this.#counts.set(current, (this.#counts.get(current) ?? 0) + 1);
    if (previous !== undefined) this.#counts.set(previous, (this.#counts.get(previous) ?? 0) - 1);
    // During the first list, the counts are not complete yet.
    if (this.isLoaded) this.#update();
  }

  #update(): void {
    if (!this.#all.isLoaded || !this.#releases.isSynced) return;
    const needed = new Set(this.#all.definitions().flatMap((one) => (declaresVersions(one) ? [one.kind] : [])));
    for (const [kind, count] of this.#counts) if (count > 0) needed.add(kind);

    for (const kind of needed) {
      clearTimeout(this.#kinds.get(kind));
      this.#kinds.set(kind, undefined);
    }
    for (const [kind, timer] of this.#kinds) {
      if (needed.has(kind) || timer !== undefined) continue;
      this.#kinds.set(kind, setTimeout(() => this.#handBack(kind), HAND_BACK_DELAY_MS).unref());
    }
    const isOurs = ({ kind }: { kind: string }): boolean => this.#kinds.has(kind);
    this.replace(this.#all.definitions().filter(isOurs), this.#all.broken().filter(isOurs));
  }

  #handBack(kind: string): void {
    this.#kinds.delete(kind);
    this.#update();
  }
}

function declaresVersions({ object }: Definition): boolean {
  return listAt(object, "spec", "application", "versions").length > 1;
}

function kindIfOnlyOurs(release: Values): string | undefined {
  if (!hasLaterStamp(release) && !hasPreservedData(release)) return undefined;
  return stringAt(release, "metadata", "labels", KIND_LABEL);
}
