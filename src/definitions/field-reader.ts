import { CozyschemaError, type Location } from "../errors/errors.js";
import { formatPath, mapAt, type Path, valueAt } from "../values/path.js";
import { didYouMean } from "../errors/did-you-mean.js";
import { isMap, type Value, type Values } from "../values/value.js";

export type Locate = (path: Path, within?: { line: number; column: number }) => Location;

/** Reads the fields of one map in a document. A field that is null counts as absent; a wrong one is an error there. */
export class FieldReader {
  readonly #document: Value;
  readonly #locate: Locate;
  readonly #path: Path;

  constructor(document: Value, locate: Locate, path: Path = []) {
    this.#document = document;
    this.#locate = locate;
    this.#path = path;
  }

  readonly locate: Locate = (path, within) => this.#locate([...this.#path, ...path], within);

  fail(key: string, problem: string): never {
    const detail = `${formatPath([...this.#path, key])} ${problem}`;
    throw new CozyschemaError("invalid-package", detail, { location: this.locate([key]) });
  }

  /** Refuses other keys, since a mistyped one would silently mean nothing. */
  allowOnly(...known: string[]): this {
    const value = valueAt(this.#document, ...this.#path);
    const unknown = isMap(value) ? Object.keys(value).find((key) => !known.includes(key)) : undefined;
    if (unknown !== undefined) this.fail(unknown, `is not a known field${didYouMean(unknown, known)}`);
    return this;
  }

  /** The value at a key, whatever its type. */
  value(key: string): Value | undefined {
    return valueAt(this.#document, ...this.#path, key) ?? undefined;
  }

  /** The map that is being read. */
  whole(): Values {
    return mapAt(this.#document, ...this.#path) ?? {};
  }

  string(key: string): string | undefined {
    return this.#read(key, "a string", (value) => typeof value === "string");
  }

  requiredString(key: string): string {
    return this.string(key) || this.fail(key, "is required");
  }

  boolean(key: string): boolean | undefined {
    return this.#read(key, "true or false", (value) => typeof value === "boolean");
  }

  map(key: string): Values | undefined {
    return this.#read(key, "a map", isMap);
  }

  /** A reader for the map at a key. One that is absent reads as empty. */
  child(key: string): FieldReader {
    this.map(key);
    return new FieldReader(this.#document, this.#locate, [...this.#path, key]);
  }

  /** A reader for each map in the list at a key. */
  children(key: string): FieldReader[] {
    const list = this.#read(
      key,
      "a list of maps",
      (value): value is Values[] => Array.isArray(value) && value.every(isMap),
    );
    return (list ?? []).map((_, index) => new FieldReader(this.#document, this.#locate, [...this.#path, key, index]));
  }

  #read<T extends Value>(key: string, expected: string, is: (value: Value) => value is T): T | undefined {
    const value = this.value(key);
    if (value === undefined || is(value)) return value;
    return this.fail(key, `must be ${expected}`);
  }
}
