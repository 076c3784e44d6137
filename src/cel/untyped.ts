// Expressions over data that has no schema, as those of admission policies are.
import { getOwn, isMap, type Value, type Values } from "../values/value.js";
import { check } from "./check/checker.js";
import { isInLibrary } from "./library/index.js";
import { type CelOutcome, evaluateWithin } from "./program.js";
import { List, CelMap } from "./runtime/collections.js";
import { compileEvaluator } from "./runtime/evaluator.js";
import { type Datum, MAX_INT, MIN_INT } from "./runtime/value.js";
import { parseExpression } from "./syntax/parser.js";
import { DYN } from "./types.js";

export interface UntypedProgram {
  /** The variables that the expression reads. */
  readonly uses: ReadonlySet<string>;
  /** `values` are in the order of the names that it was compiled with. */
  evaluate(values: readonly Datum[], costLimit: number): CelOutcome;
}

/** Every variable is `dyn`. A name may have dots in it. Throws a `CompileError`. */
export function compileUntyped(source: string, names: readonly string[]): UntypedProgram {
  const root = parseExpression(source, (name) => isInLibrary(name) || names.includes(name));
  const analysis = check(root, new Map(names.map((name) => [name, DYN])));
  const evaluator = compileEvaluator(root, analysis, names);
  return {
    uses: analysis.uses,
    evaluate: (values, costLimit) =>
      evaluateWithin(costLimit, (frame) => {
        frame.slots.push(...values);
        return evaluator(frame);
      }),
  };
}

/** JSON as CEL sees it without a schema: a whole number is an `int`, and an object is a map. */
export function datumOf(value: Value): Datum {
  if (Array.isArray(value)) {
    const items: Datum[] = [];
    return new List(value.length, (index) => (items[index] ??= datumOf(value[index] ?? null)));
  }
  if (isMap(value)) return mapOf(value);
  if (typeof value !== "number" && typeof value !== "bigint") return value;
  return Number.isInteger(Number(value)) && value >= MIN_INT && value <= MAX_INT ? BigInt(value) : Number(value);
}

function mapOf(map: Values): CelMap {
  return new LazyMap(Object.keys(map), (key) => {
    const value = getOwn(map, key);
    return value === undefined ? undefined : datumOf(value);
  });
}

/** A map whose values are made when they are first read. */
export class LazyMap extends CelMap {
  override readonly size: number;
  readonly #made = new Map<string, Datum | undefined>();

  constructor(
    private readonly names: string[],
    private readonly make: (key: string) => Datum | undefined,
  ) {
    super();
    this.size = names.length;
  }

  keys(): Datum[] {
    return this.names;
  }

  find(key: Datum): Datum | undefined {
    if (typeof key !== "string") return undefined;
    if (!this.#made.has(key)) this.#made.set(key, this.make(key));
    return this.#made.get(key);
  }
}
