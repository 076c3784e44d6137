import type { GoMap, GoValue, Text } from "../go/value.js";
import type { Run } from "../run/run.js";

/** What each kind of parameter hands to a function, once the argument has passed Go's type check. */
export interface Parameters {
  any: GoValue;
  string: string;
  /** A string that the function works through slowly, which costs more steps. */
  chars: string;
  /** A string that still knows which of its parts are data. */
  text: string | Text;
  int: number;
  float: number;
  bool: boolean;
  list: GoValue[];
  map: GoMap;
}

export type Parameter = keyof Parameters;

type Arguments<P extends readonly Parameter[]> = { -readonly [I in keyof P]: Parameters[P[I]] };

export interface Builtin {
  parameters: readonly Parameter[];
  /** The kind of any further arguments, which arrive as one list. */
  rest?: Parameter;
  /** Takes the arguments and then the run. */
  call: (...args: never) => GoValue;
  /**
   * The parameter that the result is made from. In a conversion the result is nothing if that is missing, and a string
   * that is made of the template's own text alone is its own text too.
   */
  subject?: number;
  /** The result when the subject is missing. By default it is a string that counts as missing. */
  nothing?: () => GoValue;
  /** The steps that one call costs, where that is far more than most. */
  cost?: number;
}

export type Library = Record<string, Builtin>;

export function define<const P extends readonly Parameter[]>(
  parameters: P,
  call: (...args: [...Arguments<P>, Run]) => GoValue,
): Builtin {
  return { parameters, call };
}

export function variadic<const P extends readonly Parameter[], R extends Parameter>(
  parameters: P,
  rest: R,
  call: (...args: [...Arguments<P>, Parameters[R][], Run]) => GoValue,
): Builtin {
  return { parameters, rest, call };
}

/** Marks a function whose result is made from one argument: by default its last. */
export function derived(builtin: Builtin, subject = builtin.parameters.length - 1, nothing?: () => GoValue): Builtin {
  return { ...builtin, subject, nothing };
}

/** The `nothing` of a function whose result is not a string. */
export const missing = (): undefined => undefined;

export const costing = (cost: number, builtin: Builtin): Builtin => ({ ...builtin, cost });

/** Adds Sprig's `mustX` for each `x`. In a template both stop on an error. */
export function withMustVariants(library: Library): Library {
  const variants = Object.entries(library).map(([name, builtin]): [string, Builtin] => {
    return [`must${name.charAt(0).toUpperCase()}${name.slice(1)}`, builtin];
  });
  return { ...library, ...Object.fromEntries(variants) };
}
