import type { SizeEstimate } from "../cost/model.js";
import type { Datum } from "../runtime/value.js";
import type { Expression } from "../syntax/ast.js";
import type { Type } from "../types.js";

/** What the checker tells a function about its arguments. */
export interface Typed {
  typeOf(node: Expression): Type;
}

/** What a function says about itself besides its result. With none of these, a call costs one unit. */
interface Traits<Args extends readonly unknown[] = Datum[]> {
  /** The cost, from the sizes of the arguments: their actual sizes at run time and their largest in an estimate. */
  readonly cost?: (...sizes: number[]) => number;
  /** The largest result, from the largest arguments. */
  readonly size?: (...sizes: number[]) => number;
  /** Replaces `cost` in an estimate. */
  readonly estimate?: (...args: SizeEstimate[]) => { cost: number; size?: number };
  /** Replaces `cost` at run time. */
  readonly charge?: (...args: Args) => number;
  /** The result, when the first argument settles it. The others are then not evaluated. */
  readonly shortcut?: (first: Args[0]) => Datum | undefined;
  /** Fails if what is written as the arguments can never work. */
  readonly inspect?: (args: readonly Expression[], analysis: Typed) => void;
}

/** One signature of a function. A method's first parameter is its receiver. */
export interface Overload extends Traits {
  readonly name: string;
  readonly isMethod: boolean;
  /** Kubernetes adds a function in two releases: the first runs it in stored rules, the second accepts it in new ones. */
  readonly isStoredOnly?: boolean;
  readonly params: readonly Type[];
  readonly result: Type;
  readonly run: (...args: Datum[]) => Datum;
}

type Declare = <Args extends Datum[], Result extends Datum>(
  name: string,
  signature: readonly [params: { [I in keyof Args]: Type<Args[I]> }, result: Type<Result>],
  run: NoInfer<(...args: Args) => Result>,
  traits?: NoInfer<Traits<Args>>,
) => Overload;

function declarer(isMethod: boolean): Declare {
  // A call checks its arguments against `params` before it passes them on.
  return (name, [params, result], run, traits) =>
    ({ name, isMethod, params, result, run, ...traits }) as unknown as Overload;
}

/** Declares one signature: `func("isIP", [[STRING], BOOL], (text) => ..., { cost: scanCost })`. */
export const func = declarer(false);
/** As `func`, for a call such as `text.trim()`. */
export const method = declarer(true);
