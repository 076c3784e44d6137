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

/** A call is paid for before it runs, so that the budget also bounds what it builds. */
export function compileCall(name: string, overloads: readonly Overload[], args: readonly Evaluator[]): Evaluator {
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
    const values = args.map((arg) => arg(frame));
    const overload = overloads.find(({ params }) => params.every((type, i) => accepts(type, values[i] ?? null)));
    if (overload === undefined) {
      return /^[^a-z]/.test(name)
        ? noSuchOverload()
        : fail(`no such overload: ${name}(${values.map(typeNameOf).join(", ")})`);
    }
    frame.charge(overload.charge?.(...values) ?? overload.cost?.(...values.map(sizeOf)) ?? 1);
    return overload.run(...values);
  };
}
