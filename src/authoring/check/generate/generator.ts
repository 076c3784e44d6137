import { isReservedKey } from "../../../conversion/fields.js";
import { compileStructuralSchema } from "../../../schema/index.js";
import { UNION, VALIDATIONS } from "../../../schema/keywords.js";
import type { CompiledSchema, SchemaNode } from "../../../schema/types.js";
import { unlessRefused } from "../../../errors/errors.js";
import { canonicalJson } from "../../../values/json.js";
import { listAt, valueAt } from "../../../values/path.js";
import { clone, isMap, setOwn, type Value, type Values } from "../../../values/value.js";
import { scalarCandidates } from "./candidates.js";
import type { Hints } from "./hints.js";
import type { Random } from "./random.js";
import { AWKWARD_STRINGS } from "./strings.js";

const ATTEMPTS = 25;
/** How likely an optional field is to be set. Each value picks one, so that some are sparse and some full. */
const DENSITIES = [0.15, 0.5, 0.8, 0.8, 1];
const SIZES = [0, 1, 1, 1, 2, 2, 2, 3, 3, 5];
/** Bounds one value, since lists of lists multiply. */
const MAX_OPTIONAL_PARTS = 400;
const FREE_VALUES: Value[] = [...AWKWARD_STRINGS.slice(0, 16), 0, 1, 0.5, false, true, [], ["b", "a"], {}, { a: 0 }];
const JOINT_KEYWORDS = [VALIDATIONS, "allOf", "anyOf", "oneOf", "not", "minProperties", "maxProperties"];

interface ScalarPool {
  all: Value[];
  draw: () => Value | undefined;
}

/** Makes values that a schema admits, leaning on edge cases. They are sparse: defaults are not filled in. */
export class ValueGenerator {
  /** Nodes for which no valid value was ever found, so nothing that was generated sets them. */
  readonly #unreached = new Map<SchemaNode, boolean>();
  readonly #scalars = new Map<SchemaNode, ScalarPool>();
  readonly #checkers = new Map<SchemaNode, CompiledSchema | undefined>();
  readonly #drawKey: () => string | undefined;
  readonly #drawLongSize: () => number | undefined;
  #density = 1;
  #partsLeft = 0;

  constructor(
    private readonly schema: CompiledSchema,
    private readonly hints: Hints,
    private readonly random: Random,
  ) {
    this.#drawKey = random.drawInTurn([...AWKWARD_STRINGS, ...hints.strings]);
    this.#drawLongSize = random.drawInTurn(hints.sizes);
  }

  /** Nothing when the schema's rules defeated every attempt. */
  next(): Values | undefined {
    for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
      this.#density = this.random.pick(DENSITIES) ?? 1;
      this.#partsLeft = MAX_OPTIONAL_PARTS;
      const entries = Object.entries(this.#object(this.schema.root, this.#density));
      const values = Object.fromEntries(entries.filter(([key]) => !isReservedKey(key)));
      if (this.schema.admit(values).errors.length === 0) return values;
    }
    return undefined;
  }

  isUnreached(node: SchemaNode): boolean {
    return this.#unreached.get(node) === true;
  }

  /** The scalars that a node admits, simplest first. */
  scalarsOf(node: SchemaNode): readonly Value[] {
    return this.#scalarPool(node).all;
  }

  /** Keeps to those of a node's scalars that pass a test, if some do and some do not. Says whether that was so. */
  restrict(node: SchemaNode, isKept: (value: Value) => boolean): boolean {
    const { all } = this.#scalarPool(node);
    const kept = all.filter(isKept);
    const isNarrower = kept.length > 0 && kept.length < all.length;
    if (isNarrower) this.#scalars.set(node, this.#poolOf(kept));
    return isNarrower;
  }

  #value(node: SchemaNode | undefined): Value | undefined {
    if (node === undefined) return clone(this.random.pick(FREE_VALUES) ?? null);
    if (node.nullable && this.random.chance(0.1)) return null;
    const isContainer = (node.type === "object" || node.type === "array") && node.source.enum === undefined;
    const value = isContainer ? this.#container(node) : this.#scalarPool(node).draw();
    if (this.#unreached.get(node) !== false) this.#unreached.set(node, value === undefined);
    return value;
  }

  #container(node: SchemaNode): Value | undefined {
    const hasJointRules =
      JOINT_KEYWORDS.some((keyword) => node.source[keyword] !== undefined) || node.items?.source[UNION] === true;
    for (let attempt = 0; attempt < (hasJointRules ? ATTEMPTS : 1); attempt++) {
      // Rules such as "exactly one of these" need another density than the rest of the value has.
      const density = attempt === 0 ? this.#density : (this.random.pick([0.5, 1 / (node.properties.size || 1)]) ?? 1);
      const value = node.type === "array" ? this.#list(node) : this.#object(node, density);
      if (meetsMinimum(node, value) && (!hasJointRules || this.admits(node, value))) return value;
    }
    return node.default === undefined ? undefined : clone(node.default);
  }

  #object(node: SchemaNode, density: number): Values {
    const result: Values = node.isEmbeddedResource ? { apiVersion: "v1", kind: "ConfigMap" } : {};
    const isUnion = node.source[UNION] === true;
    const required = isUnion ? [this.random.pick([...node.properties.keys()]) ?? ""] : listAt(node.source, "required");
    for (const [key, child] of node.properties) {
      if (Object.hasOwn(result, key) || (isUnion && !required.includes(key))) continue;
      const isNeeded = required.includes(key) && child.default === undefined;
      const value = isNeeded || (this.random.chance(density) && this.#partsLeft-- > 0) ? this.#value(child) : undefined;
      if (value !== undefined) setOwn(result, key, value);
    }
    if (node.additional === undefined && !node.keepsUnknown) return result;

    const expectedKeys = [...required, ...Object.keys(isMap(node.default) ? node.default : {})];
    for (let count = this.#size(node.source.minProperties, node.source.maxProperties); count > 0; count--) {
      const expected = this.random.chance(0.3) ? this.random.pick(expectedKeys) : undefined;
      const drawn = typeof expected === "string" ? expected : this.#key();
      const key = Object.hasOwn(result, drawn) ? `${drawn}${count}` : drawn;
      const value = node.properties.has(key) ? undefined : this.#value(node.additional);
      if (value !== undefined) setOwn(result, key, value);
    }
    return result;
  }

  #key(): string {
    return (this.random.chance(0.4) ? this.random.pick(["a", "b", "c", "A"]) : this.#drawKey()) ?? "";
  }

  #list(node: SchemaNode): Value[] {
    const size = this.#size(node.source.minItems, node.source.maxItems);
    const items: Value[] = [];
    const identities = new Set<string>();
    for (let attempt = 0; items.length < size && attempt < size * 3; attempt++) {
      const item = items.length > 0 && this.random.chance(0.2) ? this.random.pick(items) : this.#value(node.items);
      if (item === undefined) continue;
      const keys = node.listMapKeys.map((key) => valueAt(item, key) ?? null);
      const identity = node.listType === "atomic" ? String(attempt) : canonicalJson(keys.length > 0 ? keys : item);
      if (!identities.has(identity)) items.push(clone(item));
      identities.add(identity);
    }
    return items;
  }

  #size(least: Value | undefined, most: Value | undefined): number {
    const drawn = this.random.chance(0.03) ? this.#drawLongSize() : this.random.pick(SIZES);
    const wanted = this.#partsLeft <= 0 ? 0 : (drawn ?? 0);
    const size = Math.min(Math.max(wanted, Number(least ?? 0)), Number(most ?? Infinity));
    this.#partsLeft -= size;
    return size;
  }

  #scalarPool(node: SchemaNode): ScalarPool {
    let pool = this.#scalars.get(node);
    if (pool === undefined) {
      pool = this.#poolOf(scalarCandidates(node, this.hints, this.random).filter((value) => this.admits(node, value)));
      this.#scalars.set(node, pool);
    }
    return pool;
  }

  #poolOf(all: Value[]): ScalarPool {
    const drawAny = this.random.drawInTurn(all);
    // Faults that take two fields, or two items, need the plain values to meet often.
    const plain = all.slice(0, 4);
    return { all, draw: () => (this.random.chance(0.25) ? this.random.pick(plain) : drawAny()) };
  }

  /** Checks a part on its own. Where its schema cannot stand alone, the check of the whole value decides. */
  admits(node: SchemaNode, value: Value): boolean {
    if (!this.#checkers.has(node)) this.#checkers.set(node, compilePart(node));
    return (this.#checkers.get(node)?.admit({ part: value }).errors.length ?? 0) === 0;
  }
}

function meetsMinimum(node: SchemaNode, value: Values | Value[]): boolean {
  if (Array.isArray(value)) return value.length >= Number(node.source.minItems ?? 0);
  return listAt(node.source, "required").every(
    (key) => typeof key !== "string" || Object.hasOwn(value, key) || node.properties.get(key)?.default !== undefined,
  );
}

function compilePart({ source, dialect }: SchemaNode): CompiledSchema | undefined {
  return unlessRefused(() => compileStructuralSchema({ type: "object", properties: { part: source } }, { dialect }));
}
