import type { FieldError } from "../../values/errors.js";
import { canonicalJson } from "../../values/json.js";
import { formatPath, type Path } from "../../values/path.js";
import type { Value } from "../../values/value.js";

/** An error before it has a place. A walk adds the steps on its way back, so valid values pay nothing for paths. */
export interface Fault {
  reason: string;
  describe: (field: string) => string;
  /** The way to the value whose schema is not met. An update that leaves that value alone is forgiven. */
  owner: (string | number)[];
  /** The way on from there to the field that the error names. */
  rest: Path;
}

export type Check<T = Value> = (value: T, faults: Fault[]) => void;

export function fault(reason: string, describe: Fault["describe"], ...rest: Path): Fault {
  return { reason, describe, owner: [], rest };
}

export function invalid(value: Value, detail: string, ...rest: Path): Fault {
  return fault("FieldValueInvalid", () => `Invalid value: ${showValue(value)}: ${detail}`, ...rest);
}

/** A fault in the wording of Kubernetes's OpenAPI validator, which repeats the field. */
export function invalidInBody(value: Value, detail: string, reason = "FieldValueInvalid"): Fault {
  return fault(reason, (field) => `Invalid value: ${showValue(value)}: ${field} in body ${detail}`);
}

export function wrongType(wanted: string, found: string): Fault {
  return invalidInBody(found, `must be of type ${wanted}: ${showValue(found)}`, "FieldValueTypeInvalid");
}

export function required(...rest: Path): Fault {
  return fault("FieldValueRequired", () => "Required value", ...rest);
}

export function duplicate(value: Value, ...rest: Path): Fault {
  return fault("FieldValueDuplicate", () => `Duplicate value: ${showValue(value)}`, ...rest);
}

/** Checks what lies one step inside a value. */
export function checkInside(step: string | number, check: Check, value: Value, faults: Fault[]): void {
  const start = faults.length;
  check(value, faults);
  for (let i = start; i < faults.length; i++) faults[i]?.owner.unshift(step);
}

export function allChecks<T>(checks: (Check<T> | undefined)[]): Check<T> | undefined {
  const present = checks.filter((check) => check !== undefined);
  if (present.length <= 1) return present[0];
  return (value, faults) => {
    for (const check of present) check(value, faults);
  };
}

export function toFieldError({ reason, describe, owner, rest }: Fault, rootField: string): FieldError {
  const field = formatPath(rootField === "" ? [...owner, ...rest] : [rootField, ...owner, ...rest]);
  return { field, reason, message: describe(field) };
}

const ESCAPES: Readonly<Record<string, string>> = {
  "\x07": "\\a",
  "\b": "\\b",
  "\f": "\\f",
  "\n": "\\n",
  "\r": "\\r",
  "\t": "\\t",
  "\v": "\\v",
  '"': '\\"',
  "\\": "\\\\",
};

/** A value as Kubernetes shows it in an error. */
export function showValue(value: Value): string {
  if (typeof value === "number") return Number.isSafeInteger(value) ? String(value) : showFloat(value);
  if (typeof value !== "string") return canonicalJson(value);
  const escaped = value.replace(/["\\]|[^\p{L}\p{M}\p{N}\p{P}\p{S} ]/gu, (character) => {
    const code = character.codePointAt(0) ?? 0;
    const [prefix, width] = code < 0x80 ? ["\\x", 2] : code < 0x10000 ? ["\\u", 4] : ["\\U", 8];
    return ESCAPES[character] ?? prefix + code.toString(16).padStart(width, "0");
  });
  return `"${escaped}"`;
}

/** A float as Go's `%v` prints it. */
export function showFloat(value: number): string {
  const size = Math.abs(value);
  if (size === 0 || (size >= 1e-4 && size < 1e6)) return String(value);
  return value.toExponential().replace(/e([+-])(\d)$/, "e$10$2");
}
