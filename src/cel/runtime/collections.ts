import { fail } from "../errors.js";
import { equals, Instance, numberIn, typeNameOf, type Datum } from "./value.js";

/** Joining lists costs one unit whatever their size, so the cost budget alone does not bound them. */
const MAX_LIST_SIZE = 10_000_000;

/** A list is lazy: its items are made when they are read. */
export class List extends Instance {
  readonly typeName = "list";
  /** Whether it comes from a variable. Such a list or map is never a zero value, even when empty. */
  readonly isData: boolean = false;

  constructor(
    override readonly size: number,
    readonly at: (index: number) => Datum,
  ) {
    super();
    if (size > MAX_LIST_SIZE) fail(`a list may not have more than ${MAX_LIST_SIZE} items`);
  }

  static of(items: readonly Datum[]): List {
    return new List(items.length, (index) => items[index] ?? null);
  }

  items(): Datum[] {
    return Array.from({ length: this.size }, (_, index) => this.at(index));
  }

  every(test: (item: Datum, index: number) => boolean): boolean {
    for (let index = 0; index < this.size; index++) if (!test(this.at(index), index)) return false;
    return true;
  }

  includes(value: Datum): boolean {
    return !this.every((item) => !equals(value, item));
  }

  concat(other: List): List {
    if (this.size === 0) return other;
    return new List(this.size + other.size, (index) =>
      index < this.size ? this.at(index) : other.at(index - this.size),
    );
  }

  equals(other: Datum): boolean {
    return other instanceof List && other.size === this.size && this.every((item, i) => equals(item, other.at(i)));
  }
}

/** A map, or an object. */
export abstract class CelMap extends Instance {
  readonly typeName = "map";
  readonly isData: boolean = false;
  abstract keys(): Datum[];
  abstract find(key: Datum): Datum | undefined;

  has(key: Datum): boolean {
    return this.find(key) !== undefined;
  }

  get(key: Datum): Datum {
    const value = this.find(key);
    return value === undefined ? fail(`no such key: ${describeKey(key)}`) : value;
  }

  equals(other: Datum): boolean {
    if (!(other instanceof CelMap) || other.size !== this.size) return false;
    return this.keys().every((key) => other.has(key) && equals(this.get(key), other.get(key)));
  }
}

export function describeKey(key: Datum): string {
  return typeof key === "string" || typeof key === "boolean" ? String(key) : String(numberIn(key) ?? typeNameOf(key));
}

/** A map that an expression made. Of two entries with one key, the later stays. */
export class BuiltMap extends CelMap {
  override readonly size: number;
  readonly #entries: Map<Datum, readonly [Datum, Datum]>;

  constructor(entries: readonly (readonly [Datum, Datum])[]) {
    super();
    this.#entries = new Map(entries.map((entry) => [identityOf(entry[0]), entry]));
    this.size = this.#entries.size;
  }

  keys(): Datum[] {
    return Array.from(this.#entries.values(), ([key]) => key);
  }

  find(key: Datum): Datum | undefined {
    const identity = identityOf(key);
    if (typeof identity !== "object") return this.#entries.get(identity)?.[1];
    return [...this.#entries.values()].find(([candidate]) => equals(key, candidate))?.[1];
  }
}

/** What a key is filed under: 1, 1u and 1.0 are one key. */
export function identityOf(key: Datum): Datum {
  const number = numberIn(key);
  return typeof number === "number" && Number.isInteger(number) ? BigInt(number) : (number ?? key);
}
