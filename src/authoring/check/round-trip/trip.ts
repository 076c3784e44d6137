import type { Converter, Version } from "../../../conversion/types.js";
import { CozyschemaError, type FieldError } from "../../../values/errors.js";
import { isEqual, type Values } from "../../../values/value.js";
import { fieldOf, pathOfError } from "../../fields.js";
import { type Change, changesBetween } from "./changes.js";

/** From one version to its neighbour and back. `owner` is the one of the two that declares the conversion. */
export interface Route {
  start: Version;
  via: Version;
  owner: Version;
}

export type Fault =
  | Change
  | { kind: "failed"; field: ""; error: CozyschemaError }
  | { kind: "invalid"; field: string; error: FieldError };

export interface Trip {
  faults: Fault[];
  /** The direction that is to blame for the changes: the first if it made different values alike. */
  blame: () => "to" | "from";
}

/** Takes values there and back through the templates alone, with nothing preserved to cover for them. */
export function makeTrip(converter: Converter, { start, via, owner }: Route, input: Values): Trip {
  const there = { from: start.name, to: via.name };
  const [first, second] = owner === start ? (["to", "from"] as const) : (["from", "to"] as const);
  const faults: Fault[] = [];
  try {
    const before = converter.project(input, { from: start.name, to: start.name });
    const between = converter.project(before, there);
    for (const error of via.compiled.validate(between)) {
      const { root } = via.compiled;
      faults.push({ kind: "invalid", field: fieldOf(root, pathOfError(root, error.field, between)), error });
    }
    const after = converter.project(between, { from: via.name, to: start.name });
    const blame = (): "to" | "from" => {
      const { faults: again } = makeTrip(converter, { start, via, owner }, after);
      const fails = again.some(({ kind }) => kind === "failed");
      return !fails && isEqual(converter.project(after, there), between) ? first : second;
    };
    return { faults: [...faults, ...changesBetween(before, after, { start, via })], blame };
  } catch (error) {
    if (!(error instanceof CozyschemaError)) throw error;
    return { faults: [...faults, { kind: "failed", field: "", error }], blame: () => first };
  }
}
