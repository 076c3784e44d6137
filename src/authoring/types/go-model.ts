import type { SchemaNode } from "../../schema/types.js";
import { listAt, stringAt, stringsAt } from "../../values/path.js";
import { isQuantity } from "./quantity.js";
import { pascalCase } from "./text.js";

/** What encoding/json takes as a name in a tag; see `isValidTag` in https://go.dev/src/encoding/json/encode.go. */
const TAGGABLE_KEY = /^(?!-$)[\p{L}\p{N}!#$%&()*+\-./:;<=>?@[\]^_{|}~ ]+$/u;
/** The members that every struct may have besides its fields. */
const MEMBERS = ["DeepCopy", "DeepCopyInto", "DeepCopyObject", "MarshalJSON", "UnmarshalJSON", "Other"];
const OBJECT_MEMBERS = ["TypeMeta", "ObjectMeta"];
const OBJECT_KEYS = ["apiVersion", "kind", "metadata"];

export type GoType =
  /** Copied by assignment. */
  | { kind: "plain"; name: string }
  /** Has a `DeepCopy` method, which for a quantity gives a value and otherwise a pointer. */
  | { kind: "struct" | "quantity"; name: string }
  | { kind: "pointer" | "slice" | "map"; of: GoType };

export interface GoField {
  name: string;
  key: string;
  type: GoType;
  isRequired: boolean;
  node: SchemaNode;
}

export interface GoStruct {
  name: string;
  node: SchemaNode;
  fields: GoField[];
  /** Whether it has keys that no field holds, which it must keep through an update. */
  hasOtherKeys: boolean;
}

export const ANY_JSON: GoType = { kind: "struct", name: "runtime.RawExtension" };

export function goTypeName(type: GoType): string {
  return "of" in type ? { pointer: "*", slice: "[]", map: "map[string]" }[type.kind] + goTypeName(type.of) : type.name;
}

/** Hands out identifiers, each once. */
export class GoNames {
  readonly #taken: Set<string>;

  constructor(taken: readonly string[] = []) {
    this.#taken = new Set(taken);
  }

  /** An exported name as near to `wanted` as is free. */
  reserve(wanted: string): string {
    const exported = /^[A-Z]/.test(wanted) ? wanted : `X${wanted}`;
    let name = exported;
    for (let count = 2; this.#taken.has(name); count++) name = `${exported}${count}`;
    this.#taken.add(name);
    return name;
  }
}

/** The structs for a schema, each before those that it uses, and each named after the way to it. */
export class GoModel {
  readonly structs: GoStruct[] = [];

  constructor(private readonly names: GoNames) {}

  /** Declares a whole Kubernetes object under a name that is reserved already. */
  declareObject(name: string, node: SchemaNode): GoStruct {
    const keys = [...node.properties.keys()].filter((key) => !OBJECT_KEYS.includes(key));
    return this.#declare(name, node, { keys, members: [...MEMBERS, ...OBJECT_MEMBERS] });
  }

  #declare(name: string, node: SchemaNode, { keys, members }: { keys: string[]; members: string[] }): GoStruct {
    const taggable = keys.filter((key) => TAGGABLE_KEY.test(key));
    const hasOtherKeys = node.keepsUnknown || node.isEmbeddedResource || taggable.length < keys.length;
    const struct: GoStruct = { name, node, fields: [], hasOtherKeys };
    this.structs.push(struct);
    const fieldNames = new GoNames(members);
    for (const [key, child] of node.properties) {
      if (!taggable.includes(key)) continue;
      const fieldName = fieldNames.reserve(pascalCase(key));
      const isRequired = stringsAt(node.source, "required").includes(key) && child.default === undefined;
      const type = this.#typeOf(child, name + fieldName);
      // Without a pointer, `false` and 0 could not be told from a field that is not set, and would become its default.
      const needsPointer = !isRequired && !("of" in type);
      const fieldType: GoType = needsPointer ? { kind: "pointer", of: type } : type;
      struct.fields.push({ name: fieldName, key, type: fieldType, isRequired, node: child });
    }
    return struct;
  }

  #typeOf(node: SchemaNode | undefined, wantedName: string): GoType {
    const type = this.#typeWithoutNull(node, wantedName);
    return node?.nullable && type !== ANY_JSON && !("of" in type) ? { kind: "pointer", of: type } : type;
  }

  #typeWithoutNull(node: SchemaNode | undefined, wantedName: string): GoType {
    const plain = (name: string): GoType => ({ kind: "plain", name });
    switch (node?.type) {
      case undefined:
        return ANY_JSON;
      case "string":
        return plain("string");
      case "boolean":
        return plain("bool");
      case "number":
        return plain("float64");
      case "integer":
        return plain(stringAt(node.source, "format") === "int32" ? "int32" : "int64");
      case "int-or-string":
        return isQuantity(node) && listAt(node.source, "enum").length === 0
          ? { kind: "quantity", name: "resource.Quantity" }
          : plain("intstr.IntOrString");
      case "array":
        return { kind: "slice", of: this.#typeOf(node.items, `${wantedName}Item`) };
      case "object": {
        if (node.additional) return { kind: "map", of: this.#typeOf(node.additional, `${wantedName}Value`) };
        if (node.properties.size === 0 && (node.keepsUnknown || node.isEmbeddedResource)) return ANY_JSON;
        const name = this.names.reserve(wantedName);
        this.#declare(name, node, { keys: [...node.properties.keys()], members: MEMBERS });
        return { kind: "struct", name };
      }
    }
  }
}
