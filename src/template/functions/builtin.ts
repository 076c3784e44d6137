import { type GoMap, type GoValue, Struct, type Text } from "../go/value.js";
import type { TemplateRun } from "../run/run.js";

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

export type ParameterKind = keyof Parameters;

type Arguments<P extends readonly ParameterKind[]> = { -readonly [I in keyof P]: Parameters[P[I]] };

export interface Builtin {
  parameters: readonly ParameterKind[];
  /** The kind of any further arguments, which arrive as one list. */
  rest?: ParameterKind;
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

/** A struct whose methods a template can call, as in `$version.Major`. */
export abstract class StructWithMethods extends Struct {
  abstract method(name: string): Builtin | undefined;
}

export type Builtins = Record<string, Builtin>;

/** A function with fixed parameters: `define(["int", "string"], (count, text, run) => ...)`. */
export function define<const P extends readonly ParameterKind[]>(
  parameters: P,
  call: (...args: [...Arguments<P>, TemplateRun]) => GoValue,
): Builtin {
  return { parameters, call };
}

export function variadic<const P extends readonly ParameterKind[], R extends ParameterKind>(
  parameters: P,
  rest: R,
  call: (...args: [...Arguments<P>, Parameters[R][], TemplateRun]) => GoValue,
): Builtin {
  return { parameters, rest, call };
}

/**
 * Marks a function whose result is made from one argument, its subject: by default the last. In a conversion `upper
 * .name` then gives nothing if `name` is missing, so that `name: {{ upper .name }}` leaves the field out instead of
 * making it "".
 */
export function derived(builtin: Builtin, subject = builtin.parameters.length - 1, nothing?: () => GoValue): Builtin {
  return { ...builtin, subject, nothing };
}

/** The `nothing` of a function whose result is not a string. */
export const missing = (): undefined => undefined;

/** Sets the steps that each call takes from the run's budget. */
export const withCost = (cost: number, builtin: Builtin): Builtin => ({ ...builtin, cost });

/** Adds Sprig's `mustX` for each `x`. In a template both stop on an error. */
export function withMustVariants(library: Builtins): Builtins {
  const variants = Object.entries(library).map(([name, builtin]): [string, Builtin] => {
    return [`must${name.charAt(0).toUpperCase()}${name.slice(1)}`, builtin];
  });
  return { ...library, ...Object.fromEntries(variants) };
}
