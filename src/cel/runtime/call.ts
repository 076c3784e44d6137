import { fail, noSuchOverload } from "../errors.js";
import type { Overload } from "../library/overload.js";
import { DYN, paramOf, type Type } from "../types.js";
import { List } from "./collections.js";
import type { Evaluator } from "./frame.js";
import { sizeOf, typeNameOf, type Datum } from "./value.js";

/** Checked types can be wrong at run time, through `dyn` and through nulls. A list is judged by its first item. */
function accepts(type: Type, value: Datum): boolean {
  if (type.kind === "dyn" || type.kind === "variable") return true;
  if (type.name !== typeNameOf(value)) return false;
  if (!(value instanceof List) || value.size === 0 || paramOf(type).kind === "variable") return true;
  return accepts(paramOf(type), value.at(0));
}

function choose(overloads: readonly Overload[], values: readonly Datum[]): Overload | undefined {
  for (const overload of overloads) {
    let count = 0;
    while (count < values.length && accepts(overload.params[count] ?? DYN, values[count] ?? null)) count++;
    if (count === values.length) return overload;
  }
  return undefined;
}

/** A call is paid for before it runs, so that the budget also bounds what it builds. */
export function compileOverloads(name: string, overloads: readonly Overload[], args: readonly Evaluator[]): Evaluator {
  const [first, second] = args;
  const lazy = overloads.find(({ shortcut }) => shortcut !== undefined);
  if (lazy && first && second) {
    return (frame) => {
      const value = first(frame);
      // A plain value is its own answer. Messages rely on that, since they get `oldSelf` as a plain value.
      const settled = accepts(lazy.params[0] ?? DYN, value) ? lazy.shortcut?.(value) : value;
      return settled === undefined ? lazy.run(value, second(frame)) : settled;
    };
  }
  return (frame) => {
    const values: Datum[] = [];
    for (const arg of args) values.push(arg(frame));
    const overload = choose(overloads, values);
    if (overload === undefined) {
      const isOperator = /^[^a-z]/.test(name);
      return isOperator ? noSuchOverload() : fail(`no such overload: ${name}(${values.map(typeNameOf).join(", ")})`);
    }
    frame.charge(overload.charge?.(...values) ?? overload.cost?.(...values.map(sizeOf)) ?? 1);
    return overload.run(...values);
  };
}
