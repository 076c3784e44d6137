import { countCharacters } from "../../go/bytes.js";
import { stringAt } from "../../values/path.js";
import type { Values } from "../../values/value.js";
import type { Format } from "../formats/index.js";
import { numberAt } from "../keywords.js";
import { compilePattern } from "../patterns/pattern.js";
import { type Check, fault, invalidInBody, wrongType } from "./fault.js";

/** Kubernetes reports only the first of these that a string fails. */
export function compileStringChecks(source: Values): Check<string> | undefined {
  const min = numberAt(source, "minLength");
  const max = numberAt(source, "maxLength");
  const pattern = stringAt(source, "pattern");
  if (min === undefined && max === undefined && !pattern) return undefined;
  const matches = pattern ? compilePattern(pattern) : undefined;
  return (value, faults) => {
    if (max !== undefined && value.length > max && countCharacters(value) > max) {
      faults.push(
        fault("FieldValueTooLong", () => `Too long: may not be more than ${max} byte${max === 1 ? "" : "s"}`),
      );
    } else if (min !== undefined && value.length < 2 * min && countCharacters(value) < min) {
      faults.push(invalidInBody(value, `should be at least ${min} chars long`));
    } else if (matches && !matches(value)) {
      faults.push(invalidInBody(value, `should match '${pattern}'`));
    }
  };
}

export function compileFormat({ name, test }: Format): Check<string> {
  return (value, faults) => {
    if (!test(value)) faults.push(wrongType(name, value));
  };
}
