import {
  convertUnit,
  isSameFamily,
  isUnit,
  numberToQuantity,
  quantityToNumber,
  UNITS,
} from "../../apimachinery/units.js";
import type { Unit } from "../../apimachinery/units.js";
import type { Value } from "../../values/value.js";
import { fail } from "../failure.js";
import { describeGoType, floatOf, integerOf, isString, textOf, type GoValue } from "../go/value.js";
import { withCost, define, derived, missing, type Builtin, type Builtins } from "./builtin.js";

const COST = 50;

function scalarOf(value: GoValue): Value {
  if (isString(value)) return textOf(value);
  return integerOf(value) ?? floatOf(value) ?? fail(`expected a string or a number, got ${describeGoType(value)}`);
}

function unitNamed(name: string): Unit {
  return isUnit(name) ? name : fail(`a unit must be one of ${UNITS.join(", ")}`);
}

/** A function of one value that gives nothing for a missing value, and fails where `convert` has no exact answer. */
function exactly(convert: (value: Value) => GoValue, complaint: string): Builtin {
  const builtin = define(["any"], (value) => convert(scalarOf(value)) ?? fail(complaint));
  return withCost(COST, derived(builtin, 0, missing));
}

const betweenUnits = define(["string", "string", "any"], (fromName, toName, value) => {
  const from = unitNamed(fromName);
  const to = unitNamed(toName);
  if (!isSameFamily(from, to)) fail(`${from} and ${to} do not measure the same thing`);
  return convertUnit(scalarOf(value), from, to) ?? fail(`the value has no exact form in ${to}, or is not in ${from}`);
});

/** Helm has none of these. Sprig's own take text that they cannot read for zero. */
export const units: Builtins = {
  parseDuration: exactly(
    (value) => convertUnit(value, "duration", "s"),
    'expected a duration such as "90s" or "1h30m"; its units are ns, us, ms, s, m and h',
  ),
  formatDuration: exactly(
    (value) => convertUnit(value, "s", "duration"),
    "expected a number of seconds that a duration can hold",
  ),
  parseQuantity: exactly(quantityToNumber, 'expected a quantity such as "500m" or "10Gi"'),
  formatQuantity: exactly(numberToQuantity, "expected a number that a quantity can hold"),
  convertUnit: withCost(COST, derived(betweenUnits, 2, missing)),
};
