import type { Analysis } from "../check/checker.js";
import { NEW_LIST, NEW_MAP } from "../cost/model.js";
import { valueOrError, CompileError, EvaluationError, fail, noSuchOverload } from "../errors.js";
import type { CelCall, Element, Expression, ListLiteral, MapLiteral, Name, FieldSelection } from "../syntax/ast.js";
import { compileOverloads } from "./call.js";
import { BuiltMap, List, CelMap } from "./collections.js";
import { compileComprehension, decide } from "./comprehension.js";
import { Frame, type Evaluator } from "./frame.js";
import { Optional, TypeValue, type Datum } from "./value.js";

/** The names of the variables in reach. A variable's place in this list is its slot in the frame. */
type VariableNames = readonly string[];

/**
 * Kubernetes runs these at once on a constant, so one that fails, as `int("x")` does, is an error in the rule. See
 * `decOptimize` in https://github.com/google/cel-go/blob/v0.26.0/interpreter/decorators.go.
 */
const CONVERSIONS = new Set([
  "bool",
  "bytes",
  "double",
  "duration",
  "dyn",
  "int",
  "string",
  "timestamp",
  "type",
  "uint",
]);

/** Turns a checked expression into closures, which expect `variables` in the first slots of their frame. */
export function compileEvaluator(root: Expression, analysis: Analysis, variables: VariableNames): Evaluator {
  return new Compiler(analysis).compile(root, variables);
}

class Compiler {
  readonly #constants = new Set<Evaluator>();

  constructor(private readonly analysis: Analysis) {}

  compile(node: Expression, scope: VariableNames): Evaluator {
    switch (node.kind) {
      case "literal":
        return this.#constant(node.value);
      case "name":
        return this.#name(node, scope);
      case "selection":
        return select(node, this.compile(node.operand, scope));
      case "call":
        return this.#call(node, scope);
      case "logic": {
        const operands = node.operands.map((operand) => this.compile(operand, scope));
        const decisive = node.operator === "||";
        return (frame) => decide(decisive, operands.length, (i) => operands[i]?.(frame));
      }
      case "choice": {
        const condition = this.compile(node.condition, scope);
        const whenTrue = this.compile(node.whenTrue, scope);
        const whenFalse = this.compile(node.whenFalse, scope);
        return (frame) => {
          const choice = condition(frame);
          return choice === true ? whenTrue(frame) : choice === false ? whenFalse(frame) : noSuchOverload();
        };
      }
      case "list":
        return this.#list(node, scope);
      case "map":
        return this.#map(node, scope);
      case "comprehension": {
        const inner = [...scope, ...node.variables];
        const filter = node.filter && this.compile(node.filter, inner);
        const parts = { range: this.compile(node.range, scope), filter, body: this.compile(node.body, inner) };
        return compileComprehension(node, { ...parts, slot: scope.length });
      }
    }
  }

  #constant(value: Datum): Evaluator {
    const evaluator = (): Datum => value;
    this.#constants.add(evaluator);
    return evaluator;
  }

  /** What has only constant parts is worked out once, and is free afterwards. */
  #fold(node: Expression, parts: readonly Evaluator[], evaluator: Evaluator): Evaluator {
    if (!parts.every((part) => this.#constants.has(part))) return evaluator;
    const value = valueOrError(() => evaluator(new Frame(Infinity)));
    if (value instanceof EvaluationError) throw new CompileError(value.message, node.offset);
    return this.#constant(value);
  }

  #name({ name }: Name, scope: VariableNames): Evaluator {
    const slot = scope.lastIndexOf(name);
    const type = slot < 0 ? new TypeValue(name) : undefined;
    return (frame) => {
      frame.charge(1);
      const value = type ?? frame.slots[slot];
      if (value instanceof EvaluationError) throw value;
      return value === undefined ? fail(`no such attribute(s): ${name}`) : value;
    };
  }

  #call(node: CelCall, scope: VariableNames): Evaluator {
    const args = node.args.map((arg) => this.compile(arg, scope));
    const [first, second] = args;
    // `x in [1, 2]` is free, because cel-go turns a constant list into a set.
    if (node.name === "@in" && first && second && this.#constants.has(second)) {
      const options = second(new Frame(0));
      if (options instanceof List) return (frame) => options.size > 0 && options.includes(first(frame));
    }
    const evaluator = compileOverloads(node.name, this.analysis.overloadsOf(node), args);
    return CONVERSIONS.has(node.name) ? this.#fold(node, args, evaluator) : evaluator;
  }

  #list(node: ListLiteral, scope: VariableNames): Evaluator {
    const elements = node.elements.map((element) => ({ element, value: this.compile(element.value, scope) }));
    const parts = elements.map(({ value }) => value);
    return this.#fold(node, parts, (frame) => {
      frame.charge(NEW_LIST);
      const items = elements.map(({ element, value }) => contentOf(element, value(frame)));
      return List.of(items.filter((item) => item !== undefined));
    });
  }

  #map(node: MapLiteral, scope: VariableNames): Evaluator {
    const elements = node.elements.map((element) => ({
      element,
      key: this.compile(element.key, scope),
      value: this.compile(element.value, scope),
    }));
    const parts = elements.flatMap(({ key, value }) => [key, value]);
    return this.#fold(node, parts, (frame) => {
      frame.charge(NEW_MAP);
      const entries: [Datum, Datum][] = [];
      for (const { element, key, value } of elements) {
        const name = key(frame);
        const content = contentOf(element, value(frame));
        if (content !== undefined) entries.push([name, content]);
      }
      return new BuiltMap(entries);
    });
  }
}

function contentOf({ isOptional }: Element, value: Datum): Datum | undefined {
  if (!isOptional) return value;
  return value instanceof Optional ? value.value : fail("cannot initialize an optional element from a plain value");
}

function select({ field, mode }: FieldSelection, operand: Evaluator): Evaluator {
  return (frame) => {
    const outer = operand(frame);
    const holder = outer instanceof Optional ? outer.value : outer;
    if (mode === "presence") return holder instanceof CelMap && holder.has(field);
    frame.charge(1);
    if (mode === "optional" || outer instanceof Optional) {
      return new Optional(holder instanceof CelMap ? holder.find(field) : undefined);
    }
    return holder instanceof CelMap ? holder.get(field) : fail(`no such key: ${field}`);
  };
}
