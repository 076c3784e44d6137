import { fitsInt64 } from "../../go/numbers.js";
import { narrowInteger } from "../../values/value.js";
import { fail } from "../failure.js";
import { Complex } from "../go/complex.js";
import { float, Int, type GoValue } from "../go/value.js";
import type { Command, NumberLiteral, Operand, Pipeline } from "../parse/tree.js";
import { HOLE, ownText } from "../typed/fragment.js";
import { compileCall, type Argument } from "./call.js";
import { compileFields } from "./fields.js";
import type { Evaluate, TemplateRun, CallSite } from "./run.js";
import type { TemplateScope } from "./scope.js";

/** Go finds these faults only if it gets there, so a branch that is never taken may hold one. */
function failing(message: string, site: CallSite): Evaluate {
  return (run) => {
    run.site = site;
    return fail(message);
  };
}

export function compilePipeline(pipeline: Pipeline, scope: TemplateScope): Evaluate {
  const evaluate = compileCommands(pipeline.commands, scope);
  if (pipeline.variables.length === 0) return evaluate;
  const setters = pipeline.variables.map((name) => {
    if (!pipeline.assigns) scope.declare(name);
    return compileAssignment(name, scope.site(pipeline.offset), scope);
  });
  return (run, dot) => {
    const value = evaluate(run, dot);
    for (const set of setters) set(run, value);
    return value;
  };
}

export function compileAssignment(
  name: string,
  site: CallSite,
  scope: TemplateScope,
): (run: TemplateRun, value: GoValue) => void {
  const index = scope.find(name)?.index;
  if (index === undefined) return failing(`undefined variable ${name}`, site);
  return (run, value) => void (run.variables[index] = value);
}

function compileCommands(commands: Command[], scope: TemplateScope): Evaluate {
  let piped: Evaluate | undefined;
  for (const command of commands) {
    const evaluate = compileCommand(command, piped, scope);
    // Go forgets that a nil came from a map or list once a command is over. So with a null `a`, `.a.b` fails and
    // `(.a).b` does not. See `evalPipeline` in https://go.dev/src/text/template/exec.go.
    piped = scope.isTyped ? evaluate : (run, dot) => evaluate(run, dot) ?? undefined;
  }
  return piped ?? (() => undefined);
}

function compileCommand({ head, args }: Command, piped: Evaluate | undefined, scope: TemplateScope): Evaluate {
  const site = scope.site(head.offset, head.kind === "function" ? head.name : undefined);
  const compileArguments = (): Argument[] => args.map((operand) => compileArgument(operand, scope));
  if (head.kind === "function") return compileCall(head.name, compileArguments(), piped, site);
  if (head.kind === "nil") return failing("nil is not a command", site);
  if (head.kind === "fields") {
    const receiver = compileArgument(head.receiver, scope).evaluate;
    return compileFields(receiver, head.names, { args: compileArguments(), piped, site });
  }
  if (args.length > 0 || piped !== undefined) return failing("only a function takes arguments", site);
  return compileArgument(head, scope).evaluate;
}

export function compileArgument(operand: Operand, scope: TemplateScope): Argument {
  const site = scope.site(operand.offset);
  const constant = (value: GoValue): Argument => ({ evaluate: () => value, literal: operand });
  switch (operand.kind) {
    case "dot":
      return { evaluate: (_, dot) => dot };
    case "nil":
      return constant(scope.isTyped ? null : undefined);
    case "bool":
      return constant(operand.value);
    case "string":
      if (scope.embedded?.holes.length && operand.value.includes(HOLE)) fail("data is inside a string literal");
      return constant(scope.isTyped ? ownText(operand.value, site.offset) : operand.value);
    case "number": {
      const value = numberOf(operand.value);
      return value === undefined
        ? { evaluate: failing("a number overflows int", site), literal: operand }
        : constant(value);
    }
    case "variable":
      return { evaluate: compileVariable(operand.name, site, scope) };
    case "group":
      return { evaluate: compilePipeline(operand.pipeline, scope) };
    default:
      return { evaluate: compileCommand({ head: operand, args: [] }, undefined, scope) };
  }
}

function numberOf(literal: NumberLiteral): GoValue {
  if (literal.type === "complex") return new Complex(literal.real, literal.imaginary);
  if (literal.type === "float") return float(literal.value);
  return fitsInt64(literal.value) ? new Int(narrowInteger(literal.value)) : undefined;
}

function compileVariable(name: string, site: CallSite, scope: TemplateScope): Evaluate {
  const variable = scope.find(name);
  if (variable === undefined) return failing(`undefined variable ${name}`, site);
  const { index } = variable;
  return (run) => {
    // Whoever reads the list may keep it, so the next `append` must copy it.
    if (variable.isAppendedTo) run.variables[index + 1] = undefined;
    return run.variables[index];
  };
}
