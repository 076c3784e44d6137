import { DYN, NULL, paramOf, variable, type Type } from "../types.js";

/** Finds the types that type variables stand for. `dyn` fits every type, and a variable that meets it widens to it. */
export class Unifier {
  readonly #bindings = new Map<Type, Type>();
  /** The bindings that the attempt in progress has replaced, so that it can be undone. */
  #replaced: [Type, Type | undefined][] = [];
  #count = 0;

  fresh(): Type {
    return variable(`$${this.#count++}`);
  }

  /** Copies of the types of a signature, with variables of their own. */
  instantiate(types: readonly Type[]): Type[] {
    const renamed = new Map<Type, Type>();
    const copy = (type: Type): Type => {
      if (type.kind !== "variable") return mapParams(type, copy);
      const fresh = renamed.get(type) ?? this.fresh();
      renamed.set(type, fresh);
      return fresh;
    };
    return types.map(copy);
  }

  /** Whether the types fit pair by pair. Variables are bound only if all do. */
  unify(actual: readonly Type[], wanted: readonly Type[]): boolean {
    this.#replaced = [];
    if (actual.every((type, i) => this.#fits(type, wanted[i] ?? DYN))) return true;
    for (const [key, previous] of this.#replaced.reverse()) {
      if (previous === undefined) this.#bindings.delete(key);
      else this.#bindings.set(key, previous);
    }
    return false;
  }

  /** A type with what is known of its variables put in. Those that are still open become `fallback`, if given. */
  resolve(type: Type, fallback?: Type): Type {
    if (type.kind !== "variable") return mapParams(type, (param) => this.resolve(param, fallback));
    const bound = this.#bindings.get(type);
    return bound === undefined ? (fallback ?? type) : this.resolve(bound, fallback);
  }

  #fits(left: Type, right: Type): boolean {
    if (left === right) return true;
    if (right.kind === "variable") return this.#bind(right, left);
    if (left.kind === "variable") return this.#bind(left, right);
    if (left === DYN || right === DYN) return true;
    if (left === NULL || right === NULL) return left.kind !== "plain" || right.kind !== "plain";
    if (left.name !== right.name || left.fields !== right.fields) return false;
    return left.name === "type" || left.params.every((param, i) => this.#fits(param, paramOf(right, i)));
  }

  #bind(key: Type, type: Type): boolean {
    const bound = this.#bindings.get(key);
    if (bound !== undefined && !this.#fits(type, bound)) return false;
    const next = bound === undefined ? type : moreGeneral(type, bound);
    if (this.#leadsTo(next, key)) return bound !== undefined || this.resolve(next) === key;
    this.#replaced.push([key, bound]);
    this.#bindings.set(key, next);
    return true;
  }

  /** Whether a type holds a variable, at any depth. Binding `A` to `list(A)` would make a type without end. */
  #leadsTo(type: Type, key: Type): boolean {
    const bound = this.#bindings.get(type);
    return type === key || (bound === undefined ? type.params : [bound]).some((part) => this.#leadsTo(part, key));
  }
}

function mapParams(type: Type, change: (param: Type) => Type): Type {
  return type.params.length === 0 ? type : { ...type, params: type.params.map(change) };
}

function isAtLeastAsGeneral(left: Type, right: Type): boolean {
  if (left === DYN || left.kind === "variable") return true;
  if (left.name !== right.name) return false;
  return left.name === "type" || left.params.every((param, i) => isAtLeastAsGeneral(param, paramOf(right, i)));
}

/** Of two types that fit, the one that says less. */
export function moreGeneral(left: Type, right: Type): Type {
  return isAtLeastAsGeneral(left, right) ? left : right;
}
