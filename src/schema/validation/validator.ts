import type { FieldError } from "../../errors/errors.js";
import type { Value } from "../../values/value.js";
import { compileCelRules } from "../rules/validator.js";
import type { CompiledSchema, SchemaNode, SchemaOptions } from "../types.js";
import { compileUnion } from "../unions/validate.js";
import { compileEmbeddedResource } from "./embedded.js";
import { type Check, type Fault, faultsOf, toFieldErrors } from "./fault.js";
import { compileListType } from "./list-types.js";
import { ratchet } from "./ratchet.js";
import { compileKeywords } from "./walk.js";
import { compileWherever } from "./wherever.js";

/** After one of these, a rule could meet a value of a type or a size that it was not checked for. */
const BLOCKING_REASONS = new Set(
  ["NotSupported", "Required", "TooLong", "TooMany", "TypeInvalid"].map((name) => `FieldValue${name}`),
);
export const RULES_NOT_CHECKED =
  "Invalid value: null: some validation rules were not checked because the object was invalid; " +
  "correct the existing errors to complete validation";

/**
 * Validates in the stages of kube-apiserver, each of which forgives an update in its own way.
 * https://github.com/kubernetes/apiextensions-apiserver/blob/v0.35.0/pkg/registry/customresource/strategy.go
 */
export function compileValidator(root: SchemaNode, options: SchemaOptions): CompiledSchema["validate"] {
  const { rootField = "spec" } = options;
  const checkKeywords = compileKeywords(root);
  const checkResources = compileWherever(root, compileEmbeddedResource);
  const checkListTypes = compileWherever(root, compileListType);
  const checkUnions = compileWherever(root, compileUnion);
  const rules = compileCelRules(root, options);

  const ratcheted = (check: Check | undefined, value: Value, old: Value | undefined): Fault[] => {
    const faults = faultsOf(check, value);
    return old === undefined || faults.length === 0 ? faults : ratchet(faults, { node: root, value, old });
  };
  const duplicates = (value: Value, old: Value | undefined): Fault[] => {
    const faults = faultsOf(checkListTypes, value);
    // One duplicate anywhere in the old value excuses all of them in the new.
    return faults.length > 0 && old !== undefined && faultsOf(checkListTypes, old).length > 0 ? [] : faults;
  };

  return (value, old) => {
    const faults = ratcheted(checkKeywords, value, old).concat(faultsOf(checkResources, value), duplicates(value, old));
    const errors = toFieldErrors(faults, rootField);
    if (!rules && !checkUnions) return errors;
    if (errors.some(({ reason }) => BLOCKING_REASONS.has(reason))) {
      return [...errors, { field: rootField, reason: "FieldValueInvalid", message: RULES_NOT_CHECKED }];
    }
    // In a CRD a union is a rule, so it runs when the rules do.
    const unionErrors = toFieldErrors(ratcheted(checkUnions, value, old), rootField);
    return errors.concat(unionErrors, rules?.validate(value, old) ?? []);
  };
}

/** A default must meet all but the list types. */
export function validateDefault(node: SchemaNode, value: Value, rootField: string): FieldError[] {
  const resourceFaults = faultsOf(compileWherever(node, compileEmbeddedResource), value);
  const faults = resourceFaults.concat(faultsOf(compileKeywords(node), value));
  if (faults.length > 0) return toFieldErrors(faults, rootField);
  const unionErrors = toFieldErrors(faultsOf(compileWherever(node, compileUnion), value), rootField);
  const rules = compileCelRules(node, { rootField });
  const errors = unionErrors.concat(rules?.validate(value) ?? []);
  // A default that is left alone must pass the transition rules too.
  return errors.length > 0 ? errors : (rules?.validate(value, value) ?? []);
}
