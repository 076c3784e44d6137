import { isReservedKey } from "../../../conversion/fields.js";
import { UNION } from "../../../schema/keywords.js";
import type { CompiledSchema, SchemaNode } from "../../../schema/types.js";
import { formatPattern, nodeAtPattern } from "../../../values/path-pattern.js";
import { listAt, type Path, stringsAt, valueAt } from "../../../values/path.js";
import { clone, isEqual, isMap, setOwn, type Value, type Values } from "../../../values/value.js";
import { ValueGenerator } from "./generator.js";
import { Random } from "./random.js";

/** The keys of maps. Strings take these too, so that a field which names an entry of a map often finds one. */
const NAMES = ["amy", "bob"] as const;
const QUANTITY_KEY = /(cpu|memory|size|storage)$/i;

/** One field with one value. */
export interface FieldValue {
  path: Path;
  value: Value;
}

export interface SettableField {
  path: Path;
  /** A switch or an enum, each of whose values may take the chart down another branch. */
  isChoice: boolean;
  values: Value[];
}

/**
 * Values such as a tenant would write. A chart may rightly fail on the awkward strings that test a conversion, and a
 * failure compares nothing. Neighbouring fields get different values, so that it shows when a chart mixes them up.
 */
export class PlainValues {
  readonly fields: SettableField[] = [];
  readonly #generator: ValueGenerator;

  /** `defaults` is the chart's values.yaml. */
  constructor(
    readonly schema: CompiledSchema,
    private readonly defaults: Values,
  ) {
    this.#generator = new ValueGenerator(schema, { strings: [], integers: [], lengths: [], sizes: [] }, new Random(1));
    this.#addFields(schema.root, [], { isSecondEntry: false });
  }

  /**
   * A null for each key of values.yaml, which makes Helm delete it, in groups. Those that users are likeliest to write, and
   * charts to bear, come first: an entry of a map, then a value that is not empty, and a whole object last.
   */
  nulls(): FieldValue[][] {
    const below = (value: Value | undefined, path: Path): FieldValue[] =>
      Object.entries(isMap(value) ? value : {}).flatMap(([key, child]) => {
        const inner = [...path, key];
        const isOurs = !isReservedKey(String(inner[0])) && this.schema.root.properties.has(String(inner[0]));
        return isOurs && child !== null ? [...below(child, inner), { path: inner, value: null }] : [];
      });
    const rankOf = ({ path }: FieldValue): number => {
      const value = valueAt(this.defaults, ...path);
      if (!nodeAtPattern(this.schema.root, path.slice(0, -1))?.properties.has(String(path.at(-1)))) return 0;
      if (isMap(value)) return 3;
      return value ? 1 : 2;
    };
    const all = below(this.defaults, []);
    return [0, 1, 2, 3].map((rank) => all.filter((setting) => rankOf(setting) === rank));
  }

  /** What a field is if a release leaves it out. */
  defaultAt(path: Path): Value | undefined {
    return valueAt(this.defaults, ...path) ?? nodeAtPattern(this.schema.root, path)?.default;
  }

  /** The least that the schema admits. */
  least(): Values {
    const values = this.#least(this.schema.root, []);
    return isMap(values) ? values : {};
  }

  /** The least that each entry of a map or list may be, if it is an object with fields. Outer ones come first. */
  entries(): FieldValue[] {
    const paths = this.fields.flatMap(({ path }) =>
      path.flatMap((step, index) => {
        const isProperty = nodeAtPattern(this.schema.root, path.slice(0, index))?.properties.has(String(step));
        return isProperty || index === path.length - 1 ? [] : [path.slice(0, index + 1)];
      }),
    );
    const distinct = new Map(paths.map((path) => [formatPattern(path), path]));
    return [...distinct.values()].map((path) => {
      const value = valueAt(this.defaults, ...path) ?? this.#least(nodeAtPattern(this.schema.root, path), path);
      return { path, value };
    });
  }

  /** A copy of some values with the settings made, and with what is required on the way to them. */
  apply(base: Values, settings: readonly FieldValue[]): Values {
    const values = clone(base);
    for (const { path, value } of settings) {
      let parent: Value = values;
      for (const [depth, step] of path.entries()) {
        const place = path.slice(0, depth + 1);
        const next = path[depth + 1];
        const child: Value = next === undefined ? clone(value) : this.#container(valueAt(parent, step), place, next);
        this.#put(parent, place, child);
        parent = child;
      }
    }
    return values;
  }

  #container(present: Value | undefined, path: Path, nextStep: string | number): Value {
    if (typeof nextStep === "string") {
      const least = isMap(present) ? present : this.#least(nodeAtPattern(this.schema.root, path), path);
      return isMap(least) ? least : {};
    }
    // A list replaces that of values.yaml, so a user starts from a copy of it.
    return Array.isArray(present) ? present : clone(listAt(this.defaults, ...path));
  }

  #put(parent: Value, path: Path, child: Value): void {
    const step = path.at(-1);
    const parentPath = path.slice(0, -1);
    const node = nodeAtPattern(this.schema.root, parentPath);
    if (Array.isArray(parent) && typeof step === "number") {
      while (parent.length < step) parent.push(this.#least(node?.items, [...parentPath, parent.length]));
      parent[step] = child;
    } else if (isMap(parent) && typeof step === "string") {
      if (node?.source[UNION] === true) for (const member of Object.keys(parent)) delete parent[member];
      setOwn(parent, step, child);
    }
  }

  #least(node: SchemaNode | undefined, path: Path): Value {
    if (node?.type === "array") {
      const length = Number(node.source.minItems ?? 0);
      return Array.from({ length }, (_, index) => this.#least(node.items, [...path, index]));
    }
    if (node?.type !== "object") {
      const position = path.findLast((step) => typeof step === "number") ?? 0;
      return this.#scalars(node, path, position)[0] ?? null;
    }
    // Helm applies no default of the schema, so a required field must be given unless values.yaml has it.
    const isInList = path.some((step) => typeof step === "number");
    const needed = stringsAt(node.source, "required").filter(
      (key) => isInList || valueAt(this.defaults, ...path, key) === undefined,
    );
    return Object.fromEntries(
      needed.map((key) => {
        const child = node.properties.get(key);
        const usual = child?.type === "object" ? undefined : child?.default;
        return [key, clone(usual ?? this.#least(child, [...path, key]))];
      }),
    );
  }

  #addFields(node: SchemaNode | undefined, path: Path, { isSecondEntry }: { isSecondEntry: boolean }): void {
    const usual = this.defaultAt(path);
    const add = (values: Value[], isChoice = false): void => {
      if (values.length > 0) this.fields.push({ path, isChoice, values });
    };
    const turn = this.fields.length;
    const type = node?.type ?? schemaTypeOf(usual);
    if (node?.source.enum !== undefined || type === "boolean") {
      const members = node?.source.enum === undefined ? [false, true] : listAt(node.source, "enum");
      if (isSecondEntry) add(members.slice(-1));
      else add(members, true);
    } else if (type === "object") {
      for (const [key, child] of node?.properties ?? []) {
        if (path.length > 0 || !isReservedKey(key)) this.#addFields(child, [...path, key], { isSecondEntry });
      }
      const takesAnyKey =
        node === undefined || node.additional !== undefined || (node.properties.size === 0 && node.keepsUnknown);
      if (!takesAnyKey) return;
      // One key of values.yaml and one of the user's make a map that Helm has to merge.
      const first = NAMES[0];
      const second = Object.keys(isMap(usual) ? usual : {})[0] ?? NAMES[1];
      this.#addFields(node?.additional, [...path, first], { isSecondEntry });
      if (!isSecondEntry) this.#addFields(node?.additional, [...path, second], { isSecondEntry: true });
    } else if (type === "array" && holdsObjects(node, usual)) {
      this.#addFields(node?.items, [...path, 0], { isSecondEntry });
      if (!isSecondEntry) this.#addFields(node?.items, [...path, 1], { isSecondEntry: true });
      if (Array.isArray(usual) && usual.length > 0) add([usual, []]);
    } else if (type === "array") {
      const items = this.#scalars(node?.items, [...path, 0], turn);
      const members = listAt(node?.items?.source, "enum");
      add([items.slice(0, 1), members.length > 0 ? members : items.slice(0, 2), []]);
    } else {
      add(this.#scalars(node, path, turn));
    }
  }

  /** Up to three values for a scalar, none of them its default. `turn` picks among equally good ones. */
  #scalars(node: SchemaNode | undefined, path: Path, turn: number): Value[] {
    const usual = this.defaultAt(path);
    const type = node?.type ?? schemaTypeOf(usual);
    const key = path.findLast((step) => typeof step === "string") ?? "";
    const number = 3 + (turn % 7);
    const names = turn % 2 === 0 ? NAMES : NAMES.toReversed();
    const wanted: Value[] = [];
    if (node?.source.example !== undefined) wanted.push(node.source.example);
    if (type === "integer" || type === "number") {
      wanted.push(typeof usual === "number" ? usual + number : number, 0, 1);
    } else if (QUANTITY_KEY.test(key) && (type === "int-or-string" || !usual)) {
      wanted.push(/cpu$/i.test(key) ? String(number) : `${number}Gi`, `${number}00m`, number);
    } else if (type === "int-or-string") {
      wanted.push(number, String(number), `${number}Gi`);
    } else if (typeof usual === "string" && /\d/.test(usual)) {
      // "30d" becomes "31d", which is likelier to mean something to the chart than a name is.
      wanted.push(usual.replace(/\d+(?=\D*$)/, (digits) => String(Number(digits) + 1)));
      wanted.push("");
    } else {
      const isItem = typeof path.at(-1) === "number";
      wanted.push(...(isItem || key === "name" ? names : [`${names[0]}-${turn}`, ...names.slice(0, 1)]), "");
    }
    if (node === undefined) return wanted;
    const admitted = wanted.filter((value) => this.#generator.admits(node, value));
    const isFound = admitted.some((value) => value !== "");
    const pool = isFound ? admitted : this.#generator.scalarsOf(node);
    const others = pool.filter((value) => !isEqual(value, usual));
    return (others.length > 0 ? others : pool).slice(0, 3);
  }
}

/**
 * The same values with their lists reversed, and with a name that a chart has to respell for Kubernetes. They are tried
 * apart from the plain ones, because a chart may refuse them.
 */
export function variantsOf(values: Values): Values[] {
  const [plain] = NAMES;
  const respell = (text: string): string => (text === plain ? `${plain}_Lee` : text);
  return [
    rewritten(values, { list: (items) => items.toReversed(), text: (text) => text }),
    rewritten(values, { list: (items) => items, text: respell }),
  ];
}

function rewritten(
  values: Values,
  change: { list: (items: Value[]) => Value[]; text: (text: string) => string },
): Values {
  const inValue = (value: Value): Value => {
    if (Array.isArray(value)) return change.list(value.map(inValue));
    if (isMap(value)) return rewritten(value, change);
    return typeof value === "string" ? change.text(value) : value;
  };
  return Object.fromEntries(Object.entries(values).map(([key, value]) => [change.text(key), inValue(value)]));
}

/** Where a schema asks for no type, the chart still expects that of its default. */
function schemaTypeOf(value: Value | undefined): SchemaNode["type"] {
  if (Array.isArray(value)) return "array";
  if (isMap(value)) return "object";
  if (typeof value === "boolean") return "boolean";
  return typeof value === "number" ? "number" : "string";
}

function holdsObjects(list: SchemaNode | undefined, usual: Value | undefined): boolean {
  const type = list?.items?.type ?? schemaTypeOf(valueAt(usual, 0));
  return type === "object" || type === "array";
}
