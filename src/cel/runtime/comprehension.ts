import { NEW_LIST, sortCost } from "../cost/model.js";
import { EvaluationError, fail, noSuchOverload } from "../errors.js";
import { sortByKeys } from "../library/list-extensions.js";
import type { Comprehension } from "../syntax/ast.js";
import { BuiltMap, describeKey, identityOf, List, CelMap } from "./collections.js";
import type { Evaluator, Frame } from "./frame.js";
import { Optional, typeNameOf, type Datum } from "./value.js";

interface ComprehensionParts {
  readonly range: Evaluator;
  readonly filter: Evaluator | undefined;
  readonly body: Evaluator;
  /** The slot of the first variable. */
  readonly slot: number;
}

/**
 * `||` when `decisive` is true and `&&` when it is false. An error counts only if no operand is decisive, so `1 / 0 ==
 * 1 || true` is true.
 */
export function decide(decisive: boolean, count: number, operand: (index: number) => Datum | undefined): boolean {
  let failure: EvaluationError | undefined;
  for (let index = 0; index < count; index++) {
    try {
      if (truthOf(operand(index)) === decisive) return decisive;
    } catch (error) {
      if (!(error instanceof EvaluationError)) throw error;
      failure ??= error;
    }
  }
  if (failure !== undefined) throw failure;
  return !decisive;
}

function truthOf(value: Datum | undefined): boolean {
  return typeof value === "boolean" ? value : noSuchOverload();
}

/** The steps of a loop. `enter` binds the variables for one step and gives the value of the first. */
interface Loop {
  readonly count: number;
  enter(index: number): Datum;
}

function loopOver(range: Datum, { slots }: Frame, slot: number, hasTwo: boolean): Loop {
  if (range instanceof List) {
    const enter = (index: number): Datum => {
      if (hasTwo) slots[slot + 1] = range.at(index);
      const first = hasTwo ? BigInt(index) : range.at(index);
      slots[slot] = first;
      return first;
    };
    return { count: range.size, enter };
  }
  if (!(range instanceof CelMap)) return fail(`got '${typeNameOf(range)}', expected iterable type`);
  const keys = range.keys();
  const enter = (index: number): Datum => {
    const key = keys[index] ?? null;
    if (hasTwo) slots[slot + 1] = range.get(key);
    slots[slot] = key;
    return key;
  };
  return { count: keys.length, enter };
}

/**
 * The costs are those of the loops that the macros expand into:
 * https://github.com/google/cel-go/blob/v0.26.0/parser/macro.go
 */
export function compileComprehension({ fold, variables }: Comprehension, parts: ComprehensionParts): Evaluator {
  const { range, filter, body, slot } = parts;
  const start = (frame: Frame): Loop => {
    frame.charge(1);
    return loopOver(range(frame), frame, slot, variables.length === 2);
  };
  /** The first variable and the body, for each step that the filter lets through. */
  const collect = (frame: Frame, cost: number): [Datum, Datum][] => {
    const loop = start(frame);
    const results: [Datum, Datum][] = [];
    for (let index = 0; index < loop.count; index++) {
      const first = loop.enter(index);
      if (filter !== undefined && !truthOf(filter(frame))) continue;
      frame.charge(cost);
      results.push([first, body(frame)]);
    }
    return results;
  };
  switch (fold) {
    case "all":
    case "exists":
      return (frame) => {
        const loop = start(frame);
        return decide(fold === "exists", loop.count, (index) => {
          frame.charge(fold === "exists" ? 4 : 3);
          loop.enter(index);
          return body(frame);
        });
      };
    case "one":
      return (frame) => {
        const matches = collect(frame, 0).filter(([, result]) => truthOf(result)).length;
        frame.charge(1 + 2 * matches);
        return matches === 1;
      };
    case "list":
      return (frame) => List.of(collect(frame, NEW_LIST + 2).map(([, result]) => result));
    case "map":
      return (frame) => new BuiltMap(collect(frame, 3));
    case "entries":
      return (frame) => mergeMaps(collect(frame, 2).map(([, result]) => result));
    case "sort":
      return (frame) => {
        const pairs = collect(frame, NEW_LIST + 2);
        frame.charge(sortCost(pairs.length));
        return sortByKeys(pairs);
      };
    case "optional":
    case "flatOptional":
      return (frame) => {
        const optional = range(frame);
        if (!(optional instanceof Optional)) return noSuchOverload();
        frame.charge(2);
        if (optional.value === undefined) return optional;
        frame.slots[slot] = optional.value;
        return fold === "optional" ? new Optional(body(frame)) : body(frame);
      };
  }
}

function mergeMaps(maps: readonly Datum[]): CelMap {
  const entries = new Map<Datum, [Datum, Datum]>();
  for (const map of maps) {
    if (!(map instanceof CelMap)) return noSuchOverload();
    for (const key of map.keys()) {
      if (entries.has(identityOf(key))) fail(`insert failed: key ${describeKey(key)} already exists`);
      entries.set(identityOf(key), [key, map.get(key)]);
    }
  }
  return new BuiltMap([...entries.values()]);
}
