import { fail } from "../failure.js";
import type { Parameter } from "../functions/builtin.js";
import {
  describe,
  floatOf,
  Int,
  integerOf,
  isGoMap,
  isString,
  Text,
  typeOf,
  NIL_MAP,
  type GoValue,
} from "../go/value.js";
import type { Operand } from "../parse/tree.js";
import { isAbsent, standInMap } from "../typed/absence.js";
import { NOTHING } from "../typed/fragment.js";
import type { Run } from "./run.js";

/** A conversion takes a missing argument for an empty one. Helm refuses it. */
function otherwise(value: GoValue, run: Run, expected: string, empty: GoValue): GoValue {
  return run.isTyped && isAbsent(value) ? empty : fail(`expected ${expected}, got ${describe(value)}`);
}

function toString(value: GoValue, run: Run, shift: number): GoValue {
  if (!isString(value)) return otherwise(value, run, "a string", "");
  const text = value instanceof Text ? value.text : value;
  run.spend(text.length >> shift);
  return text;
}

/** Go's check of an argument against its parameter's type. */
export const CONVERSIONS: Record<Parameter, (value: GoValue, run: Run) => GoValue> = {
  any: (value, run) => (value === undefined && !run.isTyped ? null : value),
  string: (value, run) => toString(value, run, 4),
  chars: (value, run) => toString(value, run, 0),
  text: (value, run) => (isString(value) ? value : otherwise(value, run, "a string", NOTHING)),
  int: (value, run) => {
    const integer = run.isTyped || (value instanceof Int && value.type === "int") ? integerOf(value) : undefined;
    return integer === undefined ? otherwise(value, run, "an int", 0) : Number(integer);
  },
  float: (value, run) => floatOf(value) ?? otherwise(value, run, "a float64", 0),
  bool: (value, run) => (typeof value === "boolean" ? value : otherwise(value, run, "a bool", false)),
  list: (value, run) => (Array.isArray(value) ? value : otherwise(value, run, "a list", [])),
  map: (value, run) => {
    if (isGoMap(value) && (run.isTyped || typeOf(value) === "map[string]interface {}")) return value;
    if (value === undefined && !run.isTyped) return NIL_MAP;
    return otherwise(value, run, "a map", standInMap());
  },
};

/** A number in the template's text takes the type of its parameter, if it fits. */
export function convertLiteral(literal: Operand | undefined, parameter: Parameter): number | undefined {
  if (literal?.kind !== "number" || literal.value.type === "complex") return undefined;
  const value = Number(literal.value.value);
  return parameter === "float" || (parameter === "int" && Number.isInteger(value)) ? value : undefined;
}
