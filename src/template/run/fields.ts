import { fail } from "../failure.js";
import { StructWithMethods } from "../functions/builtin.js";
import { describeGoType, isGoMap, zeroItem, type GoValue } from "../go/value.js";
import { isAbsent } from "../typed/absence.js";
import { bind, type Argument } from "./call.js";
import type { Evaluate, TemplateRun, CallSite } from "./run.js";

interface MethodCall {
  args: Argument[];
  piped: Evaluate | undefined;
  site: CallSite;
}

/** Compiles `.a.b.c`. The arguments are for the last name, which may be a method. */
export function compileFields(receiver: Evaluate, names: string[], call: MethodCall): Evaluate {
  const bare: MethodCall = { args: [], piped: undefined, site: call.site };
  const takesArguments = call.args.length > 0 || call.piped !== undefined;
  const steps = names.map((name, i) => ({ name, call: takesArguments && i === names.length - 1 ? call : bare }));
  return (run, dot) => {
    let value = receiver(run, dot);
    run.spend(steps.length);
    for (const step of steps) {
      if (isGoMap(value) && step.call === bare) {
        const item = run.read(value, step.name);
        value = item === undefined && !run.isTyped ? zeroItem(value) : item;
      } else {
        value = readOther(value, step.name, step.call, run, dot);
      }
    }
    return value;
  };
}

function readOther(
  value: GoValue,
  name: string,
  { args, piped, site }: MethodCall,
  run: TemplateRun,
  dot: GoValue,
): GoValue {
  run.site = site;
  if (isGoMap(value)) fail(`.${name} is a field and takes no arguments`);
  if (value === undefined || (run.isTyped && isAbsent(value))) return undefined;
  if (value === null) fail(`nil pointer evaluating .${name}`);
  const method = value instanceof StructWithMethods ? value.method(name) : undefined;
  if (method === undefined) fail(`cannot read the field .${name} of ${describeGoType(value)}`);
  run.spend(30);
  return bind(method, args, piped, { offset: site.offset, name })(run, dot);
}
