import { formatDouble } from "../../go/numbers.js";
import type { FieldError } from "../../errors/errors.js";
import { goQuote } from "../../go/quote.js";
import { canonicalJson } from "../../values/json.js";
import type { Value } from "../../values/value.js";

/** Kubernetes writes the key of a map as `.key` for the OpenAPI keywords, and as `[key]` for all else. */
export type FieldStep = string | number | { key: string };

/** An error before it has a place. A walk adds the steps on its way back, so valid values pay nothing for paths. */
export interface Fault {
  reason: string;
  describe: (field: string) => string;
  /** The way to the value whose schema is not met. An update that leaves that value alone is forgiven. */
  owner: FieldStep[];
  /** The way on from there to the field that the error names. */
  rest: FieldStep[];
}

export type Check<T = Value> = (value: T, faults: Fault[]) => void;

export function fault(reason: string, describe: Fault["describe"], ...rest: FieldStep[]): Fault {
  return { reason, describe, owner: [], rest };
}

export function invalidField(value: Value, detail: string, ...rest: FieldStep[]): Fault {
  return fault("FieldValueInvalid", () => `Invalid value: ${showValue(value)}: ${detail}`, ...rest);
}

/** A fault in the wording of Kubernetes's OpenAPI validator, which repeats the field. */
export function invalidInBody(value: Value, detail: string, reason = "FieldValueInvalid"): Fault {
  return fault(reason, (field) => `Invalid value: ${showValue(value)}: ${field} in body ${detail}`);
}

export function wrongType(wanted: string, found: string): Fault {
  return invalidInBody(found, `must be of type ${wanted}: ${showValue(found)}`, "FieldValueTypeInvalid");
}

export function requiredField(...rest: FieldStep[]): Fault {
  return fault("FieldValueRequired", () => "Required value", ...rest);
}

export function duplicate(value: Value, ...rest: FieldStep[]): Fault {
  return fault("FieldValueDuplicate", () => `Duplicate value: ${showValue(value)}`, ...rest);
}

export function faultsOf(check: Check | undefined, value: Value): Fault[] {
  const faults: Fault[] = [];
  check?.(value, faults);
  return faults;
}

/** Checks what lies one step inside a value. */
export function checkInside(step: FieldStep, check: Check, value: Value, faults: Fault[]): void {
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

/** Gives each fault its field. Branches of a junctor may find the same one, which is then reported once. */
export function toFieldErrors(faults: readonly Fault[], rootField: string): FieldError[] {
  if (faults.length === 0) return [];
  const errors = new Map<string, FieldError>();
  for (const { reason, describe, owner, rest } of faults) {
    const field = [...owner, ...rest].reduce(appendStep, rootField);
    const message = describe(field);
    errors.set(`${field}: ${message}`, { field, reason, message });
  }
  return [...errors.values()];
}

function appendStep(field: string, step: FieldStep): string {
  if (typeof step === "string") return field === "" ? step : `${field}.${step}`;
  return `${field}[${typeof step === "number" ? step : step.key}]`;
}

/**
 * A value as Kubernetes shows it in an error.
 * https://github.com/kubernetes/apimachinery/blob/v0.35.0/pkg/util/validation/field/errors.go
 */
export function showValue(value: Value): string {
  if (typeof value === "number" && !Number.isSafeInteger(value)) return formatDouble(value);
  return typeof value === "string" ? goQuote(value) : canonicalJson(value);
}
