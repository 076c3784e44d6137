import type { SchemaNode } from "../../schema/types.js";
import { MUTATING_FUNCTIONS } from "../../template/functions/library.js";
import type { Command, Operand, Pipeline, Statement, TemplateTree } from "../../template/parse/tree.js";
import { ANY_ITEM, ANY_KEY, isWithin, nodeAtPattern, type PathPattern } from "../../values/path-pattern.js";

const OBJECT_KEYS = ["apiVersion", "kind", "metadata"];

/** The field of the source that an expression gives. It is undefined where that cannot be told from the text. */
type SourceField = { node: SchemaNode; path: PathPattern } | undefined;

interface ReadScope {
  dot: SourceField;
  variables: Map<string, SourceField>;
}

export interface UnknownRead {
  tree: TemplateTree;
  offset: number;
  parent: NonNullable<SourceField>;
  key: string;
}

/** A conversion has the values as its dot. A chart has them under `.Values`, of the dot or of anything else. */
type PlaceOfValues = "dot" | "Values";

/** Finds where templates, which share their definitions, read a key that the schema of their values does not name. */
export function findUnknownReads(
  trees: readonly TemplateTree[],
  root: SchemaNode,
  place: PlaceOfValues,
): UnknownRead[] {
  return new ReadFinder(trees, { node: root, path: [] }, place).find();
}

/** Follows the dot and the variables through a template, with the schema in place of the values. */
class ReadFinder {
  readonly #reads: UnknownRead[] = [];
  /** The variables that get another value with `=`, which may then be anything. */
  readonly #reassigned = new Set<string>();
  /** The keys that `set` adds to some map. */
  readonly #addedKeys = new Set<string>();
  /** The maps that may get any key, as from `merge`. */
  readonly #openedMaps: PathPattern[] = [];
  readonly #activeDefinitions = new Set<string>();
  #tree: TemplateTree | undefined;

  constructor(
    private readonly trees: readonly TemplateTree[],
    private readonly values: NonNullable<SourceField>,
    private readonly place: PlaceOfValues,
  ) {}

  find(): UnknownRead[] {
    // The first walk learns what is reassigned and added, since a loop may do so after the read.
    this.#walk();
    this.#reads.length = 0;
    this.#walk();
    return this.#reads.filter(
      ({ parent, key }) => !this.#addedKeys.has(key) && !this.#openedMaps.some((map) => isWithin(parent.path, map)),
    );
  }

  #walk(): void {
    for (const tree of this.trees) {
      this.#template(tree, tree.body, this.place === "dot" ? this.values : undefined);
      // A definition can reach `.Values` whatever it is given.
      for (const body of tree.definitions.values()) this.#template(tree, body, undefined);
    }
  }

  #template(tree: TemplateTree, body: readonly Statement[], dot: SourceField): void {
    const caller = this.#tree;
    this.#tree = tree;
    this.#body(body, { dot, variables: new Map([["$", dot]]) });
    this.#tree = caller;
  }

  #definition(name: string | undefined, dot: SourceField): void {
    if (name === undefined || dot === undefined || this.#activeDefinitions.has(name)) return;
    const tree = this.trees.find(({ definitions }) => definitions.has(name));
    if (tree === undefined) return;
    this.#activeDefinitions.add(name);
    this.#template(tree, tree.definitions.get(name) ?? [], dot);
    this.#activeDefinitions.delete(name);
  }

  #body(body: readonly Statement[], outer: ReadScope): void {
    const scope = { ...outer, variables: new Map(outer.variables) };
    for (const statement of body) {
      // What a condition declares ends with its statement.
      const inner = (): ReadScope => ({ ...scope, variables: new Map(scope.variables) });
      if (statement.kind === "action") {
        this.#pipeline(statement.pipeline, scope);
      } else if (statement.kind === "template") {
        this.#definition(statement.name, statement.pipeline && this.#pipeline(statement.pipeline, scope));
      } else if (statement.kind === "range") {
        this.#range(statement, inner());
      } else if (statement.kind === "if" || statement.kind === "with") {
        const branchScope = inner();
        for (const branch of statement.branches) {
          const field = this.#pipeline(branch.pipeline, branchScope);
          this.#body(branch.body, statement.kind === "with" ? { ...branchScope, dot: field } : branchScope);
        }
        this.#body(statement.otherwise, branchScope);
      }
    }
  }

  #range({ pipeline, body, otherwise }: Extract<Statement, { kind: "range" }>, scope: ReadScope): void {
    const collection = this.#pipeline(pipeline, scope);
    const step = collection?.node.type === "array" ? ANY_ITEM : ANY_KEY;
    const node = nodeAtPattern(collection?.node, [step]);
    const item: SourceField = collection && node && { node, path: [...collection.path, step] };
    for (const name of pipeline.variables) scope.variables.set(name, undefined);
    this.#body(otherwise, scope);
    const itemVariable = pipeline.variables.at(-1);
    if (itemVariable !== undefined) scope.variables.set(itemVariable, item);
    this.#body(body, { ...scope, dot: item });
  }

  #pipeline({ commands, variables, assigns }: Pipeline, scope: ReadScope): SourceField {
    let field: SourceField;
    for (const [index, command] of commands.entries()) field = this.#command(command, index > 0 ? [field] : [], scope);
    for (const name of variables) {
      if (assigns) this.#reassigned.add(name);
      else scope.variables.set(name, field);
    }
    return field;
  }

  #command({ head, args }: Command, piped: SourceField[], scope: ReadScope): SourceField {
    const fields = [...args.map((arg) => this.#operand(arg, scope)), ...piped];
    if (head.kind !== "function") return this.#operand(head, scope);
    const keyOf = (arg: Operand | undefined): string | undefined => (arg?.kind === "string" ? arg.value : undefined);
    const follow = (start: SourceField, keys: readonly Operand[]): SourceField =>
      keys.reduce(
        (field, arg) => (arg.kind === "string" ? this.#read(field, arg.value, arg.offset) : undefined),
        start,
      );
    switch (head.name) {
      case "index":
      case "get":
        return piped.length === 0 ? follow(fields[0], args.slice(1)) : undefined;
      case "hasKey":
        follow(fields[0], args.slice(1));
        return undefined;
      case "dig":
        follow(fields.at(-1), args.slice(0, fields.length - 2));
        return undefined;
      case "default": {
        // Only an empty fallback, as in `default dict .tls`, adds no keys of its own.
        const fallback = args[0]?.kind === "group" ? args[0].pipeline.commands : [{ head: args[0], args: [] }];
        const isEmpty =
          fallback.length === 1 && fallback[0]?.head?.kind === "function" && fallback[0].args.length === 0;
        return isEmpty ? fields[1] : undefined;
      }
      case "include":
        this.#definition(keyOf(args[0]), fields[1]);
        return undefined;
      default:
        // A map that the template made itself is not the source's.
        if (fields[0] && MUTATING_FUNCTIONS.includes(head.name) && head.name !== "unset") {
          const key = head.name === "set" ? keyOf(args[1]) : undefined;
          if (key === undefined) this.#openedMaps.push(fields[0].path);
          else this.#addedKeys.add(key);
        }
        return undefined;
    }
  }

  #operand(operand: Operand, scope: ReadScope): SourceField {
    switch (operand.kind) {
      case "dot":
        return scope.dot;
      case "variable":
        return this.#reassigned.has(operand.name) ? undefined : scope.variables.get(operand.name);
      case "group":
        return this.#pipeline(operand.pipeline, scope);
      case "fields":
        return operand.names.reduce(
          (field, name) => this.#read(field, name, operand.offset),
          this.#operand(operand.receiver, scope),
        );
      default:
        return undefined;
    }
  }

  #read(parent: SourceField, key: string, offset: number): SourceField {
    if (parent === undefined && this.place === "Values" && key === "Values") return this.values;
    if (parent?.node.type !== "object") return undefined;
    const { node, path } = parent;
    const isObject = node.isEmbeddedResource || (node.dialect === "crd" && path.length === 0);
    if (isObject && OBJECT_KEYS.includes(key)) return undefined;
    const child = nodeAtPattern(node, [key]);
    if (child === undefined && this.#tree) this.#reads.push({ tree: this.#tree, offset, parent, key });
    return child && { node: child, path: [...path, key] };
  }
}
