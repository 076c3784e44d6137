import { fail } from "../failure.js";
import type { ParameterKind } from "../functions/builtin.js";
import {
  describeGoType,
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
import type { TemplateRun } from "./run.js";

/** A conversion takes a missing argument for an empty one. Helm refuses it. */
function emptyOrFail(value: GoValue, run: TemplateRun, expected: string, empty: GoValue): GoValue {
  return run.isTyped && isAbsent(value) ? empty : fail(`expected ${expected}, got ${describeGoType(value)}`);
}

/** A string argument, which costs one step for each 2^`shift` characters. */
function toString(value: GoValue, run: TemplateRun, shift: number): GoValue {
  if (!isString(value)) return emptyOrFail(value, run, "a string", "");
  const text = value instanceof Text ? value.text : value;
  run.spend(text.length >> shift);
  return text;
}

/**
 * Go's check of an argument against its parameter's type; see `validateType` in
 * https://go.dev/src/text/template/exec.go.
 */
export const CONVERSIONS: Record<ParameterKind, (value: GoValue, run: TemplateRun) => GoValue> = {
  any: (value, run) => (value === undefined && !run.isTyped ? null : value),
  string: (value, run) => toString(value, run, 4),
  chars: (value, run) => toString(value, run, 0),
  text: (value, run) => (isString(value) ? value : emptyOrFail(value, run, "a string", NOTHING)),
  int: (value, run) => {
    const integer = run.isTyped || (value instanceof Int && value.type === "int") ? integerOf(value) : undefined;
    return integer === undefined ? emptyOrFail(value, run, "an int", 0) : Number(integer);
  },
  float: (value, run) => floatOf(value) ?? emptyOrFail(value, run, "a float64", 0),
  bool: (value, run) => (typeof value === "boolean" ? value : emptyOrFail(value, run, "a bool", false)),
  list: (value, run) => (Array.isArray(value) ? value : emptyOrFail(value, run, "a list", [])),
  map: (value, run) => {
    if (isGoMap(value) && (run.isTyped || typeOf(value) === "map[string]interface {}")) return value;
    if (value === undefined && !run.isTyped) return NIL_MAP;
    return emptyOrFail(value, run, "a map", standInMap());
  },
};

/** A number in the template's text takes the type of its parameter, if it fits. */
export function convertLiteral(literal: Operand | undefined, parameter: ParameterKind): number | undefined {
  if (literal?.kind !== "number" || literal.value.type === "complex") return undefined;
  const value = Number(literal.value.value);
  return parameter === "float" || (parameter === "int" && Number.isInteger(value)) ? value : undefined;
}
