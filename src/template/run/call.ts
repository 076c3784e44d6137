import { fail } from "../failure.js";
import type { Builtin } from "../functions/builtin.js";
import { findFunction } from "../functions/library.js";
import { isTrue } from "../go/compare.js";
import { isGoMap, isString, type GoValue } from "../go/value.js";
import type { Operand } from "../parse/tree.js";
import { isAbsent } from "../typed/absence.js";
import { isOwnText, NOTHING, ownText } from "../typed/fragment.js";
import { CONVERSIONS, convertLiteral } from "./arguments.js";
import type { Evaluate, TemplateRun, CallSite } from "./run.js";

export interface Argument {
  evaluate: Evaluate;
  literal?: Operand;
}

type BuiltinCall = (...args: (GoValue | TemplateRun)[]) => GoValue;

interface BoundArgument {
  evaluate: Evaluate;
  convert: (value: GoValue, run: TemplateRun) => GoValue;
}

export function compileCall(name: string, args: Argument[], piped: Evaluate | undefined, site: CallSite): Evaluate {
  const isLogic = (name === "and" || name === "or") && (args.length > 0 || piped !== undefined);
  return isLogic ? shortCircuit(name === "or", args, piped) : bind(findFunction(name), args, piped, site);
}

/**
 * `and` stops at the first argument that is false and `or` at the first that is true. Each gives that one, or the last.
 */
function shortCircuit(stopsAt: boolean, args: Argument[], piped: Evaluate | undefined): Evaluate {
  return (run, dot) => {
    const last = piped?.(run, dot);
    let value: GoValue;
    for (const { evaluate } of args) {
      run.spend(1);
      value = evaluate(run, dot);
      if (isTrue(value, run) === stopsAt) return value;
    }
    return piped === undefined ? value : last;
  };
}

/** Joins a function to its arguments. What is piped in is the last of them, but is evaluated first. */
export function bind(builtin: Builtin, args: Argument[], piped: Evaluate | undefined, site: CallSite): Evaluate {
  const { parameters, rest, subject, cost = 1 } = builtin;
  const count = args.length + (piped === undefined ? 0 : 1);
  if (rest === undefined ? count !== parameters.length : count < parameters.length) {
    return (run) => {
      run.site = site;
      return fail(`expected ${rest === undefined ? "" : "at least "}${parameters.length} arguments, got ${count}`);
    };
  }
  const call = builtin.call as BuiltinCall; // The conversions give it what it declared.
  const inputs = Array.from({ length: count }, (_, i): BoundArgument => {
    const parameter = parameters[i] ?? rest ?? "any";
    const constant = convertLiteral(args[i]?.literal, parameter);
    const evaluate = args[i]?.evaluate ?? piped ?? (() => undefined);
    return { evaluate, convert: constant === undefined ? CONVERSIONS[parameter] : () => constant };
  });
  const steps = cost + count;
  const [first, second] = inputs;
  // Most calls have one or two arguments, and these need no list.
  if (subject === undefined && first !== undefined && count === 1 && parameters.length === (rest ? 0 : 1)) {
    return (run, dot) => {
      const raw = first.evaluate(run, dot);
      run.enter(site, steps);
      const value = first.convert(raw, run);
      return paidFor(call(rest === undefined ? value : [value], run), run);
    };
  }
  if (subject === undefined && first !== undefined && second !== undefined && count === 2 && rest === undefined) {
    return (run, dot) => {
      const last = piped?.(run, dot);
      const left = first.evaluate(run, dot);
      const right = piped === undefined ? second.evaluate(run, dot) : last;
      run.enter(site, steps);
      return paidFor(call(first.convert(left, run), second.convert(right, run), run), run);
    };
  }
  return (run, dot) => {
    const last = piped?.(run, dot);
    const values: GoValue[] = [];
    for (let i = 0; i < args.length; i++) values.push(inputs[i]?.evaluate(run, dot));
    if (piped !== undefined) values.push(last);
    run.enter(site, steps);
    const isDerived = subject !== undefined && run.isTyped;
    if (isDerived && isAbsent(values[subject])) return builtin.nothing === undefined ? NOTHING : builtin.nothing();
    // `upper "key"` is still the template's own text, and may be YAML. `upper .key` is data.
    const staysOwn =
      isDerived && isOwnText(values[subject]) && values.every((value) => !isString(value) || isOwnText(value));
    for (let i = 0; i < count; i++) values[i] = inputs[i]?.convert(values[i], run);
    if (rest !== undefined) values.push(values.splice(parameters.length));
    const result = paidFor(values.length === 2 ? call(values[0], values[1], run) : call(...values, run), run);
    return staysOwn && typeof result === "string" ? ownText(result, site.offset) : result;
  };
}

/** Charges the run for a string that a function has made, and notes in which turn of a `range` a map was made. */
function paidFor(result: GoValue, run: TemplateRun): GoValue {
  if (typeof result === "string") run.spendOnText(result.length);
  else if (run.lineage && isGoMap(result)) run.lineage.madeInIteration(result);
  return result;
}
