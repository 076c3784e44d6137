// Carries item ids through a template, which says nothing about where its items come from. What it writes during one
// turn of a `range` comes from the item of that turn:
//
//   {{- range $name, $user := .users }}     users.amy has the id 7,
//   - login: {{ $name }}                    so the item that is written for her gets the id 7.
//   {{- end }}
//
// The same holds for a map that a function makes during the turn, as in `append $list (dict "login" $name)`.

import { collectIds, idsOf, type ItemId, type ItemIds, withIdsOf } from "../../values/item-ids.js";

/** One turn of a `range`. */
export interface Iteration {
  readonly id: ItemId | undefined;
  /** How many other ranges it is inside. */
  readonly depth: number;
}

const isObject = (value: unknown): value is object => typeof value === "object" && value !== null;

/** The ids within one rendering. */
export class Lineage {
  iteration: Iteration | undefined;
  /** The items of the input that are maps or lists, and their copies. `reverse` or `concat` may put them anywhere. */
  readonly #inputItems = new Map<unknown, ItemId>();
  readonly #madeItems = new Map<unknown, ItemId>();

  constructor(input: object) {
    this.#register(input);
  }

  #register(collection: object): void {
    const ids = idsOf(collection);
    for (const [key, item] of Object.entries(collection) as [string, unknown][]) {
      if (!isObject(item)) continue;
      const id = ids?.get(Array.isArray(collection) ? Number(key) : key);
      if (id !== undefined) this.#inputItems.set(item, id);
      this.#register(item);
    }
  }

  /**
   * Starts a turn. In a collection that the template built, such as `keys .users` or a map of groups, an item that is
   * not one of the input is known by its key or its text.
   */
  enter(turn: { collection: unknown; place: unknown; item: unknown }, outer: Iteration | undefined): void {
    const { collection, place, item } = turn;
    let id: ItemId | undefined;
    if (isObject(collection) && (typeof place === "string" || typeof place === "number")) {
      const name = typeof place === "string" ? place : item;
      id = idsOf(collection)?.get(place) ?? this.#inputItems.get(item);
      id ??= typeof name === "string" ? JSON.stringify([outer?.id, name]) : this.#madeItems.get(item);
    }
    this.iteration = { id, depth: (outer?.depth ?? 0) + 1 };
  }

  madeInIteration(map: object): void {
    const id = this.iteration?.id;
    if (id !== undefined && !this.#madeItems.has(map)) this.#madeItems.set(map, id);
  }

  copied(original: object, copy: object): void {
    withIdsOf(original, copy);
    for (const items of [this.#inputItems, this.#madeItems]) {
      const id = items.get(original);
      if (id !== undefined) items.set(copy, id);
    }
  }

  /** The ids for a list of the items that stand at some places of another. */
  idsOfList(list: readonly unknown[], places: readonly number[]): ItemIds {
    const ids = idsOf(list);
    const idAt = (place: number): ItemId | undefined =>
      ids?.get(place) ?? this.#inputItems.get(list[place]) ?? this.#madeItems.get(list[place]);
    return collectIds(places.map((place, index) => [index, idAt(place)]));
  }

  /** An entry that was made in a turn may be a group that later turns added to, so it goes by its key alone. */
  idsOfMap(map: object): ItemIds {
    return idsOf(map) ?? collectIds(Object.entries(map).map(([key, entry]) => [key, this.#inputItems.get(entry)]));
  }
}

/** The items of the output that are being built, one inside another. */
export class OpenItems {
  readonly #open: { iteration: Iteration | undefined; inner: Iteration[] }[] = [];

  open(): void {
    this.#open.push({ iteration: undefined, inner: [] });
  }

  /** Notes a datum of the innermost item. One from a deeper turn, as in a string that a `range` joins, says less. */
  use(iteration: Iteration | undefined): void {
    const item = this.#open.at(-1);
    if (item === undefined || iteration === undefined) return;
    if (iteration.depth < (item.iteration?.depth ?? Infinity)) item.iteration = iteration;
  }

  /**
   * Ends the innermost item, and gives its id. A group that is written during the turn of its first member has none:
   * it is still the same group when that member goes.
   */
  close(): ItemId | undefined {
    const { iteration, inner = [] } = this.#open.pop() ?? {};
    if (iteration === undefined) return undefined;
    this.#open.at(-1)?.inner.push(iteration);
    return inner.some((member) => member !== iteration && member.id === iteration.id) ? undefined : iteration.id;
  }
}
