import { didYouMean } from "../../errors/did-you-mean.js";
import { CompileError } from "../errors.js";
import { library } from "../library/index.js";
import type { Overload } from "../library/overload.js";
import { typeNameOf } from "../runtime/value.js";
import type { CelCall, Comprehension, Element, Expression, Name, FieldSelection } from "../syntax/ast.js";
import { BOOL, DYN, formatType, INT, isOptional, isSameType, listOf, mapOf } from "../types.js";
import { optionalOf, ORDERED, paramOf, typeOf, type Type } from "../types.js";
import { moreGeneral, Unifier } from "./unifier.js";

/** What the checker found out about the nodes of an expression. */
export interface Analysis {
  typeOf(node: Expression): Type;
  /** The overloads that the types of a call's arguments allow. There are several only where `dyn` is involved. */
  overloadsOf(node: CelCall): readonly Overload[];
  /** The variables that the expression reads. As in Kubernetes, one that a macro binds counts too. */
  readonly uses: ReadonlySet<string>;
  /** The functions it calls that kube-apiserver runs, but refuses in a new rule. */
  readonly storedOnly: ReadonlySet<string>;
}

type VariableTypes = ReadonlyMap<string, Type>;

/** Each step of a chain can double a type, as `.map(x, {x: x})` does. */
const MAX_TYPE_PARTS = 1000;

const countParts = (type: Type): number => type.params.reduce((sum, param) => sum + countParts(param), 1);
const isOpen = (type: Type): boolean => type === DYN || type.kind === "variable";

/**
 * Works out the type of each node, and throws a `CompileError` at the first fault. It accepts what
 * https://github.com/google/cel-go/blob/v0.26.0/checker/checker.go does.
 */
export function check(root: Expression, variables: VariableTypes): Analysis {
  const checker = new Checker(variables);
  checker.check(root, new Map());
  return checker;
}

class Checker implements Analysis {
  readonly uses = new Set<string>();
  readonly storedOnly = new Set<string>();
  readonly #types = new Map<Expression, Type>();
  readonly #overloads = new Map<CelCall, Overload[]>();
  readonly #unifier = new Unifier();

  constructor(private readonly variables: VariableTypes) {}

  typeOf(node: Expression): Type {
    return this.#unifier.resolve(this.#types.get(node) ?? DYN, DYN);
  }

  overloadsOf(node: CelCall): readonly Overload[] {
    return this.#overloads.get(node) ?? [];
  }

  check(node: Expression, scope: VariableTypes): Type {
    const type = this.#unifier.resolve(this.#infer(node, scope));
    if (countParts(type) > MAX_TYPE_PARTS) throw new CompileError("the type of this value is too large", node.offset);
    this.#types.set(node, type);
    return type;
  }

  #expect(node: Expression, scope: VariableTypes, wanted: Type): Type {
    const type = this.check(node, scope);
    if (this.#unifier.unify([type], [wanted])) return type;
    throw new CompileError(`expected type '${formatType(wanted)}' but found '${formatType(type)}'`, node.offset);
  }

  #infer(node: Expression, scope: VariableTypes): Type {
    switch (node.kind) {
      case "literal":
        return library().types.get(typeNameOf(node.value)) ?? DYN;
      case "name":
        return this.#name(node, scope);
      case "selection":
        return this.#selection(node, scope);
      case "call":
        return this.#call(node, scope);
      case "logic":
        for (const operand of node.operands) this.#expect(operand, scope, BOOL);
        return BOOL;
      case "choice": {
        const types = [node.condition, node.whenTrue, node.whenFalse].map((part) => this.check(part, scope));
        const result = this.#unifier.fresh();
        if (this.#unifier.unify(types, [BOOL, result, result])) return result;
        throw noOverload("_?_:_", formatArguments(types), node.offset);
      }
      case "list":
        return listOf(this.#join(node.elements.map((element) => this.#element(element, scope))));
      case "map":
        return mapOf(
          this.#join(node.elements.map(({ key }) => this.check(key, scope))),
          this.#join(node.elements.map((element) => this.#element(element, scope))),
        );
      case "comprehension":
        return this.#comprehension(node, scope);
    }
  }

  #name({ name, offset }: Name, scope: VariableTypes): Type {
    const type = scope.get(name) ?? this.variables.get(name);
    if (type !== undefined) {
      this.uses.add(name);
      return type;
    }
    const named = library().types.get(name);
    if (named !== undefined) return typeOf(named);
    const hint = didYouMean(name, [...scope.keys(), ...this.variables.keys()]);
    throw new CompileError(`undeclared reference to '${name}'${hint}`, offset);
  }

  #selection({ operand, field, mode, offset }: FieldSelection, scope: VariableTypes): Type {
    const outer = this.check(operand, scope);
    const holder = isOptional(outer) ? paramOf(outer) : outer;
    let type: Type | undefined = DYN;
    if (holder.fields !== undefined) {
      type = holder.fields.get(field);
      if (type === undefined) {
        throw new CompileError(`undefined field '${field}'${didYouMean(field, holder.fields.keys())}`, offset);
      }
    } else if (holder.name === "map") {
      type = paramOf(holder, 1);
    } else if (!isOpen(holder) || !this.#unifier.unify([DYN], [holder])) {
      throw new CompileError(`type '${formatType(holder)}' does not support field selection`, offset);
    }
    if (mode === "presence") return BOOL;
    return mode === "optional" || isOptional(outer) ? optionalOf(type) : type;
  }

  #call(node: CelCall, scope: VariableTypes): Type {
    const types = node.args.map((arg) => this.check(arg, scope));
    const { functions } = library();
    const candidates = functions.get(node.name);
    if (candidates === undefined) {
      const hint = didYouMean(node.name, functions.keys());
      throw new CompileError(`undeclared reference to '${node.name}'${hint}`, node.offset);
    }
    const matches: Overload[] = [];
    let result: Type | undefined;
    for (const overload of candidates) {
      if (overload.isMethod !== node.isMethod || overload.params.length !== types.length) continue;
      const [returned = DYN, ...params] = this.#unifier.instantiate([overload.result, ...overload.params]);
      if (!this.#unifier.unify(types, params)) continue;
      matches.push(overload);
      if (overload.isStoredOnly) this.storedOnly.add(node.name);
      const resolved = this.#unifier.resolve(returned);
      result = result === undefined || isSameType(result, resolved) ? resolved : DYN;
    }
    if (result === undefined) throw noOverload(node.name, formatArguments(types, node.isMethod), node.offset);
    this.#overloads.set(node, matches);
    return result;
  }

  #element({ value, isOptional: isMarked }: Element, scope: VariableTypes): Type {
    const type = this.check(value, scope);
    if (!isMarked) return type;
    if (isOptional(type)) return paramOf(type);
    throw new CompileError(`expected an optional after '?' but found '${formatType(type)}'`, value.offset);
  }

  /** The type that the elements of a literal share, or `dyn`. */
  #join(types: readonly Type[]): Type {
    if (types.length === 0) return this.#unifier.fresh();
    return types.reduce((joined, type) => (this.#unifier.unify([joined], [type]) ? moreGeneral(joined, type) : DYN));
  }

  /** The types of a comprehension's variables. */
  #partsOf({ fold, range, variables }: Comprehension, scope: VariableTypes): Type[] {
    if (fold === "optional" || fold === "flatOptional") return [paramOf(this.#expect(range, scope, optionalOf(DYN)))];
    const type = fold === "sort" ? this.#expect(range, scope, listOf(DYN)) : this.check(range, scope);
    if (type.name === "list") return variables.length === 1 ? [paramOf(type)] : [INT, paramOf(type)];
    if (type.name === "map") return [...type.params];
    if (isOpen(type) && this.#unifier.unify([DYN], [type])) return [DYN, DYN];
    const problem = "cannot be range of a comprehension (must be list, map, or dynamic)";
    throw new CompileError(`expression of type '${formatType(type)}' ${problem}`, range.offset);
  }

  #comprehension(node: Comprehension, outer: VariableTypes): Type {
    const parts = this.#partsOf(node, outer);
    const [first = DYN] = parts;
    const scope = new Map(outer);
    node.variables.forEach((name, i) => scope.set(name, parts[i] ?? DYN));
    if (node.filter !== undefined) this.#expect(node.filter, scope, BOOL);
    switch (node.fold) {
      case "all":
      case "exists":
      case "one":
        this.#expect(node.body, scope, BOOL);
        return BOOL;
      case "list":
        return listOf(this.check(node.body, scope));
      case "map":
        return mapOf(first, this.check(node.body, scope));
      case "entries": {
        const entry = this.#expect(node.body, scope, mapOf(DYN, DYN));
        return mapOf(paramOf(entry), paramOf(entry, 1));
      }
      case "sort": {
        this.storedOnly.add("sortBy");
        const key = this.check(node.body, scope);
        if (isOpen(key) || ORDERED.some((type) => type === key)) return listOf(first);
        throw new CompileError(`sortBy() cannot order by '${formatType(key)}'`, node.body.offset);
      }
      case "optional":
        return optionalOf(this.check(node.body, scope));
      case "flatOptional":
        return this.#expect(node.body, scope, optionalOf(DYN));
    }
  }
}

function formatArguments(types: readonly Type[], isMethod = false): string {
  const names = types.map(formatType);
  const receiver = isMethod ? `${names.shift()}.` : "";
  return `${receiver}(${names.join(", ")})`;
}

function noOverload(name: string, signature: string, offset: number): CompileError {
  return new CompileError(`found no matching overload for '${name}' applied to '${signature}'`, offset);
}
