import { bytesOf, textOfBytes } from "../../host/index.js";
import { canonicalJson } from "../../values/json.js";
import { valueAt } from "../../values/path.js";
import { getOwn, isEqual, isMap, type Value, type Values } from "../../values/value.js";
import { parseSpokenDuration } from "../../go/string-formats.js";
import { fail } from "../errors.js";
import { identityOf, List, CelMap } from "../runtime/collections.js";
import { Duration, parseDate, parseTimestamp, Timestamp } from "../runtime/time.js";
import { equals, Instance, MAX_INT, MIN_INT, type Datum } from "../runtime/value.js";
import type { Declaration } from "./declaration.js";
import { escapeName, unescapeName } from "./names.js";

/**
 * JSON data as a CEL value. Its parts are converted when they are read, so a wrong one fails only what reads it. See
 * `UnstructuredToVal` in https://github.com/kubernetes/apiserver/blob/v0.34.0/pkg/cel/common/valuesunstructured.go,
 * which also has the quirks of the comparisons below.
 */
export function fromJson(value: Value, declaration: Declaration | undefined): Datum {
  if (declaration === undefined || declaration.form === "any") return new Undeclared(value);
  const { form } = declaration;
  if (value === null)
    return declaration.nullable ? null : fail("invalid data, got null for schema with nullable=false");
  if (typeof value === "string") {
    if (form === "string" || form === "int-or-string") return value;
    if (form === "byte" || form === "date" || form === "date-time" || form === "duration") {
      return STRING_READERS[form](value) ?? fail(`Invalid ${form} formatted string ${value}`);
    }
  } else if (typeof value === "boolean") {
    if (form === "boolean") return value;
  } else if (Array.isArray(value)) {
    if (form === "list") return listFromJson(value, declaration);
  } else if (isMap(value)) {
    if (form === "object" || form === "map") return new JsonMap(value, declaration);
  } else if (form === "number") {
    return Number(value);
  } else if (form === "integer" || form === "int-or-string") {
    if (Number.isInteger(Number(value)) && value >= MIN_INT && value <= MAX_INT) return BigInt(value);
  }
  return fail(`invalid data, expected ${form}`);
}

/** Data without a schema, which can only be compared. */
class Undeclared extends Instance {
  readonly typeName = "unknown";

  constructor(readonly data: Value) {
    super();
  }

  equals(other: Datum): boolean {
    return other instanceof Undeclared && isEqual(this.data, other.data);
  }
}

class JsonMap extends CelMap {
  override readonly isData = true;
  override readonly size: number;
  readonly #keys: string[];
  /** Keeps a loop that reads one large part again and again linear. */
  #parts: Map<string, Datum> | undefined;

  constructor(
    readonly data: Values,
    private readonly declaration: Declaration,
  ) {
    super();
    this.#keys = Object.keys(data);
    this.size = this.#keys.length;
  }

  keys(): Datum[] {
    const { properties } = this.declaration;
    if (properties === undefined) return this.#keys;
    return this.#keys.filter((key) => properties.has(key)).map((key) => escapeName(key) ?? key);
  }

  /** A property that is null counts as absent; a map's value does not. */
  find(name: Datum): Datum | undefined {
    if (typeof name !== "string") return undefined;
    const { properties } = this.declaration;
    if (properties === undefined) return this.#part(name);
    const key = unescapeName(name);
    return properties.has(key) && getOwn(this.data, key) !== null ? this.#part(key) : undefined;
  }

  #part(key: string): Datum | undefined {
    const known = this.#parts?.get(key);
    if (known !== undefined) return known;
    const value = getOwn(this.data, key);
    if (value === undefined) return undefined;
    const part = fromJson(value, this.declaration.properties?.get(key) ?? this.declaration.element);
    if (typeof part === "object") (this.#parts ??= new Map()).set(key, part);
    return part;
  }

  fingerprint(): string {
    const entries = this.#keys.map((key) => `${JSON.stringify(key)}:${fingerprintOf(this.#part(key) ?? null)}`);
    return `{${entries.sort().join()}}`;
  }

  override equals(other: Datum): boolean {
    if (!(other instanceof JsonMap)) return super.equals(other);
    if (other.size !== this.size) return false;
    return this.#keys.every((key) => {
      const mine = this.#part(key);
      const theirs = other.#part(key);
      if (mine !== undefined && theirs !== undefined) return equals(mine, theirs);
      return this.declaration.keepsQuirks === true && this.declaration.properties?.has(key) === false;
    });
  }
}

class JsonList extends List {
  override readonly isData = true;
}

function listFromJson(data: readonly Value[], declaration: Declaration): List {
  const { element, identifiedBy, keepsQuirks } = declaration;
  const items: Datum[] = [];
  const at = (index: number): Datum => (items[index] ??= fromJson(data[index] ?? null, element));
  if (identifiedBy === undefined) return new JsonList(data.length, at);
  if (!keepsQuirks) return new UnorderedList(data.length, at, identifiedBy);
  const keys = identifiedBy.map((key) => escapeName(key) ?? key);
  const isLost = identifiedBy.length === 0 && data.some((item) => isLostInSet(item, element));
  return isLost ? new LostSet(data.length, at, keys) : new UnorderedList(data.length, at, keys);
}

/**
 * kube-apiserver files the items of a set under their JSON, and looks them up by their CEL value. So it never finds an
 * item for which the two differ, such as a duration, or a whole number in a set of doubles.
 */
function isLostInSet(item: Value, element: Declaration | undefined): boolean {
  if (typeof item === "string") return element !== undefined && element.form in STRING_READERS;
  return element?.form === "number" ? Number.isInteger(Number(item)) : typeof item === "object" && item !== null;
}

/**
 * A text that equal values share, so that comparing two sets is linear, as its price assumes. Everything that is read
 * from a variable has one.
 */
function fingerprintOf(value: Datum): string | undefined {
  if (typeof value === "string") return JSON.stringify(value);
  if (value instanceof JsonMap) return value.fingerprint();
  if (value instanceof Undeclared) return canonicalJson(value.data);
  if (value instanceof Duration || value instanceof Timestamp) return `${value.typeName} ${value.nanoseconds}`;
  if (value instanceof Uint8Array) return `bytes ${textOfBytes(value, "hex")}`;
  if (value instanceof JsonList) {
    const items = value.items().map(fingerprintOf);
    return `[${(value instanceof UnorderedList ? items.sort() : items).join()}]`;
  }
  const scalar = identityOf(value);
  return scalar instanceof Instance ? undefined : String(scalar);
}

/** A list of type `set` or `map`. On the left of `==` it ignores order, and on the left of `+` it merges. */
class UnorderedList extends JsonList {
  constructor(
    size: number,
    at: (index: number) => Datum,
    private readonly identifiedBy: readonly string[],
  ) {
    super(size, at);
  }

  /** An object stands for itself, and must be searched for. */
  #identify(item: Datum): Datum {
    if (this.identifiedBy.length === 0) return fingerprintOf(item) ?? item;
    if (!(item instanceof JsonMap)) return item;
    return canonicalJson(this.identifiedBy.map((key) => valueAt(item.data, key) ?? null));
  }

  #byIdentity(): Map<Datum, Datum> {
    return new Map(this.items().map((item) => [this.#identify(item), item]));
  }

  override equals(other: Datum): boolean {
    if (!(other instanceof List) || other.size !== this.size) return false;
    const mine = this.#byIdentity();
    return other.every((item) => {
      const identity = this.#identify(item);
      const match = mine.get(identity);
      if (match !== undefined) return equals(match, item);
      // A list or map that the rule made has no fingerprint, and may be on either side.
      return (this.identifiedBy.length === 0 || typeof identity === "object") && this.includes(item);
    });
  }

  override concat(other: List): List {
    const merged = this.#byIdentity();
    for (const item of other.items()) {
      const identity = this.#identify(item);
      if (typeof identity !== "object" || !this.includes(item)) merged.set(identity, item);
    }
    const { size, at } = List.of([...merged.values()]);
    return new UnorderedList(size, at, this.identifiedBy);
  }
}

/** A set that kube-apiserver finds equal to nothing, not even itself. */
class LostSet extends UnorderedList {
  override equals(): boolean {
    return false;
  }
}

// The string formats that expressions see as other types.

function readDuration(text: string): Duration | undefined {
  const nanoseconds = parseSpokenDuration(text);
  return nanoseconds === undefined ? undefined : new Duration(nanoseconds);
}

/** The `date-time` format, which may leave out the zone. */
function readDateTime(text: string): Timestamp | undefined {
  return text === "" ? new Timestamp(0n) : (parseTimestamp(text) ?? parseTimestamp(`${text}Z`));
}

/** The `byte` format. Kubernetes decodes it with the URL alphabet, though it validates it with the standard one. */
function readBytes(text: string): Uint8Array | undefined {
  const packed = text.replace(/[\r\n]/g, "");
  return packed.length % 4 === 0 && /^[\w-]*={0,2}$/.test(packed) ? bytesOf(packed, "base64url") : undefined;
}

const STRING_READERS = { duration: readDuration, date: parseDate, "date-time": readDateTime, byte: readBytes };
