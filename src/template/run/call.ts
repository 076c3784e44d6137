import { fail } from "../failure.js";
import type { Builtin, Parameter } from "../functions/builtin.js";
import { findFunction } from "../functions/library.js";
import { isTrue } from "../go/compare.js";
import { isString, type GoValue } from "../go/value.js";
import type { Operand } from "../parse/tree.js";
import { isAbsent } from "../typed/absence.js";
import { isOwn, NOTHING, ownText } from "../typed/fragment.js";
import { CONVERSIONS, convertLiteral } from "./arguments.js";
import type { Evaluate, Run, Site } from "./run.js";

export interface Argument {
  evaluate: Evaluate;
  literal?: Operand;
}

export function compileCall(name: string, args: Argument[], piped: Evaluate | undefined, site: Site): Evaluate {
  const isLogic = (name === "and" || name === "or") && (args.length > 0 || piped !== undefined);
  return isLogic ? shortCircuit(name === "or", args, piped) : bind(findFunction(name), args, piped, site);
}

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
export function bind(builtin: Builtin, args: Argument[], piped: Evaluate | undefined, site: Site): Evaluate {
  const { parameters, rest, subject, cost = 1 } = builtin;
  const count = args.length + (piped === undefined ? 0 : 1);
  if (rest === undefined ? count !== parameters.length : count < parameters.length) {
    return (run) => {
      run.site = site;
      return fail(`expected ${rest === undefined ? "" : "at least "}${parameters.length} arguments, got ${count}`);
    };
  }
  const call = builtin.call as (...args: (GoValue | Run)[]) => GoValue; // The conversions give it what it declared.
  const conversions = Array.from({ length: count }, (_, i) => {
    const parameter: Parameter = parameters[i] ?? rest ?? "any";
    const constant = convertLiteral(args[i]?.literal, parameter);
    return constant === undefined ? CONVERSIONS[parameter] : () => constant;
  });
  const evaluators = args.map(({ evaluate }) => evaluate);

  return (run, dot) => {
    const last = piped?.(run, dot);
    const values: GoValue[] = [];
    for (let i = 0; i < evaluators.length; i++) values.push(evaluators[i]?.(run, dot));
    if (piped !== undefined) values.push(last);
    run.site = site;
    run.spend(cost + count);
    const isDerived = subject !== undefined && run.isTyped;
    if (isDerived && isAbsent(values[subject])) return builtin.nothing === undefined ? NOTHING : builtin.nothing();
    const staysOwn = isDerived && isOwn(values[subject]) && values.every((value) => !isString(value) || isOwn(value));
    for (let i = 0; i < count; i++) values[i] = conversions[i]?.(values[i], run);
    if (rest !== undefined) values.push(values.splice(parameters.length));
    const result =
      values.length === 1
        ? call(values[0], run)
        : values.length === 2
          ? call(values[0], values[1], run)
          : call(...values, run);
    if (typeof result !== "string") return result;
    run.spendOnText(result.length);
    return staysOwn ? ownText(result, site.offset) : result;
  };
}
