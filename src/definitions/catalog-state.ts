import { isDeepStrictEqual } from "node:util";
import type { BrokenKind, Catalog, Definition } from "./types.js";

/** A catalog that holds whatever it was last given. The cluster's catalog and the folders' both fill one. */
export class CatalogState implements Catalog {
  isLoaded = false;
  #definitions: readonly Definition[] = [];
  #broken: readonly BrokenKind[] = [];
  readonly #listeners = new Set<() => void>();

  definitions(): readonly Definition[] {
    return this.#definitions;
  }

  broken(): readonly BrokenKind[] {
    return this.#broken;
  }

  onChange(listener: () => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  /** Tells the listeners, unless nothing has changed. */
  replace(definitions: readonly Definition[], broken: readonly BrokenKind[] = []): void {
    const isSame =
      this.isLoaded &&
      definitions.length === this.#definitions.length &&
      definitions.every((definition, index) => definition === this.#definitions[index]) &&
      isDeepStrictEqual(broken, this.#broken);
    if (isSame) return;
    this.#definitions = definitions;
    this.#broken = broken;
    this.isLoaded = true;
    for (const listener of [...this.#listeners]) listener();
  }
}

/** Why two definitions cannot both be served, if they cannot. */
export function clashOf(one: KindNames, other: KindNames): string | undefined {
  const field = (["kind", "plural"] as const).find((name) => one[name] === other[name]);
  return field && `the ${field} ${one[field]} already belongs to ${other.name}`;
}

export type KindNames = Pick<Definition, "name" | "kind" | "plural">;
